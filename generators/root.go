package generators

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"mintage.dev/mintage/internal/system"
)

const maxFileSize = 1 << 20

var errOutside = errors.New("outside the root")

// Files reads the source files under a root, and nothing outside it.
type Files struct {
	// Store is the folder of the store in use. No glob matches its files.
	Store string

	root        string // absolute, as given
	missingHint string
	used        map[string]bool
	listings    map[string]*listing // by their folders, free of links

	realRoot string // free of links; set with handle
	handle   *os.Root
}

// OpenFiles returns the files under root, which is opened on first use.
// missingHint is appended to the error for a file that isn't there.
func OpenFiles(root, missingHint string) *Files {
	if abs, err := filepath.Abs(root); err == nil {
		root = abs
	}
	return &Files{root: root, missingHint: missingHint, used: map[string]bool{}, listings: map[string]*listing{}}
}

// Used returns the slash paths, relative to the root, of every file read as a
// source. One reached through a link is there under both its names.
func (f *Files) Used() []string { return slices.Sorted(maps.Keys(f.used)) }

// Close releases the root.
func (f *Files) Close() error {
	if f.handle == nil {
		return nil
	}
	handle := f.handle
	f.handle = nil
	return handle.Close()
}

// abs returns the absolute form of a path written in a config in dir.
func (f *Files) abs(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	if filepath.IsAbs(dir) {
		return filepath.Join(dir, path)
	}
	return filepath.Join(f.root, dir, path)
}

// location is a file's two paths below the root.
type location struct {
	written string
	target  string // with links followed
}

func (l location) names() []string {
	return slices.Compact([]string{filepath.ToSlash(l.written), filepath.ToSlash(l.target)})
}

// locate follows links itself, because os.Root refuses absolute ones even if
// they stay inside. Opening the target through os.Root then keeps out a link
// that appears in between.
func (f *Files) locate(abs string) (location, error) {
	openErr := f.open()
	written, inside := system.Below(f.root, abs)
	if !inside {
		written, inside = system.Below(f.realRoot, abs)
	}
	if !inside {
		return location{}, errOutside
	}
	if openErr != nil {
		return location{}, openErr
	}
	resolved, err := filepath.EvalSymlinks(filepath.Join(f.realRoot, written))
	if err != nil {
		return location{}, err
	}
	target, inside := system.Below(f.realRoot, resolved)
	if !inside {
		return location{}, errOutside
	}
	return location{written, target}, nil
}

func (f *Files) open() (err error) {
	if f.handle != nil {
		return nil
	}
	if f.realRoot, err = filepath.EvalSymlinks(f.root); err != nil {
		return err
	}
	f.handle, err = os.OpenRoot(f.realRoot)
	return err
}

func (f *Files) stat(abs string) (fs.FileInfo, error) {
	at, err := f.locate(abs)
	if err != nil {
		return nil, err
	}
	return f.handle.Stat(at.target)
}

// ReadFromRoot returns the bytes of a path that starts at the root.
func (f *Files) ReadFromRoot(path string) ([]byte, error) {
	data, err := f.readAbs(f.abs(".", path))
	if errors.Is(err, fs.ErrNotExist) && f.missingHint == "" {
		return nil, fmt.Errorf("file %q not found; its path starts at the root, which is %s", path, f.root)
	}
	return data, f.explain(path, err)
}

// Read returns the bytes of a path written in a config in dir.
func (f *Files) Read(dir, path string) ([]byte, error) {
	data, err := f.readAbs(f.abs(dir, path))
	return data, f.explain(path, err)
}

func (f *Files) readAbs(abs string) ([]byte, error) {
	at, err := f.locate(abs)
	if err != nil {
		return nil, err
	}
	for _, name := range at.names() {
		f.used[name] = true
	}
	if info, err := f.handle.Stat(at.target); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file; name a file")
	}
	// Should the file have become a pipe just now, opening it must not wait.
	file, err := f.handle.OpenFile(at.target, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, errors.New("it is over the limit of 1 MiB per source file; a ConfigMap or Secret can't hold that much")
	}
	return data, err
}

// explain words an error about a path as the config wrote it.
func (f *Files) explain(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errOutside):
		return fmt.Errorf("%q leads outside the root %s; move it inside, or set a wider root with --root or MINTAGE_ROOT", path, f.root)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("file %q not found; %s", path, f.hint())
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("can't read %q: %w", path, err)
}

func (f *Files) hint() string {
	if f.missingHint != "" {
		return f.missingHint
	}
	return "paths are relative to the config's folder, or to the root " + f.root + " where that is not known"
}
