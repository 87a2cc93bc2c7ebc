package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/parallel"
	"mintage.dev/mintage/internal/system"
)

// Save makes the package's files hold items. It is Prepare and Write in one.
func (p *Package) Save(items []*yaml.RNode, first func(*yaml.RNode) bool) error {
	changes, err := p.Prepare(items, first)
	if err != nil {
		return err
	}
	return changes.Write()
}

// Prepare does all of a save that is likely to fail, and changes no file of the
// package. The caller must Write or Discard the result.
//
// Each item goes to the file that its path annotation names. Resources that are
// not among items are removed, and so is a file with nothing left. Files that
// hold an item for which first is true are on disk before any other changes;
// first may be nil.
func (p *Package) Prepare(items []*yaml.RNode, first func(*yaml.RNode) bool) (*Changes, error) {
	if p.tree == nil {
		return nil, errors.New("only files can be rendered in place; name a folder or a file")
	}
	all, err := p.distribute(items, first)
	if err != nil {
		return nil, err
	}
	changes := &Changes{files: all, signals: holdSignals()}
	err = parallel.Each(len(all), func(i int) error {
		if err := changes.signals.err(); err != nil {
			return err
		}
		return all[i].placed(all[i].prepare(p.tree))
	})
	if err = cmp.Or(err, changes.signals.err()); err != nil {
		changes.Discard()
		return nil, err
	}
	changes.files = slices.DeleteFunc(all, func(c *change) bool { return c.action == keep })
	return changes, nil
}

// distribute returns a change, still to be prepared, for each file old or new.
func (p *Package) distribute(items []*yaml.RNode, first func(*yaml.RNode) bool) ([]*change, error) {
	byPath, byReal := map[string]*change{}, map[string]*change{}
	for name, f := range p.files {
		byPath[name] = &change{file: f}
		byReal[f.real] = byPath[name]
	}
	for _, item := range items {
		name, _ := locationOf(item.YNode())
		if name == "" {
			return nil, fmt.Errorf("%s has no file to go in; give it a path annotation", identify(item.YNode()))
		}
		if byPath[name] == nil {
			f, err := p.tree.newFile(name)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if byReal[f.real] == nil {
				byReal[f.real] = &change{file: f, isNew: true}
			}
			byPath[name] = byReal[f.real]
		}
		c := byPath[name]
		c.wanted = append(c.wanted, item.YNode())
		c.first = c.first || first != nil && first(item)
		c.private = c.private || c.first || node.Text(item.YNode(), "kind") == "Secret"
	}
	return slices.SortedFunc(maps.Values(byReal), func(a, b *change) int { return strings.Compare(a.path, b.path) }), nil
}

func (c *change) prepare(t *tree) error {
	data, err := c.revised(c.wanted)
	switch {
	case err != nil:
		return fmt.Errorf("cannot encode it: %w", err)
	case bytes.Equal(data, c.data):
		return nil
	case !system.Contains(t.bounds[0], c.real):
		return errOutsideRoot
	}
	if err := c.checkUnchanged(); err != nil {
		return err
	}
	if len(data) == 0 {
		c.action = remove
		return nil
	}
	c.action = write
	return c.stage(data)
}

var errOutsideRoot = errors.New("it is outside the root, where nothing is written; choose a wider --root")

// newFile returns the file for a path that was not loaded. It is always one
// that the next run will read, or that run would make its resources again: when
// a single file is rendered, it is that file.
func (t *tree) newFile(slashed string) (*file, error) {
	if !filepath.IsLocal(filepath.FromSlash(slashed)) {
		return nil, errOutsideRoot
	}
	name := filepath.Join(t.root, filepath.FromSlash(slashed))
	inner, err := filepath.Rel(t.start, name)
	switch {
	case t.single:
		name = t.start
	case err != nil || strings.Contains("/"+filepath.ToSlash(inner), "/."):
		name = filepath.Join(t.start, strings.TrimLeft(path.Base(slashed), "."))
	}
	if t.isIgnored(name, false) {
		return nil, errors.New("a new resource belongs here, but .krmignore would hide it from the next run; narrow that pattern")
	}
	existing := nearestExisting(name)
	real, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return nil, cannot("follow the link", err)
	}
	return &file{path: t.pathOf(name), real: filepath.Join(real, name[len(existing):])}, nil
}
