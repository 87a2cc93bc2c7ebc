package store

import (
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"mintage.dev/mintage/internal/store/folder"
)

// faultyDisk fails at one step of a commit: for good if it is a kill, and for
// all that needs room if it is a full disk.
type faultyDisk struct {
	folder.Disk
	t     *testing.T
	kill  bool
	mu    sync.Mutex
	steps int // left before the fault
	// unsynced holds the folders whose names a power cut could lose.
	unsynced map[string]bool
}

func (d *faultyDisk) step(needsRoom bool, do, doHalf func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.steps--
	if d.steps == -1 && doHalf != nil {
		_ = doHalf()
	}
	if d.steps == -1 || d.steps < 0 && (d.kill || needsRoom) {
		return syscall.ENOSPC
	}
	return do()
}

func (d *faultyDisk) MkdirAll(name string) error {
	return d.step(true, func() error { return d.Disk.MkdirAll(name) }, nil)
}

func (d *faultyDisk) Write(name string, content []byte) error {
	return d.step(true, func() error {
		d.unsynced[path.Dir(name)] = true
		return d.Disk.Write(name, content)
	}, func() error { return d.Disk.Write(name, content[:len(content)/2]) })
}

func (d *faultyDisk) Rename(from, to string) error {
	return d.step(true, func() error {
		if d.unsynced[path.Dir(from)] {
			d.t.Errorf("%s is moved before all that was staged with it is durable", from)
		}
		d.unsynced[path.Dir(to)] = true
		return d.Disk.Rename(from, to)
	}, nil)
}

func (d *faultyDisk) Remove(name string) error {
	return d.step(false, func() error {
		if path.Base(name) == "journal" && len(d.unsynced) > 0 {
			d.t.Errorf("the journal goes before %v are durable", d.unsynced)
		}
		return d.Disk.Remove(name)
	}, nil)
}

func (d *faultyDisk) SyncFolder(name string) error {
	return d.step(true, func() error {
		delete(d.unsynced, name)
		return nil // the order is what is checked here
	}, nil)
}

// atEachWrite runs act on a copy of the store with a fault at its first write,
// then on another copy at its second, and so on, and verifies each copy.
func atEachWrite(t *testing.T, start fixture, act func(*Store) error, verify func(fixture)) {
	for name, kill := range map[string]bool{"kill": true, "full disk": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for step := 0; ; step++ {
				f := start
				f.t, f.Dir = t, t.TempDir()
				check(t, os.CopyFS(f.Dir, os.DirFS(start.Dir)))
				disk := &faultyDisk{t: t, kill: kill, steps: step, unsynced: map[string]bool{}}
				s := Folder(f.Options)
				s.backend.(*inFolder).WrapDisk = func(d folder.Disk) folder.Disk {
					disk.Disk = d
					return disk
				}
				err := act(s)
				if disk.steps >= 0 {
					check(t, err)
					equal(t, "faults were tried", step > 10, true)
					return
				}
				if err == nil {
					t.Fatalf("the fault at step %d went unreported", step)
				}
				if !kill && !errors.Is(err, folder.ErrUnfinished) && !maps.Equal(f.files(), start.files()) {
					t.Fatalf("a full disk at step %d changed the store: %v", step, err)
				}
				verify(f)
			}
		})
	}
}

// readable returns what a frozen run without a lock finds.
func (f fixture) readable() (found stack) {
	f.view(func(tx *Tx) error {
		for id, text := range map[ID]*string{password: &found.password, url: &found.url, tlsCert: &found.cert, tlsKey: &found.key} {
			v, err := tx.Get(id)
			if err != nil && !errors.Is(err, ErrMissing) {
				return err
			}
			*text = string(v.Bytes)
		}
		return nil
	})
	return found
}

func (f fixture) checkIsTidy() {
	f.t.Helper()
	f.change(func(*Editor) error { return nil })
	for name := range f.files() {
		if strings.Contains(name, "pending") {
			f.t.Fatalf("%s is left over", name)
		}
	}
}

func TestInterruptedFirstRun(t *testing.T) {
	start := newFixture(t)
	// With nothing but the remains of the killed run, the folder would be no store.
	check(t, os.WriteFile(filepath.Join(start.Dir, ignoreFile), nil, 0o600))
	atEachWrite(t, start, func(s *Store) error { return second(render(s, "")) }, func(f fixture) {
		seen := f.readable()
		out := f.render("")
		equal(f.t, "consistent", out.isConsistent(), true)
		if seen != (stack{}) {
			equal(f.t, "what a reader saw", out, seen)
		}
		f.checkIsTidy()
		equal(f.t, "after recovery", f.render(""), out)
	})
}

func TestInterruptedRotation(t *testing.T) {
	start := newFixture(t)
	first := start.render("")
	atEachWrite(t, start, func(s *Store) error { return second(render(s, "1")) }, func(f fixture) {
		seen := f.readable()
		equal(f.t, "a reader's view is consistent", seen.isConsistent(), true)
		out := f.render("1")
		equal(f.t, "old or new", seen == first || seen == out, true)
		f.checkIsTidy()
		old := f.render("")
		old.outdated = false
		equal(f.t, "the earlier output", old, first)
	})
}

func TestInterruptedCommand(t *testing.T) {
	start := newFixture(t)
	first := start.render("")
	rotate := func(s *Store) error {
		return second(s.Change(ctx, func(ed *Editor) error { return second(ed.Rotate(password)) }))
	}
	atEachWrite(t, start, rotate, func(f fixture) {
		if seen := f.readable(); seen != first {
			equal(f.t, "both retired", seen, stack{cert: first.cert, key: first.key})
			f.command((*Editor).Restore, password)
		}
		equal(f.t, "output", f.render(""), first)
	})
}

func TestInterruptedEncrypt(t *testing.T) {
	start, key := newFixture(t), newKey(t)
	first, rotated := start.render(""), start.render("1")
	encrypt := func(s *Store) error {
		return second(s.Change(ctx, func(ed *Editor) error { return second(ed.Encrypt([]string{key.Recipient().String()})) }))
	}
	atEachWrite(t, start, encrypt, func(f fixture) {
		equal(f.t, "meanwhile", f.withKey(key).readable(), rotated)
		check(f.t, encrypt(Folder(f.Options)))
		checkNoTrace(f.t, f.files(), first.password, first.url, rotated.password, rotated.url, rotated.key)
		equal(f.t, "newest", f.withKey(key).render("1"), rotated)
		equal(f.t, "earlier", f.withKey(key).render("").url, first.url)
	})
}

func TestInterruptedRekey(t *testing.T) {
	start, key := newFixture(t).encrypted(), newKey(t)
	first, rotated := start.render(""), start.render("1")
	rekey := func(s *Store) error {
		return second(s.Change(ctx, func(ed *Editor) error { return second(ed.Rekey([]string{key.Recipient().String()})) }))
	}
	atEachWrite(t, start, rekey, func(f fixture) {
		check(f.t, rekey(Folder(f.Options))) // with only the old identity
		equal(f.t, "newest", f.withKey(key).render("1"), rotated)
		equal(f.t, "earlier", f.withKey(key).render("").url, first.url)
		f.renderFails("1", "other recipients")
	})
}
