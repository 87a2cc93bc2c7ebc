// Package gitref copies the files of a commit into a temporary folder. It
// changes nothing in the repository, and runs nothing that the repository names.
package gitref

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mintage.dev/mintage/internal/system"
)

// Copy is a work tree as it was at a commit. It is empty until Add is called.
type Copy struct {
	git    git // at the top of the work tree
	ref    string
	commit string
	root   *os.Root
	// dir stands for the top of the work tree, and lies in temp.
	dir, temp string
}

// Open finds the commit that ref names in the repository around a folder. The
// caller must close the copy.
func Open(ctx context.Context, sys system.System, folder, ref string) (*Copy, error) {
	program, found := sys.FindProgram("git")
	if !found {
		return nil, errors.New("git is not on PATH; install it, or compare with --against FILE")
	}
	top, err := git{sys, program, folder}.output(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("%s is not in a Git work tree (%w); run this in a clone, or compare with --against FILE", folder, err)
	}
	c := &Copy{git: git{sys, program, filepath.FromSlash(strings.TrimSuffix(top, "\n"))}, ref: ref}
	commit, err := c.git.output(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("the repository %s has no commit called %q; check the name, and in a shallow clone fetch that branch first", c.git.dir, ref)
	}
	c.commit = strings.TrimSpace(commit)

	// The copy lies as deep as the work tree, so that ".." means the same in both.
	if c.temp, err = os.MkdirTemp("", "mintage-base-"); err == nil {
		c.temp = system.WithoutLinks(c.temp)
		c.dir = filepath.Join(c.temp, strings.TrimPrefix(c.git.dir, filepath.VolumeName(c.git.dir)))
		err = os.MkdirAll(c.dir, 0o700)
	}
	if err == nil {
		c.root, err = os.OpenRoot(c.dir)
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot make a folder for the files of %s: %w", ref, err)
	}
	return c, nil
}

// Close removes the copy.
func (c *Copy) Close() {
	if c.root != nil {
		_ = c.root.Close()
	}
	_ = os.RemoveAll(c.temp)
}

// WorkTree returns the top of the work tree.
func (c *Copy) WorkTree() string { return c.git.dir }

// Paths tells how paths of the copy relate to the originals.
func (c *Copy) Paths() system.Copy {
	return system.Copy{Dir: c.temp, Of: filepath.VolumeName(c.git.dir) + string(filepath.Separator)}
}

// Path returns what stands in the copy for an absolute path. One outside the
// work tree stands for itself.
func (c *Copy) Path(path string) string {
	if inner, ok := c.inner(path); ok {
		return filepath.Join(c.dir, inner)
	}
	return path
}

// inner returns a path from the top of the work tree, which git gives with its
// links resolved.
func (c *Copy) inner(path string) (string, bool) {
	inner, err := filepath.Rel(c.git.dir, system.WithoutLinks(path))
	return inner, err == nil && filepath.IsLocal(inner)
}

// Add copies what the commit has at or under some absolute paths of the work tree.
//
// What Git ignores there, such as a .env file, is in no commit, and so is taken
// as it is now, but for the files and folders whose names are to be skipped.
func (c *Copy) Add(ctx context.Context, paths []string, skip func(name string) bool) error {
	var pathspecs []string
	for _, path := range paths {
		if inner, ok := c.inner(path); ok {
			pathspecs = append(pathspecs, filepath.ToSlash(inner))
		}
	}
	if len(pathspecs) == 0 {
		return nil
	}
	if err := c.addCommitted(ctx, pathspecs); err != nil {
		return fmt.Errorf("cannot read the files of %s: %w", c.ref, err)
	}
	if err := c.addIgnored(ctx, pathspecs, skip); err != nil {
		return fmt.Errorf("cannot add the files that Git ignores to those of %s: %w", c.ref, err)
	}
	return nil
}
