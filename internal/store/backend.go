package store

import (
	"context"
	"fmt"

	"mintage.dev/mintage/internal/store/folder"
)

// Backend is where a store's files are kept. It prints as a phrase for messages.
type Backend interface {
	fmt.Stringer
	// Open returns the files as they are now. With write, the snapshot can Commit.
	Open(ctx context.Context, write bool) (Snapshot, error)
}

// Snapshot is a store's files as of one moment.
type Snapshot interface {
	// Expect names entries before their files are read. A backend may keep values
	// by entry, or fetch many at once.
	Expect(ids ...ID)
	// Read returns nil if the file is absent. It is safe for concurrent use.
	Read(name string) ([]byte, error)
	// List returns the paths of the files directly in a subfolder, or in ".".
	List(dir string) ([]string, error)
	// Secrets returns the Secrets that have values, without keys, if the backend
	// knows that at much less cost than List(".").
	Secrets() (secrets []ID, known bool, err error)
	// Torn reports whether another commit came between the reads so far.
	Torn() bool
	// Commit makes all the changes or none. It may return ErrConflict.
	Commit(ctx context.Context, id string, changes folder.Changes) error
	Close()
}

// byName is part of a Snapshot that has nothing but files with names.
type byName struct{}

func (byName) Expect(...ID) {}

func (byName) Secrets() ([]ID, bool, error) { return nil, false, nil }

// files is a snapshot with the changes that are not yet committed laid over it.
//
// A read that fails returns nothing and breaks the store: err is set for good, no
// entry loads any more, and nothing is committed. So callers check no read, and
// yet a file that can't be read never counts as absent.
type files struct {
	backend  Backend
	snapshot Snapshot
	fetched  map[string][]byte // nil if absent
	changes  folder.Changes
	err      error // a BrokenError
}

// fail breaks the store, unless err is nil or it is already broken.
func (f *files) fail(err error) {
	if err != nil && f.err == nil {
		f.err = BrokenError{err}
	}
}

// failRead is fail for the error of a read.
func (f *files) failRead(err error) {
	if err != nil {
		f.fail(fmt.Errorf("%s can't be read: %w", f.backend, err))
	}
}

// isTorn reports whether another run's commit came between the reads so far.
func (f *files) isTorn() bool { return f.snapshot != nil && f.snapshot.Torn() }

// expect is called before the files of entries are read.
func (f *files) expect(ids ...ID) {
	f.snapshot.Expect(ids...)
	for _, id := range ids {
		if name := valueFile(id); f.fetched[name] == nil {
			delete(f.fetched, name) // the snapshot may find it now
		}
	}
}

func (f *files) read(name string) []byte {
	if content, ok := f.changes[name]; ok {
		return content
	}
	if _, ok := f.fetched[name]; !ok && f.err == nil {
		if content, err := f.snapshot.Read(name); err != nil {
			f.failRead(err)
		} else {
			f.fetched[name] = content
		}
	}
	return f.fetched[name]
}

func (f *files) has(name string) bool { return f.read(name) != nil }

func (f *files) list(dir string) []string {
	names, err := f.snapshot.List(dir)
	f.failRead(err)
	return withChanges(names, dir, f.changes)
}

// secrets is Snapshot.Secrets.
func (f *files) secrets() ([]ID, bool) {
	secrets, known, err := f.snapshot.Secrets()
	f.failRead(err)
	return secrets, known
}

func (f *files) write(name string, content []byte) {
	f.changes[name] = append([]byte{}, content...) // never nil, which would remove
}

func (f *files) remove(names ...string) {
	for _, name := range names {
		f.changes[name] = nil
	}
}

// damaged is the error for a file whose content makes no sense.
func (f *files) damaged(name string, content []byte) error {
	if hasConflict(content) {
		return fmt.Errorf("%s in %s holds a merge conflict; take all files of that entry from one side, "+
			"as with git checkout --ours", name, f.backend)
	}
	return fmt.Errorf("%s in %s is damaged; restore it from Git or a backup", name, f.backend)
}
