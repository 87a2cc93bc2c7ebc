package migrate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/atomicfile"
	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/outdir"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store"
)

// Action is what happens to a file.
type Action string

// The actions, in the order in which they are carried out. If a migration is
// interrupted, each kustomization still builds, in its old way or its new one.
const (
	Create Action = "create"
	Edit   Action = "edit"
	Remove Action = "remove"
)

// File is a change to a file.
type File struct {
	Path   string
	Action Action

	content, original []byte
	mode              fs.FileMode
	// err says why there is no content.
	err error
}

func (m *Migration) remove(path string) {
	if !slices.ContainsFunc(m.Files, func(f File) bool { return f.Path == path }) {
		original, err := os.ReadFile(path)
		m.Files = append(m.Files, File{Path: path, Action: Remove, original: original, err: err})
	}
}

// stage puts the stores into a batch, and returns the folders of sealed output.
func (m *Migration) stage(ctx context.Context, batch *store.Batch) (sealed []*outdir.Update, err error) {
	for _, f := range m.Files {
		if f.err != nil {
			return nil, fmt.Errorf("cannot %s %s: %w", f.Action, f.Path, f.err)
		}
	}
	for _, s := range m.Stores {
		if err := s.create(ctx, m.flags, batch); err != nil {
			return nil, err
		}
	}
	group := engine.Group{Stores: batch}
	for _, s := range m.Seals {
		var log report.Log
		j := m.flags
		j.Host, j.Store, j.Folder, j.Items = host.PrintFiles, s.Store, filepath.Dir(s.Config), []*yaml.RNode{yaml.NewRNode(node.Copy(s.config))}
		plan := group.Render(ctx, j, &log)
		if plan == nil {
			return nil, fmt.Errorf("%s: %w", s.Config, log.Err())
		}
		update, err := outdir.Prepare(s.Output, plan.Items)
		if err != nil {
			return nil, err
		}
		sealed = append(sealed, update)
	}
	return sealed, nil
}

// Write carries a migration out, unless a file has changed since it was planned.
func (m *Migration) Write(ctx context.Context) error {
	batch := new(store.Batch)
	defer batch.Close()
	sealed, err := m.stage(ctx, batch)
	if err != nil {
		return fmt.Errorf("%w; nothing was written", err)
	}
	for _, f := range m.Files {
		if now, err := os.ReadFile(f.Path); !bytes.Equal(now, f.original) || f.Action == Create && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s has changed meanwhile, and nothing was written; run again", f.Path)
		}
	}
	if err := m.write(ctx, batch, sealed); err != nil {
		return fmt.Errorf("%w; the move is half done, so undo it with Git before you run again", err)
	}
	return nil
}

func (m *Migration) write(ctx context.Context, batch *store.Batch, sealed []*outdir.Update) error {
	if err := batch.Commit(ctx); err != nil {
		return err
	}
	for _, update := range sealed {
		if err := update.Apply(); err != nil {
			return err
		}
	}
	for _, action := range []Action{Create, Edit, Remove} {
		for _, f := range m.Files {
			var err error
			switch {
			case f.Action != action:
			case action == Remove:
				err = os.Remove(f.Path)
			default:
				err = atomicfile.Write(f.Path, f.content, f.mode)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
