// Package kv gives the secrets under one path of Vault all-or-nothing commits,
// with nothing but check-and-set. Nobody holds a lock, so a run that dies keeps
// nobody waiting.
//
// A writer stages a journal of patches, and commits by check-and-set on one
// secret, the head. It then patches each secret, and clears the head. A reader
// that finds a journal reads through it, and anybody may finish it. A reader
// learns from the head whether a commit came between its reads.
package kv

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"mintage.dev/mintage/internal/vault"
)

// Private is the folder for bookkeeping. No Kubernetes namespace can have its
// name. Callers may keep secrets there too.
const Private = "_mintage"

const (
	headPath   = Private + "/commits/head"
	pendingDir = Private + "/commits/pending"
)

// Tree is the secrets under one path.
type Tree struct {
	Client *vault.Client
	Root   string // MOUNT/PATH
}

// head is the secret that orders the commits.
type head struct {
	// Commits are the ids of the latest commits, newest first. By them a writer
	// whose answer was lost learns whether it has committed.
	Commits []string `json:"commits"`
	// Pending names the parts of the newest commit's journal, until it is carried out.
	Pending []string `json:"pending"`

	version int
}

func (h head) newest() string { return slices.Concat(h.Commits, []string{""})[0] }

func (t Tree) read(ctx context.Context, path string) (vault.Secret, error) {
	return t.Client.Read(ctx, t.Root+"/"+path, 0)
}

// load reads one of this package's own secrets, and returns its version.
func (t Tree) load(ctx context.Context, path string, into any) (version int, err error) {
	s, err := t.read(ctx, path)
	if err == nil && json.Unmarshal(Encode(s.Fields), into) != nil {
		err = t.Damaged(path)
	}
	return s.Version, err
}

// save writes one of this package's own secrets, if it has the version.
func (t Tree) save(ctx context.Context, path string, version int, content any) error {
	s := vault.Secret{Version: version}
	if err := json.Unmarshal(Encode(content), &s.Fields); err != nil {
		return err
	}
	return t.Client.Write(ctx, t.Root+"/"+path, s)
}

func (t Tree) readHead(ctx context.Context) (h head, err error) {
	if h.version, err = t.load(ctx, headPath, &h); err == nil && h.version > 0 && len(h.Commits) == 0 {
		err = t.Damaged(headPath)
	}
	return h, err
}

// Damaged is the error for a secret that only Mintage should write.
func (t Tree) Damaged(path string) error {
	return fmt.Errorf("%s/%s is gone or was changed by another program; restore it with \"vault kv rollback -version=N %[1]s/%[2]s\", or from a backup", t.Root, path)
}

// List returns the names directly under a path, or under "". Those of folders end in a slash.
func (t Tree) List(ctx context.Context, dir string) ([]string, error) {
	return t.Client.List(ctx, t.Root+"/"+dir)
}

// View is a tree as of one commit. Its methods but Commit are safe for concurrent use.
type View struct {
	Tree
	head    head
	journal journal

	mu      sync.Mutex
	secrets map[string]func() (vault.Secret, error) // each is read once, and not yet patched
}

// Open returns a view. What was read from it counts only if it is not Torn afterwards.
func (t Tree) Open(ctx context.Context) (*View, error) {
	for lost := 0; ; {
		h, err := t.readHead(ctx)
		if err != nil {
			return nil, err
		}
		j, err := t.readJournal(ctx, h)
		switch {
		case !errors.Is(err, fs.ErrNotExist):
			return &View{Tree: t, head: h, journal: j, secrets: map[string]func() (vault.Secret, error){}}, err
		case h.version == lost:
			return nil, t.Damaged(pendingDir)
		}
		lost = h.version // the journal was probably finished and cleared away just now
	}
}

// Exists reports whether anything was ever committed.
func (v *View) Exists() bool { return v.head.version > 0 }

// Torn reports whether a commit has come since the view was opened.
func (v *View) Torn(ctx context.Context) (bool, error) {
	h, err := v.readHead(ctx)
	return h.newest() != v.head.newest(), err
}

// Read returns the fields of a secret. One that doesn't exist has none.
func (v *View) Read(ctx context.Context, path string) (vault.Fields, error) {
	s, err := v.stored(ctx, path)
	fields, _ := v.journal[path].applyTo(s.Fields)
	return fields, err
}

// Pending returns the paths that the unfinished commit writes. List may lack them.
func (v *View) Pending() []string { return slices.Collect(maps.Keys(v.journal)) }

func (v *View) stored(ctx context.Context, path string) (vault.Secret, error) {
	v.mu.Lock()
	read := v.secrets[path]
	if read == nil {
		read = sync.OnceValues(func() (vault.Secret, error) { return v.read(ctx, path) })
		v.secrets[path] = read
	}
	v.mu.Unlock()
	return read()
}

// Encode returns the JSON of a value that always has one.
func Encode(value any) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
