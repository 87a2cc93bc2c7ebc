// Package allow keeps a user's approvals of what a repository may make Mintage
// do: run a command or a plugin, or reach a service with the user's credentials.
//
// An approval is a file in the user's own config folder, where no repository
// can put one. Its name is a digest of a folder and a need, so checking
// needs no parsing and approving no lock. It holds that folder, for Revoke.
package allow

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/atomicfile"
	"mintage.dev/mintage/internal/system"
)

// List is a user's approvals.
type List struct{ dir string }

// Open returns the approvals that count for the package in root.
func Open(sys system.System, root string) (*List, error) {
	config := sys.ConfigDir()
	if !filepath.IsAbs(config) {
		return nil, errors.New("there is no config folder to keep approvals in; set HOME or XDG_CONFIG_HOME")
	}
	dir := filepath.Join(config, "mintage", "allowed")
	if repository := system.RepositoryOf(system.WithoutLinks(root)); system.Contains(repository, dir) || system.Contains(repository, system.WithoutLinks(dir)) {
		return nil, fmt.Errorf("approvals would be read from %s, which is part of %s and may have come with it, so that the repository approves its own commands; set XDG_CONFIG_HOME to a folder outside it", dir, repository)
	}
	return &List{dir}, nil
}

// Allows reports whether a need was approved for folder, or for one above it.
func (l *List) Allows(folder string, need Need) bool {
	for above := range upwards(system.WithoutLinks(folder)) {
		if _, err := os.Stat(filepath.Join(l.dir, need.approvalName(above))); err == nil {
			return true
		}
	}
	return false
}

// Approve grants a need anywhere under folder.
func (l *List) Approve(folder string, need Need) error {
	folder = system.WithoutLinks(folder)
	if err := atomicfile.Write(filepath.Join(l.dir, need.approvalName(folder)), []byte(folder+"\n"), 0o600); err != nil {
		return fmt.Errorf("recording an approval: %w", err)
	}
	return nil
}

// Revoke withdraws the approvals for folder and those under it. It returns how
// many they were, and the folders above whose approvals still reach it.
func (l *List) Revoke(folder string) (revoked int, above []string, err error) {
	folder = system.WithoutLinks(folder)
	files, err := os.ReadDir(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, nil, fmt.Errorf("listing approvals: %w", err)
	}
	for _, file := range files {
		path := filepath.Join(l.dir, file.Name())
		content, err := os.ReadFile(path)
		if err != nil {
			return revoked, nil, fmt.Errorf("reading an approval: %w", err)
		}
		switch approved := strings.TrimSuffix(string(content), "\n"); {
		case system.Contains(folder, approved):
			if err := os.Remove(path); err != nil {
				return revoked, nil, fmt.Errorf("revoking an approval: %w", err)
			}
			revoked++
		case system.Contains(approved, folder):
			above = append(above, approved)
		}
	}
	slices.Sort(above)
	return revoked, slices.Compact(above), nil
}

func upwards(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := filepath.Clean(path); yield(at) && at != filepath.Dir(at); {
			at = filepath.Dir(at)
		}
	}
}
