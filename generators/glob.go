package generators

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mintage.dev/mintage/internal/store/storefile"
)

// expand returns the paths that a file, folder or glob stands for, in the form
// that the config would write them.
func (f *Files) expand(dir, written string) ([]string, error) {
	info, err := f.stat(f.abs(dir, written))
	switch {
	case err == nil && info.IsDir():
		return f.match(dir, written, written, "*")
	case err == nil || !strings.ContainsAny(written, "*?[{"):
		return []string{written}, nil
	}
	base, pattern := doublestar.SplitPattern(path.Clean(filepath.ToSlash(written)))
	return f.match(dir, written, base, pattern)
}

func (f *Files) match(dir, written, base, pattern string) ([]string, error) {
	options := []doublestar.GlobOption{doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors()}
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow()) // as in a shell: links may form a loop
	}
	folder := confinedFolder{f, f.abs(dir, base), pattern}
	names, err := doublestar.Glob(folder, pattern, options...)
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, fmt.Errorf("%q is neither a file nor a valid glob; check its brackets and braces", written)
	} else if err != nil {
		return nil, f.explain(written, err)
	}
	var paths []string
	for _, name := range names {
		// What can't be examined is kept, so that reading it says why.
		if info, err := folder.Stat(name); (err != nil || !info.IsDir()) && !strings.HasPrefix(path.Base(name), ".") && !folder.isStored(name) {
			paths = append(paths, path.Join(base, name))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%q matches no file, leaving out dot files and the store; %s", written, f.hint())
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// confinedFolder lets a glob list a folder under the rules of Files.
type confinedFolder struct {
	files   *Files
	abs     string
	pattern string
}

func (c confinedFolder) Open(name string) (fs.File, error) {
	return nil, &fs.PathError{Op: "open", Path: name, Err: errors.ErrUnsupported}
}

func (c confinedFolder) Stat(name string) (fs.FileInfo, error) {
	return c.files.stat(filepath.Join(c.abs, name))
}

func (c confinedFolder) isStored(name string) bool {
	at, err := c.files.locate(filepath.Join(c.abs, name))
	return err == nil && storefile.Is(filepath.Join(c.files.realRoot, at.target), c.files.Store)
}

func (c confinedFolder) ReadDir(name string) ([]fs.DirEntry, error) {
	at, err := c.files.locate(filepath.Join(c.abs, name))
	if err != nil {
		return nil, err
	}
	// Opening a pipe to list it would wait for a writer.
	info, err := c.files.handle.Stat(at.target)
	if err != nil || !info.IsDir() {
		return nil, err
	}
	l, err := c.files.list(at.target, info.ModTime())
	if err != nil {
		return nil, err
	}
	return l.candidates(c.pattern), nil
}
