package store

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/store/folder"
	"mintage.dev/mintage/internal/store/kv"
	"mintage.dev/mintage/internal/vault"
)

// vaultFiles is the Snapshot of a store in Vault.
type vaultFiles struct {
	ctx  context.Context // of Open, since reads take none
	view *kv.View
	// entries says whose value a file is. Its name can't, as dots are ambiguous.
	entries map[string]ID
	// indexed and public return the names of all such files. They ask only once.
	indexed, public func() ([]string, error)
	// failure is the first error that is not about one secret. Later reads return
	// it at once, so that a run waits for one time-out and not for each value's.
	failure atomic.Pointer[error]
}

func newVaultFiles(ctx context.Context, view *kv.View) *vaultFiles {
	f := &vaultFiles{ctx: ctx, view: view, entries: map[string]ID{}}
	f.indexed, f.public = sync.OnceValues(f.listIndexed), sync.OnceValues(f.listPublic)
	return f
}

func (f *vaultFiles) Expect(ids ...ID) {
	var names []string
	for _, id := range ids {
		id, name := id.Normal(), valueFile(id)
		if _, known := f.entries[name]; !known && id.check() == nil && publicPath(id) != "" {
			f.entries[name], names = id, append(names, name)
		}
	}
	if len(names) > 1 {
		readAhead(f.ctx, names, func(name string) { _, _ = f.Read(name) })
	}
}

// readAhead reads many things at once. The view keeps each result, and each error.
func readAhead[T any](ctx context.Context, items []T, read func(T)) {
	_ = vault.Each(ctx, items, func(_ context.Context, item T) error {
		read(item)
		return nil
	})
}

func (f *vaultFiles) secret(path string) (vault.Fields, error) {
	if err := f.failure.Load(); err != nil {
		return nil, *err
	}
	fields, err := f.view.Read(f.ctx, path)
	if err != nil && !errors.Is(err, vault.ErrDenied) && !errors.Is(err, vault.ErrDeleted) {
		f.failure.CompareAndSwap(nil, &err)
	}
	return fields, err
}

func (f *vaultFiles) Read(name string) ([]byte, error) {
	public, err := f.readPublic(name)
	if err != nil {
		return nil, err
	}
	index, err := f.secret(indexOf(name))
	switch {
	case err != nil || index[name] == nil:
		return public, err
	case public != nil:
		id := f.entries[name]
		return nil, fmt.Errorf("%s is there twice: as the field %s of %s/%s, and in %[3]s/%[5]s; remove the field, "+
			"and if it has the right value, give that to `%s`", id, id.Key, f.view.Root, publicPath(id), ownPath(name),
			shell.Join("mintage", "store", "set", id.Name, id.Key, "-n", id.Normal().Namespace, "--store", "vault://"+f.view.Root))
	case ownPath(name) == "":
		return index.Text(name), nil
	}
	own, err := f.secret(ownPath(name))
	if err != nil || own[textField] != nil {
		return own.Text(textField), err
	}
	content, err := base64.StdEncoding.DecodeString(string(own.Text(binaryField)))
	if err != nil || len(content) == 0 {
		return nil, f.view.Damaged(ownPath(name))
	}
	return content, nil
}

func (f *vaultFiles) readPublic(name string) ([]byte, error) {
	id, isValue := f.entries[name]
	if !isValue {
		return nil, nil
	}
	fields, err := f.secret(publicPath(id))
	return fields.Text(id.Key), err
}

func (f *vaultFiles) List(dir string) ([]string, error) {
	names, err := f.indexed()
	if dir == "." && err == nil {
		var public []string
		public, err = f.public()
		names = slices.Concat(names, public)
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return path.Dir(name) != dir }), err
}

func (f *vaultFiles) listIndexed() (names []string, err error) {
	paths, err := secretsIn(f.ctx, f.view, vaultIndex)
	readAhead(f.ctx, paths, func(path string) { _, _ = f.secret(path) })
	for _, path := range paths {
		index, err := f.secret(path)
		if err != nil {
			return nil, err
		}
		names = slices.AppendSeq(names, maps.Keys(index))
	}
	if slices.ContainsFunc(names, func(name string) bool { return !fs.ValidPath(name) }) {
		return nil, f.view.Damaged(vaultIndex)
	}
	return names, err
}

func (f *vaultFiles) Secrets() (secrets []ID, known bool, err error) {
	paths, err := publicPaths(f.ctx, f.view)
	for _, path := range paths {
		namespace, name, _ := strings.Cut(path, "/")
		if secret := (ID{Name: name, Namespace: namespace}); secret.checkSecret() == nil && publicPath(secret) != "" {
			secrets = append(secrets, secret)
		}
	}
	return secrets, true, err
}

func (f *vaultFiles) listPublic() (names []string, err error) {
	secrets, _, err := f.Secrets()
	readAhead(f.ctx, secrets, func(secret ID) { _, _ = f.secret(publicPath(secret)) })
	for _, secret := range secrets {
		fields, err := f.secret(publicPath(secret))
		if err != nil && !errors.Is(err, vault.ErrDeleted) { // that is an error for whoever needs the Secret
			return nil, err
		}
		for key := range fields {
			if id := secret.withKey(key); id.check() == nil {
				f.entries[valueFile(id)], names = id, append(names, valueFile(id))
			}
		}
	}
	return names, err
}

// Torn is true if Vault doesn't say, so that the next attempt finds out why.
func (f *vaultFiles) Torn() bool {
	if f.failure.Load() != nil {
		return false // the run has failed anyway
	}
	torn, err := f.view.Torn(f.ctx)
	return torn || err != nil
}

func (f *vaultFiles) Commit(ctx context.Context, id string, changes folder.Changes) error {
	fields := kv.Changes{}
	for name, content := range changes {
		index, err := f.secret(indexOf(name))
		if err != nil {
			return err
		}
		if entry, isValue := f.entries[name]; isValue {
			fields.Set(publicPath(entry), entry.Key, nil)
		}
		if entry, ok := f.publicEntry(name, changes); ok {
			fields.Set(publicPath(entry), entry.Key, new(string(content)))
			content = nil
		}
		var inIndex, text, binary *string
		switch {
		case content == nil:
		case ownPath(name) == "":
			inIndex = new(string(content))
		case isText(content):
			inIndex, text = new(""), new(string(content))
		default:
			inIndex, binary = new(""), new(base64.StdEncoding.EncodeToString(content))
		}
		if fields.Set(indexOf(name), name, inIndex); ownPath(name) != "" && (content != nil || index[name] != nil) {
			fields.Set(ownPath(name), textField, text)
			fields.Set(ownPath(name), binaryField, binary)
		}
	}
	return f.view.Commit(ctx, id, fields)
}

// publicEntry returns the entry whose public value a changed file is. A value is
// never written without its record, which says whether it is private.
func (f *vaultFiles) publicEntry(name string, changes folder.Changes) (ID, bool) {
	for _, file := range []string{recordFile(name), twinRecordFile(name)} {
		if r, err := parseRecord(changes[file]); err == nil && valueFile(r.ID) == name {
			if old, _ := f.readPublic(name); old != nil {
				r.ID = f.entries[name] // the record's may be a guess
			}
			return r.ID, changes[name] != nil && isText(changes[name]) && !r.Private && publicPath(r.ID) != ""
		}
	}
	return ID{}, false
}

func (f *vaultFiles) Close() {}
