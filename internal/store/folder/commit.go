package folder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

// concurrentWrites is far above the number of cores: a disk serves the syncs
// that wait together with one flush.
const concurrentWrites = 32

// ErrUnfinished marks a commit that counts, although its files are not all in
// place. Readers see it, and the next writer finishes it.
var ErrUnfinished = errors.New("the change is recorded, and the next write will finish it")

// Changes gives files their new content. Nil removes a file.
type Changes map[string][]byte

// journal lists the files of one commit.
type journal struct {
	ID     string          `json:"id"`
	Write  map[string]int  `json:"write"` // the number of each staged file
	Remove map[string]bool `json:"remove"`
}

func (j journal) staged(number int) string {
	return fmt.Sprintf("%s/%s-%d", pendingDir, j.ID, number)
}

func (j journal) names() []string {
	return slices.Concat(slices.Sorted(maps.Keys(j.Write)), slices.Sorted(maps.Keys(j.Remove)))
}

func (v *View) readJournal() (journal, error) {
	var j journal
	content, err := v.readFile(journalFile)
	if content == nil {
		return j, err
	}
	isForeign := func(name string) bool { return !fs.ValidPath(name) || name == "." }
	if json.Unmarshal(content, &j) != nil || j.ID == "" || slices.ContainsFunc(j.names(), isForeign) {
		return journal{}, fmt.Errorf("%s is damaged; restore the store from a backup", journalFile)
	}
	return j, nil
}

// Commit makes all the changes, durably, or none. The view must be locked, and
// id must be a word that no other commit has. It waits for nothing but the disk.
func (v *View) Commit(_ context.Context, id string, changes Changes) error {
	changes = maps.Clone(changes)
	changes[stampFile] = []byte(id + "\n")
	j := journal{ID: id, Write: map[string]int{}, Remove: map[string]bool{}}
	for number, name := range slices.Sorted(maps.Keys(changes)) {
		if changes[name] == nil {
			j.Remove[name] = true
		} else {
			j.Write[name] = number
		}
	}
	if err := v.stage(j, changes); err != nil {
		_ = v.disk.Remove(pendingDir) // or else the next writer will
		_ = os.Remove(filepath.Join(v.dir, Private))
		return err
	}
	v.journal = j
	if err := v.finish(); err != nil {
		return fmt.Errorf("%w; %w", err, ErrUnfinished)
	}
	return nil
}

// stage does whatever needs room on the disk. Its last step is the commit.
func (v *View) stage(j journal, changes Changes) error {
	if err := v.disk.MkdirAll(pendingDir); err != nil {
		return err
	}
	if err := v.disk.Write(pendingDir+"/.gitignore", []byte("*\n")); err != nil {
		return err
	}
	listing, err := json.Marshal(j)
	if err != nil {
		return err
	}
	var writers errgroup.Group
	writers.SetLimit(concurrentWrites)
	writers.Go(func() error { return v.disk.Write(journalFile+".new", listing) })
	for name, number := range j.Write {
		writers.Go(func() error { return v.disk.Write(j.staged(number), changes[name]) })
	}
	if err := writers.Wait(); err != nil {
		return err
	}
	if err := errors.Join(v.lock.syncCreated(), each(v.disk.SyncFolder, pendingDir, Private, ".")); err != nil {
		return err
	}
	return v.disk.Rename(journalFile+".new", journalFile)
}

// finish carries out the journal, if there is one, and clears away what was
// staged. It can be interrupted and repeated at any point.
func (v *View) finish() error {
	if v.journal.ID != "" {
		if err := v.apply(v.journal); err != nil {
			return err
		}
		// A journal that came back after a power cut would undo later work.
		if err := v.disk.Remove(journalFile); err != nil {
			return err
		}
		v.journal = journal{}
		if err := v.disk.SyncFolder(pendingDir); err != nil {
			return err
		}
	}
	return v.disk.Remove(pendingDir)
}

func (v *View) apply(j journal) error {
	folders := map[string]bool{}
	for _, name := range j.names() {
		folders[path.Dir(name)] = true
	}
	touched := slices.Sorted(maps.Keys(folders))
	if err := v.disk.SyncFolder(pendingDir); err != nil {
		return err
	}
	if err := each(v.disk.MkdirAll, touched...); err != nil {
		return err
	}
	// Sorted, a .gitignore is in place before the files that it hides.
	for _, name := range j.names() {
		var err error
		if number, ok := j.Write[name]; ok {
			err = v.disk.Rename(j.staged(number), name)
		} else {
			err = v.disk.Remove(name)
		}
		if err != nil && !isAbsent(err) {
			return err
		}
	}
	return each(v.disk.SyncFolder, touched...)
}

func each(do func(name string) error, names ...string) error {
	for _, name := range names {
		if err := do(name); err != nil {
			return err
		}
	}
	return nil
}
