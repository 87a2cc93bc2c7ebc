package generators

import (
	"cmp"
	"fmt"
	"path/filepath"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/spec"
)

func init() { implement(filesEntry) }

func filesEntry(f *spec.Files) entry {
	e := entry{outside: true}
	if f.Key == "" {
		e.outline = func(t *task) error {
			return eachFile(t, f, func(key, _ string) error {
				t.emit(key, value{})
				return nil
			})
		}
	}
	e.resolve = func(t *task) error {
		total := 0
		return eachFile(t, f, func(key, path string) error {
			data, err := t.readOpened(path)
			if err != nil {
				return err
			}
			if total += len(data); total > maxFileSize {
				return fmt.Errorf("the files of %q are over 1 MiB together, more than a %s holds; split them among generators", f.Path, t.owner.Kind)
			}
			t.emit(key, plain(data))
			return nil
		})
	}
	return e
}

func eachFile(t *task, f *spec.Files, visit func(key, path string) error) error {
	paths, err := t.Files.expand(t.owner.Dir, f.Path)
	if err != nil {
		return err
	}
	if f.Key != "" && len(paths) > 1 {
		return fmt.Errorf("%q stands for %d files, and a key holds one; name one file, or leave out \"%s=\"", f.Path, len(paths), f.Key)
	}
	seen := map[string]string{}
	for _, path := range paths {
		key := cmp.Or(f.Key, filepath.Base(path))
		if first, ok := seen[key]; ok {
			return fmt.Errorf("the key %q comes from both %s and %s; narrow the glob, and list one as key=path", key, first, path)
		}
		seen[key] = path
		if naming.CheckKey(key) != nil {
			return t.Files.badName(t.owner.Dir, path)
		}
		if err := visit(key, path); err != nil {
			return err
		}
	}
	return nil
}

// badName is the error for a file whose name can't be a key, unless there is no
// such file to begin with.
func (f *Files) badName(dir, path string) error {
	if _, err := f.stat(f.abs(dir, path)); err != nil {
		return f.explain(path, err)
	}
	return fmt.Errorf("the name of %q can't be a key, which has only letters, digits, '-', '_' and '.'; rename the file, or list it as key=path", path)
}
