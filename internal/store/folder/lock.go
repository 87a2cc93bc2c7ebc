package folder

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// Lock waits until no other writer is at work, finishes what an interrupted one
// has left, and returns a view that can Commit.
func (f Folder) Lock(ctx context.Context) (*View, error) {
	held, err := f.acquire(ctx)
	if err != nil {
		return nil, err
	}
	v, err := f.Snapshot()
	if err != nil {
		held.release()
		return nil, err
	}
	v.lock = held
	if f.WrapDisk != nil {
		v.disk = f.WrapDisk(v.disk)
	}
	if err := v.finish(); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// lock is held on a file that exists only meanwhile, so that a run that commits
// nothing leaves nothing behind.
type lock struct {
	file    *flock.Flock
	created []string // the folders that were made for it, innermost first
}

func (f Folder) acquire(ctx context.Context) (*lock, error) {
	l := &lock{}
	for failures := 0; ; {
		err := l.wait(ctx, f)
		switch {
		case err == nil && l.isCurrent():
			return l, nil
		case err == nil:
			_ = l.file.Unlock()
		case f.Create && (isAbsent(err) || errors.Is(err, fs.ErrExist)) && failures < 100:
			failures++ // a run that stored nothing is taking the folder away again
		default:
			return nil, err
		}
	}
}

func (l *lock) wait(ctx context.Context, f Folder) error {
	if f.Create {
		l.created = append(absentFolders(f.Dir), l.created...)
		if err := os.MkdirAll(f.Dir, folderMode); err != nil {
			return err
		}
	}
	l.file = flock.New(filepath.Join(f.Dir, lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(fileMode))
	_, err := l.file.TryLockContext(ctx, 2*time.Millisecond)
	return err
}

// isCurrent reports whether the locked file is still the one at its path. Its
// last holder may have removed it while we waited.
func (l *lock) isCurrent() bool {
	held, err := l.file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(l.file.Path())
	return err == nil && os.SameFile(held, named)
}

func (l *lock) release() {
	if runtime.GOOS == "windows" {
		// There an open file can't be removed, which spares one that others wait for.
		_ = l.file.Unlock()
	}
	_ = os.Remove(l.file.Path())
	for _, dir := range l.created {
		_ = os.Remove(dir) // fails unless it is empty
	}
	_ = l.file.Unlock()
}

// syncCreated makes the names of new folders durable.
func (l *lock) syncCreated() error {
	for _, dir := range l.created {
		if err := syncFolder(os.Open(filepath.Dir(dir))); err != nil {
			return err
		}
	}
	return nil
}

func absentFolders(dir string) []string {
	var absent []string
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !isAbsent(err) {
			break
		}
		absent = append(absent, dir)
	}
	return absent
}
