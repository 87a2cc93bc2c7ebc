package manifest

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"mintage.dev/mintage/internal/report"
)

// A save's temporary files may hold Secrets, under names that no .gitignore
// knows. So it holds back signals while it has any, and the next run removes
// those of one that was killed.

const temporaryPrefix, temporarySuffix = ".mintage-", ".tmp"

func temporaryName() string { return temporaryPrefix + rand.Text() + temporarySuffix }

func isTemporaryName(name string) bool {
	const shortest = len(temporaryPrefix) + 26 + len(temporarySuffix) // rand.Text has 26 characters or more
	return len(name) >= shortest && strings.HasPrefix(name, temporaryPrefix) && strings.HasSuffix(name, temporarySuffix)
}

// RemoveLeftovers removes the temporary files of a save that was killed. No other
// save of the package may be under way.
func (p *Package) RemoveLeftovers(log *report.Log) {
	if p.tree == nil {
		return
	}
	folders := maps.Clone(p.tree.folders)
	for _, f := range p.files {
		folders[filepath.Dir(f.real)] = true
	}
	for folder := range folders {
		entries, _ := os.ReadDir(folder) // loading has reported that
		for _, entry := range entries {
			if !entry.Type().IsRegular() || !isTemporaryName(entry.Name()) {
				continue
			}
			name := filepath.Join(folder, entry.Name())
			if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				log.Add(problem(p.tree.pathOf(name), cannot("delete this leftover of an interrupted run", err)))
			}
		}
	}
}

var errInterrupted = errors.New("the run was interrupted, and changed no file of the package; run it again")

// heldSignals are those that would have ended the process.
type heldSignals chan os.Signal

func holdSignals() heldSignals {
	held := make(heldSignals, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) {
			signal.Notify(held, s)
		}
	}
	return held
}

func (h heldSignals) err() error {
	if len(h) > 0 {
		return errInterrupted
	}
	return nil
}

// release lets a signal that came meanwhile take its course.
func (h heldSignals) release() {
	signal.Stop(h)
	if self, err := os.FindProcess(os.Getpid()); err == nil && len(h) > 0 {
		_ = self.Signal(<-h) // Windows can't, and there the run ends with its error.
	}
}
