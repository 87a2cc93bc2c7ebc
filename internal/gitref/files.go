package gitref

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	linkMode      = "120000"
	submoduleMode = "160000"
	// An ignored file or folder over these limits is a build's, and no source.
	maxIgnoredBytes = 1 << 20
	maxIgnoredFiles = 1000
)

// entry is a line of git ls-tree.
type entry struct{ mode, object, name string }

func (c *Copy) addCommitted(ctx context.Context, pathspecs []string) error {
	return c.addTree(ctx, c.git, c.commit, ".", pathspecs)
}

// addTree copies a commit of the repository that lies at prefix.
func (c *Copy) addTree(ctx context.Context, g git, commit, prefix string, pathspecs []string) error {
	listing, err := g.output(ctx, slices.Concat([]string{"ls-tree", "-r", "-z", commit, "--"}, pathspecs)...)
	if err != nil {
		return err
	}
	var blobs []entry
	for _, record := range records(listing) {
		about, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about) // mode, type, object
		e := entry{fields[0], fields[2], path.Join(prefix, name)}
		if !filepath.IsLocal(e.name) {
			return fmt.Errorf("the path %q leads out of the repository", name)
		}
		if e.mode != submoduleMode {
			blobs = append(blobs, e)
			continue
		}
		// A submodule that is not checked out is empty in the work tree too.
		inner := git{g.sys, g.program, filepath.Join(c.git.dir, e.name)}
		if _, err := os.Lstat(filepath.Join(inner.dir, ".git")); err == nil {
			if err := c.addTree(ctx, inner, e.object, e.name, nil); err != nil {
				return fmt.Errorf("in the submodule %q: %w", e.name, err)
			}
		}
	}
	return c.addBlobs(ctx, g, blobs)
}

// addBlobs writes files as Git holds them, with no filter applied.
func (c *Copy) addBlobs(ctx context.Context, g git, blobs []entry) error {
	var wanted, stderr bytes.Buffer
	for _, e := range blobs {
		wanted.WriteString(e.object + "\n")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := g.command(ctx, "cat-file", "--batch", "--buffer")
	cmd.Stdin, cmd.Stderr = &wanted, &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	contents := bufio.NewReaderSize(stdout, 64<<10)
	for _, e := range blobs {
		if err := c.addBlob(e, contents); err != nil {
			stop()
			_ = cmd.Wait()
			return err
		}
	}
	if err := cmd.Wait(); err != nil {
		return failure(stderr.Bytes(), err)
	}
	return nil
}

func (c *Copy) addBlob(e entry, contents *bufio.Reader) error {
	header, _ := contents.ReadString('\n')
	size, err := strconv.ParseInt(strings.TrimSpace(strings.TrimPrefix(header, e.object+" blob ")), 10, 64)
	if err != nil {
		return fmt.Errorf("this clone lacks the content of %q; fetch that commit without a filter", e.name)
	}
	content := io.LimitReader(contents, size)
	if e.mode == linkMode {
		err = c.link(e.name, content)
	} else {
		err = c.write(e.name, content, e.mode == "100755")
	}
	if err == nil {
		_, err = contents.Discard(len("\n"))
	}
	return err
}

func (c *Copy) link(name string, content io.Reader) error {
	target, err := io.ReadAll(content)
	if err == nil {
		err = c.root.MkdirAll(path.Dir(name), 0o700)
	}
	if err != nil {
		return err
	}
	return c.root.Symlink(string(target), name)
}

func (c *Copy) write(name string, content io.Reader, isProgram bool) error {
	mode := fs.FileMode(0o600)
	if isProgram {
		mode = 0o700
	}
	create := func() (*os.File, error) { return c.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode) }
	file, err := create()
	if errors.Is(err, fs.ErrNotExist) && c.root.MkdirAll(path.Dir(name), 0o700) == nil {
		file, err = create()
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func (c *Copy) addIgnored(ctx context.Context, pathspecs []string, skip func(name string) bool) error {
	args := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--"}
	listing, err := c.git.output(ctx, append(args, pathspecs...)...)
	if err != nil {
		return err
	}
	workTree := os.DirFS(c.git.dir)
	for _, ignored := range records(listing) {
		if slices.ContainsFunc(strings.Split(ignored, "/"), skip) {
			continue
		}
		for _, name := range smallFiles(workTree, path.Clean(ignored), skip) {
			if _, err := c.root.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
				continue // the commit has something in its place
			}
			// What can't be read here can't be a source either.
			if content, err := fs.ReadFile(workTree, name); err == nil {
				if err := c.write(name, bytes.NewReader(content), false); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// smallFiles lists the files at or under start that are within the limits.
func smallFiles(workTree fs.FS, start string, skip func(name string) bool) []string {
	var names []string
	_ = fs.WalkDir(workTree, start, func(name string, d fs.DirEntry, err error) error {
		switch {
		case len(names) > maxIgnoredFiles:
			names = nil
			return fs.SkipAll
		case err == nil && d.IsDir() && (skip(d.Name()) || d.Name() == ".git"):
			return fs.SkipDir
		case err == nil && d.Type().IsRegular() && !skip(d.Name()):
			if info, err := d.Info(); err == nil && info.Size() <= maxIgnoredBytes {
				names = append(names, name)
			}
		}
		return nil
	})
	return names
}
