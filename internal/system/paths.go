package system

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WithoutLinks follows the links in as much of an absolute path as exists.
func WithoutLinks(path string) string {
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(WithoutLinks(parent), filepath.Base(path))
	}
	return path
}

// RepositoryOf returns the Git work tree that a folder is in, or else the folder.
func RepositoryOf(folder string) string {
	for top := folder; ; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		} else if top == filepath.Dir(top) {
			return folder
		}
	}
}

// Below returns the path from a folder to itself or to something below it, going by
// their names.
func Below(folder, path string) (inner string, inside bool) {
	inner, err := filepath.Rel(folder, path)
	return inner, err == nil && filepath.IsLocal(inner)
}

// Contains reports whether a path is a folder or lies below it, going by their names.
func Contains(folder, path string) bool {
	_, inside := Below(folder, path)
	return inside
}

// FolderOf returns a folder itself, or the folder of a file.
func FolderOf(path string) string {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Dir(path)
	}
	return path
}

// IsMissing reports whether nothing has that name, not even a broken link.
func IsMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
