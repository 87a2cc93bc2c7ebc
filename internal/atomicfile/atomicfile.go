// Package atomicfile writes small files so that nobody sees them half-written.
package atomicfile

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// Write creates or replaces a file, and creates its folder for the user alone.
// Windows has no atomic rename, so there the file is written in place.
func Write(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(path, data, mode)
}

// Create is like Write, but returns fs.ErrExist if the file is already there.
func Create(path string, data []byte, mode fs.FileMode) error {
	draft := filepath.Join(filepath.Dir(path), ".draft"+rand.Text())
	defer func() { _ = os.Remove(draft) }()
	if err := Write(draft, data, mode); err != nil {
		return err
	}
	return os.Link(draft, path)
}
