package kv

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"mintage.dev/mintage/internal/vault"
)

// partSize keeps each part of a journal, in base64, well below maxSecretSize.
const partSize = 256 << 10

// journal has a patch for each secret that a commit changes.
type journal map[string]patch

// patch has the changes to the fields of one secret.
type patch map[string]change

type change struct {
	// Old is the digest of the text that is replaced, or "" if the field is new.
	Old string `json:"old,omitempty"`
	// New is nil to remove the field.
	New *string `json:"new,omitempty"`
}

func digest(text []byte) string {
	if text == nil {
		return ""
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// applyTo returns the patched fields, and whether they differ. A field that no
// longer has its old text stays: it is already patched, or another program has
// written it since.
func (p patch) applyTo(fields vault.Fields) (patched vault.Fields, differs bool) {
	patched = fields
	for name, c := range p {
		if digest(fields.Text(name)) != c.Old {
			continue
		}
		if !differs {
			patched, differs = vault.Fields{}, true
			maps.Copy(patched, fields)
		}
		if delete(patched, name); c.New != nil {
			patched[name] = Encode(*c.New)
		}
	}
	return patched, differs
}

// overruled returns a field that is neither as it was nor as the patch wants it, or "".
func (p patch) overruled(fields vault.Fields) string {
	for name, c := range p {
		text := fields.Text(name)
		if isPatched := (c.New == nil) == (text == nil) && (text == nil || *c.New == string(text)); !isPatched && digest(text) != c.Old {
			return name
		}
	}
	return ""
}

// part is a piece of a journal's JSON.
type part struct {
	Bytes []byte `json:"bytes"`
}

// stage writes a journal for the head that has a version. It returns the names
// of the parts, also after an error. Each name starts with that version.
func (t Tree) stage(ctx context.Context, version int, id string, j journal) (names []string, err error) {
	parts := map[string]part{}
	for piece := range slices.Chunk(Encode(j), partSize) {
		name := fmt.Sprintf("%d-%s-%d", version, id, len(names))
		names, parts[name] = append(names, name), part{piece}
	}
	return names, vault.Each(ctx, names, func(ctx context.Context, name string) error {
		return unlessChanged(t.save(ctx, pendingDir+"/"+name, 0, parts[name])) // a repeated request finds its own work
	})
}

// readJournal returns fs.ErrNotExist if a part is gone.
func (t Tree) readJournal(ctx context.Context, h head) (j journal, err error) {
	if len(h.Pending) == 0 {
		return nil, nil
	}
	var whole []byte
	for _, name := range h.Pending {
		var p part
		if !fs.ValidPath(name) {
			return nil, t.Damaged(headPath)
		}
		if version, err := t.load(ctx, pendingDir+"/"+name, &p); err != nil {
			return nil, err
		} else if version == 0 {
			return nil, fs.ErrNotExist
		}
		whole = append(whole, p.Bytes...)
	}
	isForeign := func(path string) bool { return !fs.ValidPath(path) }
	if json.Unmarshal(whole, &j) != nil || slices.ContainsFunc(slices.Collect(maps.Keys(j)), isForeign) {
		return nil, t.Damaged(pendingDir)
	}
	return j, nil
}

// Sweep deletes the journals that nobody needs: those that are carried out, and
// those of writers that lost the race or died.
func (t Tree) Sweep(ctx context.Context) error {
	h, err := t.readHead(ctx)
	if err != nil {
		return err
	}
	names, err := t.List(ctx, pendingDir)
	if err != nil {
		return err
	}
	return t.discard(ctx, slices.DeleteFunc(names, func(name string) bool {
		var version int
		_, err := fmt.Sscanf(name, "%d-", &version)
		return err != nil || version >= h.version || slices.Contains(h.Pending, name)
	}))
}

func (t Tree) discard(ctx context.Context, parts []string) error {
	return vault.Each(ctx, parts, func(ctx context.Context, name string) error {
		return t.Client.Delete(ctx, t.Root+"/"+pendingDir+"/"+name)
	})
}
