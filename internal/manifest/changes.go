package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Changes is a save that is encoded and on disk, under temporary names.
type Changes struct {
	files   []*change
	signals heldSignals
}

type action int

const (
	keep action = iota
	write
	remove
)

// change is what a save does to one file.
type change struct {
	*file
	wanted  []*yaml.Node
	isNew   bool
	first   bool
	private bool // it holds secret values
	action  action
	staged  string // the temporary file
}

// Write puts the files in place, unless one has changed since it was read.
// Deletions come last, so that an interruption loses no resource.
func (cs *Changes) Write() error {
	defer cs.Discard()
	if err := cs.signals.err(); err != nil {
		return err
	}
	all := func(*change) bool { return true }
	steps := []struct {
		applies func(*change) bool
		do      func(*change) error
	}{
		{all, (*change).checkUnchanged},
		{func(c *change) bool { return c.first }, (*change).replaceDurably},
		{func(c *change) bool { return c.staged != "" }, (*change).replace},
		{func(c *change) bool { return c.action == remove }, (*change).remove},
	}
	for _, step := range steps {
		for _, c := range cs.files {
			if !step.applies(c) {
				continue
			}
			if err := step.do(c); err != nil {
				return c.placed(err)
			}
		}
	}
	return nil
}

// Discard removes the temporary files. It does nothing after Write, or on nil.
func (cs *Changes) Discard() {
	if cs == nil {
		return
	}
	for _, c := range cs.files {
		if c.staged != "" {
			_ = os.Remove(c.staged) // the next run tries again
		}
	}
	cs.files = nil
	cs.signals.release()
}

func (c *change) placed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.path, err)
}

// checkUnchanged makes sure that only what was loaded is overwritten.
func (c *change) checkUnchanged() error {
	if c.isNew {
		switch _, err := os.Lstat(c.real); {
		case err == nil:
			return errors.New("a new resource belongs here, but the file exists and is not one of the package's manifests; move it away")
		case !errors.Is(err, fs.ErrNotExist):
			return cannot("create it", err)
		}
		return nil
	}
	if info, err := os.Lstat(c.real); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file; render it without --in-place")
	}
	if data, err := os.ReadFile(c.real); err != nil || !bytes.Equal(data, c.data) {
		return errors.New("it was changed during the run; run again")
	}
	return nil
}

func (c *change) stage(data []byte) error {
	mode := fs.FileMode(0o666)
	if c.private || !c.isNew {
		mode = 0o600
	}
	name := filepath.Join(nearestExisting(filepath.Dir(c.real)), temporaryName())
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return cannot("write it", err)
	}
	c.staged = name
	if old, err := os.Stat(c.real); err == nil {
		copyOwner(temp, old)
		_ = temp.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	_, writeErr := temp.Write(data)
	if err := errors.Join(writeErr, temp.Sync(), temp.Close()); err != nil {
		return cannot("write it", err)
	}
	return nil
}

func (c *change) replace() error {
	if c.isNew {
		// Again, since two names may be one file where case doesn't count.
		if err := c.checkUnchanged(); err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(c.real), 0o777); err != nil {
			return cannot("create its folder", err)
		}
	}
	if err := os.Rename(c.staged, c.real); err != nil {
		return cannot("replace it", errors.Unwrap(err))
	}
	c.staged = ""
	return nil
}

// replaceDurably also syncs the file's folder, and any that were made for it.
func (c *change) replaceDurably() error {
	existing := filepath.Dir(c.staged)
	if err := c.replace(); err != nil {
		return err
	}
	for folder := c.real; folder != existing; {
		folder = filepath.Dir(folder)
		if err := syncFolder(folder); err != nil {
			return cannot("sync its folder", err)
		}
	}
	return nil
}

func (c *change) remove() error {
	for _, name := range append(c.links, c.real) {
		if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return cannot("delete it", err)
		}
	}
	return nil
}

// nearestExisting returns name, or the closest folder above it that exists.
func nearestExisting(name string) string {
	for name != filepath.Dir(name) {
		if _, err := os.Lstat(name); err == nil {
			break
		}
		name = filepath.Dir(name)
	}
	return name
}
