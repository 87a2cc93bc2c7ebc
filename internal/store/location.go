package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"mintage.dev/mintage/internal/store/folder"
	"mintage.dev/mintage/internal/vault/address"
)

const imageDir = "/store"

// Locate returns the path of the folder store or the name of the store in Vault,
// and what chose it: a flag, a variable, the config, or "" at the default location.
func Locate(o Options) (dir, chosenBy string) {
	dir, chosenBy = named(o)
	if original := o.Sys.Copy.Original(dir); original != dir && !address.IsStore(dir) {
		if _, err := os.Stat(filepath.Join(dir, headerFile)); err != nil {
			return original, chosenBy // the commit doesn't have the store
		}
	}
	return dir, chosenBy
}

func named(o Options) (place, chosenBy string) {
	for _, choice := range []struct{ place, by string }{
		{o.Dir, "--store"},
		{o.Sys.Getenv("MINTAGE_STORE"), "MINTAGE_STORE"},
		{o.Configured.Name, byConfig},
		{o.Sys.Getenv("PATH_SECRETS"), "PATH_SECRETS"},
	} {
		if address.IsStore(choice.place) {
			return strings.TrimRight(choice.place, "/"), choice.by
		} else if choice.place != "" {
			return o.Sys.Abs(choice.place), choice.by
		}
	}
	if o.Sys.InImage() {
		return imageDir, "the image"
	}
	return filepath.Join(o.Sys.Abs(o.Root), ".mintage", "store"), ""
}

// IsAbsent reports whether the store is a folder that nobody named, that doesn't
// exist, and that is not to be created.
func (s *Store) IsAbsent() bool { return s.absent }

// At returns the folder store or the store in Vault that Locate finds.
func At(o Options) *Store {
	if place, _ := Locate(o); address.IsStore(place) {
		return newInVault(o, false)
	}
	return Folder(o)
}

// NewAt is like At, but the first commit creates the store wherever it is to be.
func NewAt(o Options) *Store {
	dir, _ := Locate(o)
	if address.IsStore(dir) {
		return newInVault(o, true)
	}
	return newStore(&inFolder{Folder: folder.Folder{Dir: dir, Create: true}, options: o}, o)
}

// Folder returns the store in a folder. Options.Create counts only at the
// default location.
func Folder(o Options) *Store {
	dir, chosenBy := Locate(o)
	s := newStore(&inFolder{
		Folder:   folder.Folder{Dir: dir, Create: o.Create && chosenBy == ""},
		chosenBy: chosenBy,
		options:  o,
	}, o)
	_, err := os.Stat(dir)
	s.absent = chosenBy == "" && !o.Create && errors.Is(err, fs.ErrNotExist)
	return s
}

type inFolder struct {
	folder.Folder
	chosenBy string
	options  Options
}

func (f *inFolder) String() string { return "the store " + f.Dir }

func (f *inFolder) Open(ctx context.Context, write bool) (Snapshot, error) {
	open := f.Snapshot
	if write {
		open = func() (*folder.View, error) {
			ctx, stop := f.options.Sys.WhileLocking(ctx)
			defer stop()
			view, err := f.Lock(ctx)
			if err != nil && ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			return view, err
		}
	}
	view, err := open()
	switch {
	case err != nil:
	case !f.Create && view.OnlyRemains():
		view.Close()
		return nil, f.missing()
	default:
		return folderFiles{View: view}, nil
	}
	info, statErr := os.Stat(f.Dir)
	switch {
	case errors.Is(statErr, fs.ErrNotExist) && !f.Create:
		return nil, f.missing()
	case statErr == nil && !info.IsDir():
		return nil, fmt.Errorf("%s is a file, not a folder; for a Store resource, say store: package in the config", f)
	case write:
		return nil, fmt.Errorf("%s can't be written: %w%s", f, err, f.accessHint(err))
	default:
		return nil, fmt.Errorf("%s can't be read: %w%s", f, err, f.accessHint(err))
	}
}

type folderFiles struct {
	*folder.View
	byName
}

func (f *inFolder) accessHint(err error) string {
	switch {
	case !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS):
		return ""
	case f.options.Sys.InImage():
		return "; mount it with rw=true and run with --as-current-user"
	default:
		return "; run as its owner, on a copy that is not read-only"
	}
}

func (f *inFolder) missing() error {
	if f.options.Sys.InImage() {
		return fmt.Errorf("there is no store at %s; mount one there (--mount type=bind,src=STORE,dst=%[1]s,rw=true with "+
			"--as-current-user), which \"%s\" creates; where nothing can be mounted, as under "+
			"kpt fn render, say store: package in the config", f.Dir, initCommand("STORE", f.options))
	}
	hint := ""
	if f.options.Create {
		hint = " (createStore works only at the default location)"
	}
	return fmt.Errorf("there is no store at %s (from %s); if this environment has one, get it and name it with --store or "+
		"MINTAGE_STORE; to start with new values, run \"%s\"%s",
		f.Dir, cmp.Or(f.chosenBy, "the default location"), initCommand(f.Dir, f.options), hint)
}
