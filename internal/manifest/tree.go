package manifest

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	gitignore "github.com/monochromegane/go-gitignore"

	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store/storefile"
	"mintage.dev/mintage/internal/system"
)

var errEscapes = errors.New("a link leads outside the root; copy the file in, or choose a wider --root")

// tree is the part of the file system that a package is read from.
type tree struct {
	root, start string // absolute
	// bounds are the real folders that links may lead into: the root, and the
	// start if the user named one outside it.
	bounds []string
	single bool // the start is a file

	folders map[string]bool                    // those that were read, by real path
	ignores map[string]gitignore.IgnoreMatcher // by the folder of their package
}

func openTree(root, start string) (*tree, error) {
	root, rootErr := filepath.Abs(root)
	start, startErr := filepath.Abs(start)
	if err := errors.Join(rootErr, startErr); err != nil {
		return nil, cannot("find the working directory", err)
	}
	info, err := os.Stat(start)
	if err != nil {
		return nil, cannot("read it", err)
	}
	realRoot, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, cannot("open the root", err)
	}
	t := &tree{root: root, start: start, bounds: []string{realRoot}, single: !info.IsDir()}
	t.folders, t.ignores = map[string]bool{}, map[string]gitignore.IgnoreMatcher{}
	if realStart, err := filepath.EvalSymlinks(start); err == nil && !system.Contains(root, start) {
		if inner, inside := system.Below(realRoot, realStart); inside {
			t.start = filepath.Join(root, inner) // the same folder by another name
		} else {
			t.bounds = append(t.bounds, realStart)
		}
	}
	return t, nil
}

func (t *tree) contains(real string) bool {
	return slices.ContainsFunc(t.bounds, func(folder string) bool { return system.Contains(folder, real) })
}

// pathOf returns the name by which the user knows a file.
func (t *tree) pathOf(name string) string {
	if inner, err := filepath.Rel(t.root, name); err == nil {
		name = inner
	}
	return filepath.ToSlash(name)
}

// find lists the files that may hold resources, each once, sorted by path.
func (t *tree) find(l Loader, log *report.Log) []*file {
	if info, err := os.Stat(t.start); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return []*file{{path: t.pathOf(t.start), real: t.start}} // as from a shell's <(…)
	}
	w := walker{tree: t, Loader: l, log: log, links: []string{t.start}, files: map[string]*file{}}
	// Links come last, so that a file goes by its own name where it can.
	for len(w.links) > 0 {
		next := w.links[0]
		w.links = w.links[1:]
		w.follow(next)
	}
	return slices.SortedFunc(maps.Values(w.files), func(a, b *file) int { return strings.Compare(a.path, b.path) })
}

type walker struct {
	*tree
	Loader
	log   *report.Log
	links []string
	files map[string]*file // by real path
}

func (w *walker) follow(name string) {
	wanted := name == w.start || IsManifestName(filepath.Base(name))
	real, err := filepath.EvalSymlinks(name)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(real)
	}
	switch inside := w.contains(real); {
	case err != nil && wanted:
		w.log.Add(problem(w.pathOf(name), cannot("follow the link", err)))
	case err != nil, w.isIgnored(name, info.IsDir()):
	case !inside && wanted:
		w.log.Add(problem(w.pathOf(name), errEscapes))
	case !inside && info.IsDir():
		w.log.Warnf(report.Place{File: w.pathOf(name)}, "a link to a folder outside the root is not followed; choose a wider --root to include it")
	case info.IsDir():
		w.walk(name, real, w.KeepDotted)
	case wanted && info.Mode().IsRegular() && !storefile.Is(real, w.Store):
		f := w.file(name, real)
		if own, err := os.Lstat(name); err == nil && own.Mode()&fs.ModeSymlink != 0 {
			f.links = append(f.links, name)
		}
	}
}

func (w *walker) walk(folder, real string, keepDotted bool) {
	if w.folders[real] {
		return
	}
	w.folders[real] = true
	entries, err := os.ReadDir(real)
	if err != nil {
		w.log.Add(problem(w.pathOf(folder), cannot("read the folder", err)))
	}
	hasKptfile := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "Kptfile" })
	if w.ForAnyHost {
		keepDotted = keepDotted || hasKptfile
	} else if folder == w.start || hasKptfile {
		if err := w.readIgnoreFile(folder); err != nil {
			w.log.Add(problem(w.pathOf(filepath.Join(folder, ignoreFile)), err))
		}
	}
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), ".") && (!keepDotted || entry.Name() == ".git"), w.isIgnored(name, entry.IsDir()):
		case entry.Type()&fs.ModeSymlink != 0:
			w.links = append(w.links, name)
		case entry.IsDir():
			w.walk(name, filepath.Join(real, entry.Name()), keepDotted)
		case entry.Type().IsRegular() && IsManifestName(entry.Name()) && !storefile.Is(filepath.Join(real, entry.Name()), w.Store):
			w.file(name, filepath.Join(real, entry.Name()))
		}
	}
}

func (w *walker) file(name, real string) *file {
	if w.files[real] == nil {
		w.files[real] = &file{path: w.pathOf(name), real: real}
	}
	return w.files[real]
}

// IsManifestName reports whether a Loader reads the files of that name in a folder.
func IsManifestName(name string) bool {
	return HasExtension(name) || name == "Kptfile" || IsKustomizationName(name)
}

// HasExtension reports whether a name ends as that of a YAML or JSON file, in any case.
func HasExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// readFiles fills in the files' data, unless together they are too large.
func readFiles(files []*file, log *report.Log) error {
	var size int64
	for _, f := range files {
		if info, err := os.Stat(f.real); err == nil {
			size += info.Size()
		}
	}
	if size > maxInputBytes {
		return errTooLarge
	}
	for _, f := range files {
		if err := f.read(); err != nil {
			log.Add(problem(f.path, err))
		}
	}
	return nil
}

func (f *file) read() error {
	opened, err := os.Open(f.real)
	if err != nil {
		return cannot("read it", err)
	}
	defer opened.Close()
	f.data, err = ReadAll(opened)
	return err
}
