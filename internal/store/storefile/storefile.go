// Package storefile tells a store's files from a package's, so that a stored
// value is never taken for a manifest or matched by a glob.
package storefile

import (
	"os"
	"path/filepath"
	"strings"
)

// These names are fixed by the store's format.
const (
	valuePrefix = "Secret."
	private     = ".mintage"
)

// Is reports whether a file belongs to the store in the folder inUse, or to any
// other store that Mintage has written to. Its name must be free of links.
func Is(name, inUse string) bool {
	dir := filepath.Dir(name)
	if above := filepath.Dir(dir); filepath.Base(above) == private && isStore(filepath.Dir(above), inUse) {
		return true
	}
	// A store may share its folder with manifests.
	return strings.HasPrefix(filepath.Base(name), valuePrefix) && isStore(dir, inUse)
}

func isStore(dir, inUse string) bool {
	for _, mark := range []string{"header", "records"} {
		if _, err := os.Stat(filepath.Join(dir, private, mark)); err == nil {
			return true
		}
	}
	a, aErr := os.Stat(dir)
	b, bErr := os.Stat(inUse)
	return aErr == nil && bErr == nil && os.SameFile(a, b)
}

// HasName reports whether a file or folder is named as those of a store are.
func HasName(name string) bool { return name == private || strings.HasPrefix(name, valuePrefix) }
