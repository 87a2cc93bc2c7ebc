// Package gitref copies the files of a commit into a temporary folder. It
// changes nothing in the repository, and runs nothing that the repository names.
package gitref

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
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
	dir    string
}

// Open finds the commit that ref names in the repository around a folder. The
// caller must close the copy.
func Open(ctx context.Context, sys system.System, folder, ref string) (*Copy, error) {
	top, err := git{sys, folder}.output(ctx, "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not on PATH; install it, or compare with --against FILE")
	} else if err != nil {
		return nil, fmt.Errorf("%s is not in a Git work tree (%w); run this in a clone, or compare with --against FILE", folder, err)
	}
	c := &Copy{git: git{sys, filepath.FromSlash(strings.TrimSuffix(top, "\n"))}, ref: ref}
	commit, err := c.git.output(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("the repository %s has no commit called %q; check the name, and in a shallow clone fetch that branch first", c.git.dir, ref)
	}
	c.commit = strings.TrimSpace(commit)

	if c.dir, err = os.MkdirTemp("", "mintage-base-"); err == nil {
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
	_ = os.RemoveAll(c.dir)
}

// WorkTree returns the top of the work tree.
func (c *Copy) WorkTree() string { return c.git.dir }

// Dir returns the folder that stands for the top of the work tree.
func (c *Copy) Dir() string { return c.dir }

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
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	inner, err := filepath.Rel(c.git.dir, path)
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
