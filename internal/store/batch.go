package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"mintage.dev/mintage/internal/store/folder"
	"mintage.dev/mintage/internal/system"
)

// patience is how long a batch waits for a lock that it asks for out of order.
const patience = 500 * time.Millisecond

// A Batch holds back the commits of several runs or commands, on any number of
// stores, until all of them have succeeded. Each sees what those before it have
// committed to the batch. It is for one goroutine.
//
// A store stays locked from its first change until the batch ends. Two batches
// that each waited for the other's store would never end, so a batch waits for
// long only in the order of the stores' names. Otherwise it gives up, and its
// owner calls Restart and begins again.
type Batch struct {
	// Dry says that no store is locked, and that the batch can't be committed.
	Dry bool

	held map[string]*heldStore
	// contended are the stores that the batch gave up waiting for.
	contended map[string]Backend
}

type heldStore struct {
	backend  Backend
	snapshot Snapshot
	changeID string
	changes  folder.Changes
}

// Restart reports whether the batch gave up waiting for a store. If so it drops
// its changes, and takes every lock that it has wanted so far, in order.
func (b *Batch) Restart(ctx context.Context) (bool, error) {
	if len(b.contended) == 0 {
		return false, nil
	}
	wanted := b.contended
	for name, h := range b.held {
		wanted[name] = h.backend
	}
	b.Close()
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		snapshot, err := wanted[name].Open(ctx, true)
		if err != nil {
			return false, err
		}
		b.hold(wanted[name], snapshot)
	}
	return true, nil
}

// Commit stores the changes. Each store gets all of its own or none.
func (b *Batch) Commit(ctx context.Context) error {
	if b.Dry {
		return errors.New("a preview was to be stored; this is a bug in Mintage")
	}
	defer b.Close()
	for _, name := range slices.Sorted(maps.Keys(b.held)) {
		if h := b.held[name]; len(h.changes) > 0 {
			if err := h.snapshot.Commit(ctx, h.changeID, h.changes); err != nil {
				return fmt.Errorf("%s can't be written: %w", h.backend, err)
			}
		}
	}
	return nil
}

// Changed returns the stores that the batch would write to: for a folder, its path.
func (b *Batch) Changed() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b.held)), func(name string) bool { return len(b.held[name].changes) == 0 })
}

// Close releases the stores. What was not committed is dropped.
func (b *Batch) Close() {
	for _, h := range b.held {
		h.snapshot.Close()
	}
	b.held, b.contended = nil, nil
}

func (b *Batch) hold(backend Backend, snapshot Snapshot) *heldStore {
	if b.held == nil {
		b.held = map[string]*heldStore{}
	}
	h := &heldStore{backend: backend, snapshot: snapshot, changes: folder.Changes{}}
	b.held[nameOf(backend)] = h
	return h
}

// lock opens a store for writing, unless that could deadlock.
func (b *Batch) lock(ctx context.Context, backend Backend) (Snapshot, error) {
	name := nameOf(backend)
	_, hasLock := backend.(*inFolder)
	if !hasLock || !slices.ContainsFunc(slices.Collect(maps.Keys(b.held)), func(other string) bool { return other > name }) {
		return backend.Open(ctx, true)
	}
	briefly, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	snapshot, err := backend.Open(briefly, true)
	if err != nil && briefly.Err() != nil && ctx.Err() == nil {
		b.contended = map[string]Backend{name: backend}
	}
	return snapshot, err
}

// nameOf returns the same name for a store by whatever path it is reached.
func nameOf(backend Backend) string {
	if f, ok := backend.(*inFolder); ok {
		return system.WithoutLinks(f.Dir)
	}
	return backend.String()
}

// inBatch is a backend whose commits go to a batch.
type inBatch struct {
	Backend
	batch *Batch
}

func (b inBatch) Open(ctx context.Context, write bool) (_ Snapshot, err error) {
	view := &batchView{inBatch: b, held: b.batch.held[nameOf(b.Backend)]}
	switch {
	case view.held != nil:
		view.Snapshot = view.held.snapshot
	case write && !b.batch.Dry:
		view.Snapshot, err = b.batch.lock(ctx, b.Backend)
	default:
		view.Snapshot, err = b.Backend.Open(ctx, false)
	}
	if err != nil {
		return nil, err
	}
	return view, nil
}

// batchView is a snapshot with the batch's changes laid over it.
type batchView struct {
	inBatch
	Snapshot
	// held is nil until the batch has taken the snapshot over.
	held *heldStore
}

func (v *batchView) Read(name string) ([]byte, error) {
	if v.held != nil {
		if content, ok := v.held.changes[name]; ok {
			return content, nil
		}
	}
	return v.Snapshot.Read(name)
}

func (v *batchView) List(dir string) ([]string, error) {
	names, err := v.Snapshot.List(dir)
	if v.held == nil {
		return names, err
	}
	return withChanges(names, dir, v.held.changes), err
}

func (v *batchView) Torn() bool { return v.held == nil && v.Snapshot.Torn() }

func (v *batchView) Commit(_ context.Context, id string, changes folder.Changes) error {
	if v.held == nil {
		v.held = v.batch.hold(v.Backend, v.Snapshot)
	}
	v.held.changeID = id
	maps.Copy(v.held.changes, changes)
	return nil
}

func (v *batchView) Close() {
	if v.held == nil {
		v.Snapshot.Close()
	}
}

// withChanges returns the sorted names of the files in a subfolder after changes.
func withChanges(names []string, dir string, changes folder.Changes) []string {
	names = slices.AppendSeq(names, maps.Keys(changes))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		content, isChanged := changes[name]
		return isChanged && (content == nil || path.Dir(name) != dir)
	})
}
