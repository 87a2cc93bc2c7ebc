package system

import (
	"path/filepath"
	"strings"
)

// Copy says that the folder Dir stands for the folder Of, as it was at some
// commit. Approvals, and stores that are in no commit, are those of the original.
// In the zero value every path is its own original.
type Copy struct{ Dir, Of string }

// Original returns the path that one in the copy stands for. It takes a message
// with such paths too.
func (c Copy) Original(path string) string {
	if c.Dir == "" {
		return path
	}
	return strings.ReplaceAll(path, c.Dir+string(filepath.Separator), c.Of)
}
