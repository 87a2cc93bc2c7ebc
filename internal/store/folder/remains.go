package folder

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// OnlyRemains reports whether the folder holds a lock, a stamp or pending files and
// nothing else. Git leaves those behind when it checks out a commit without the store.
func (v *View) OnlyRemains() bool {
	if v.root == nil || v.lock != nil {
		return false
	}
	remains := []string{lockFile, stampFile, pendingDir}
	if !slices.ContainsFunc(remains, v.exists) {
		return false
	}
	for _, dir := range []string{Private, "."} {
		names, err := v.List(dir)
		if err != nil || slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(remains, name) }) {
			return false
		}
	}
	return !v.writerAtWork() && slices.ContainsFunc(remains, v.exists) && !v.Torn()
}

func (v *View) exists(name string) bool {
	_, err := v.root.Stat(name)
	return err == nil
}

// writerAtWork reports whether the lock belongs to a run, as when that makes the
// first commit into an empty folder. A run creates the file a moment before it locks it.
func (v *View) writerAtWork() bool {
	const tries, pause = 50, 10 * time.Millisecond
	if !v.exists(lockFile) {
		return false
	}
	for range tries {
		probe := flock.New(filepath.Join(v.dir, lockFile), flock.SetFlag(os.O_RDONLY))
		if free, _ := probe.TryRLock(); !free {
			return true
		}
		_ = probe.Unlock()
		time.Sleep(pause)
	}
	return false
}
