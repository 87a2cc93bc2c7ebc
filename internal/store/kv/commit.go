package kv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"mintage.dev/mintage/internal/vault"
)

const (
	// rememberedCommits is how many ids the head keeps.
	rememberedCommits = 64
	// maxSecretSize leaves room in the 1 MiB that Vault's integrated storage takes in one entry.
	maxSecretSize = 1000 << 10
)

// The outcomes of a commit, other than "all is done" and "an error, and nothing was stored".
var (
	// ErrConflict says that another commit came first, and nothing was stored.
	ErrConflict = errors.New("another run changed it meanwhile")
	// ErrUnfinished marks a commit that counts, although not every secret is written.
	ErrUnfinished = errors.New("the change is recorded, and the next run that may write will finish it")
	// ErrUncertain marks a commit of which Mintage could not learn the outcome.
	ErrUncertain = errors.New(`the change is stored either whole or not at all; "mintage store list" shows which`)
	// ErrOverruled marks a commit that is done, but for a field that another program wrote at the same time.
	ErrOverruled = errors.New("that value stays, and the rest of the change is stored; run again")
)

// Changes gives fields their new text, by path and field. Nil removes a field.
type Changes map[string]map[string]*string

// Set notes one change.
func (c Changes) Set(path, field string, text *string) {
	if c[path] == nil {
		c[path] = map[string]*string{}
	}
	c[path][field] = text
}

// Commit makes all the changes, or none. id must be a word that no other commit has.
func (v *View) Commit(ctx context.Context, id string, changes Changes) error {
	j, err := v.plan(ctx, changes)
	if err != nil || len(j) == 0 {
		return err
	}
	if err := cmp.Or(v.checkIsPossible(ctx, j), v.Finish(ctx)); err != nil {
		return err
	}
	for path := range v.journal {
		delete(v.secrets, path) // it is patched now
	}
	h, err := v.readHead(ctx)
	if err != nil {
		return err
	}
	if h.newest() != v.head.newest() {
		return ErrConflict
	}
	if h, err = v.record(ctx, h, id, j); err != nil {
		return err
	}
	overruled, err := v.carryOut(ctx, h, j)
	if err != nil {
		return fmt.Errorf("%w; %w", err, ErrUnfinished)
	}
	_ = v.Sweep(ctx) // or else the next writer will
	if overruled != "" {
		return fmt.Errorf("another program has just written %s; %w", overruled, ErrOverruled)
	}
	return nil
}

// Finish carries out the commit that was unfinished when the view was opened, if any.
func (v *View) Finish(ctx context.Context) error {
	if len(v.head.Pending) == 0 {
		return nil
	}
	_, err := v.carryOut(ctx, v.head, v.journal)
	if err == nil {
		_ = v.discard(ctx, v.head.Pending) // or else the next writer will
		v.head.Pending = nil
	}
	return err
}

// plan leaves out the changes that change nothing.
func (v *View) plan(ctx context.Context, changes Changes) (journal, error) {
	paths, j := slices.Collect(maps.Keys(changes)), journal{}
	err := vault.Each(ctx, paths, func(ctx context.Context, path string) error {
		_, err := v.stored(ctx, path)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		fields, _ := v.Read(ctx, path) // it was read above
		p := patch{}
		for name, text := range changes[path] {
			if old := fields.Text(name); (old == nil) != (text == nil) || text != nil && *text != string(old) {
				p[name], j[path] = change{Old: digest(old), New: text}, p
			}
		}
	}
	return j, nil
}

// checkIsPossible refuses a journal that Vault would not let be carried out. Once
// committed, it would keep all later commits waiting.
func (v *View) checkIsPossible(ctx context.Context, j journal) error {
	secrets := map[string]vault.Secret{}
	for path, p := range j {
		s, _ := v.stored(ctx, path) // plan has read it
		s.Fields, _ = v.journal[path].applyTo(s.Fields)
		if s.Fields, _ = p.applyTo(s.Fields); len(Encode(s.Fields)) > maxSecretSize {
			return fmt.Errorf("%s/%s would be over %d KiB, more than Vault holds in one secret; keep large values in files", v.Root, path, maxSecretSize>>10)
		}
		secrets[v.Root+"/"+path] = s
	}
	return v.Client.CheckWrites(ctx, secrets)
}

// record stages a journal and names it in the head, which is the commit. It returns the new head.
func (v *View) record(ctx context.Context, old head, id string, j journal) (head, error) {
	parts, err := v.stage(ctx, old.version, id, j)
	if err != nil {
		return head{}, err
	}
	h := head{Commits: append([]string{id}, old.Commits[:min(len(old.Commits), rememberedCommits-1)]...), Pending: parts, version: old.version + 1}
	if err = v.save(ctx, headPath, old.version, h); err == nil {
		return h, nil
	}
	// The write may have succeeded, and only its answer been lost.
	switch now, readErr := v.readHead(ctx); {
	case readErr == nil && slices.Contains(now.Commits, id):
		return h, nil
	case readErr == nil && now.version != old.version:
		err = ErrConflict
	case !errors.Is(err, vault.ErrDenied):
		return head{}, fmt.Errorf("%w; %w", cmp.Or(readErr, err), ErrUncertain)
	}
	_ = v.discard(ctx, parts) // or else the next writer will
	return head{}, err
}

// carryOut patches the secrets of the journal that h names, and clears the head.
// Any number of runs may do so at once. It returns a field that another program
// has overruled, or "".
//
// A run that is slow must not patch a secret after later commits have changed it.
// So each round reads the secrets, then makes sure that the head is still h, and
// then writes by check-and-set.
func (v *View) carryOut(ctx context.Context, h head, j journal) (overruled string, err error) {
	var mu sync.Mutex
	read := v.stored
	for paths := slices.Collect(maps.Keys(j)); len(paths) > 0; read = v.read {
		patched, foreign := map[string]vault.Secret{}, ""
		err := vault.Each(ctx, paths, func(ctx context.Context, path string) error {
			s, err := read(ctx, path)
			mu.Lock()
			defer mu.Unlock()
			if name := j[path].overruled(s.Fields); name != "" {
				foreign = v.Root + "/" + path + "#" + name
			}
			if fields, differs := j[path].applyTo(s.Fields); differs {
				patched[path] = vault.Secret{Fields: fields, Version: s.Version}
			}
			return err
		})
		if err != nil {
			return "", err
		}
		if now, err := v.readHead(ctx); err != nil || now.version != h.version {
			return overruled, err // another run has finished it
		}
		paths, overruled = nil, cmp.Or(overruled, foreign)
		err = vault.Each(ctx, slices.Collect(maps.Keys(patched)), func(ctx context.Context, path string) error {
			err := v.Client.Write(ctx, v.Root+"/"+path, patched[path])
			if errors.Is(err, vault.ErrChanged) {
				mu.Lock()
				defer mu.Unlock()
				paths = append(paths, path)
			}
			return unlessChanged(err)
		})
		if err != nil {
			return "", err
		}
	}
	return overruled, unlessChanged(v.save(ctx, headPath, h.version, head{Commits: h.Commits, Pending: []string{}}))
}

func unlessChanged(err error) error {
	if errors.Is(err, vault.ErrChanged) {
		return nil
	}
	return err
}
