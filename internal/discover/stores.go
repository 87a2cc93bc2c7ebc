package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/vault"
	"mintage.dev/mintage/internal/vault/address"
)

// StoreFinder finds the store that a command's flags lead to.
type StoreFinder struct {
	Sys system.System
	// Notes is told of a store that the user may not expect.
	Notes io.Writer
	// Flags holds --store, --root, --identity and --var.
	Flags job.Job

	// inherited is the store in Vault that the configs of a base or a subfolder name.
	inherited store.Configured
	// read are the configs of the root that were last asked for.
	read *RootConfigs
}

// Options returns those that the flags give.
func (f *StoreFinder) Options() store.Options {
	return store.Options{
		Sys: f.Sys, Dir: f.Flags.Store, Root: f.Sys.Abs(f.givenRoot()), IdentityFile: f.Flags.Identity,
		Companions: generators.Companions, InUsersFolder: true,
	}
}

func (f *StoreFinder) givenRoot() string { return cmp.Or(f.Flags.Root, f.Sys.Getenv("MINTAGE_ROOT")) }

func (f *StoreFinder) configs() ConfigFinder {
	return ConfigFinder{Sys: f.Sys, Root: f.givenRoot(), Vars: f.Flags.Vars}
}

// RootConfigs returns the configs that a render of the root would run. It reads them once.
func (f *StoreFinder) RootConfigs(ctx context.Context) *RootConfigs {
	if f.read == nil || f.read.Root != f.Options().Root {
		f.read = f.configs().ofRoot(ctx)
	}
	return f.read
}

// LookAround prepares for a command that needs an existing store, which the root's
// bases may name, or the folders above it may hold.
func (f *StoreFinder) LookAround(ctx context.Context) {
	if vault.IsNamed(f.Sys) && f.mayInherit() { // those who have no Vault are spared the build
		f.inherit(f.RootConfigs(ctx).all)
	}
	f.searchUpward()
}

// searchUpward makes the root the nearest folder that has a store, unless the user
// has named a store or a root.
func (f *StoreFinder) searchUpward() {
	o := f.Options()
	if _, chosenBy := store.Locate(o); chosenBy != "" || f.givenRoot() != "" || f.inherited.Name != "" {
		return
	}
	for start := o.Root; ; o.Root = filepath.Dir(o.Root) {
		found, _ := store.Locate(o)
		target, err := findStoreFile(o, o.Root)
		if target != nil {
			found = target.PackageDir
		}
		configured, configErr := f.configuredVault(o.Root)
		found, err = cmp.Or(configured.Name, found), cmp.Or(configErr, err)
		switch {
		case target != nil || err != nil || configured.Name != "" || !store.Folder(o).IsAbsent():
			if f.Flags.Root = o.Root; o.Root != start {
				fmt.Fprintf(f.Notes, "Using the store in %s.\n", found)
			}
			return
		case o.Root == filepath.Dir(o.Root):
			return
		}
	}
}

// Find returns the Store resource that the options lead to, or else the folder.
func (f *StoreFinder) Find(o store.Options) (*Target, error) {
	if !outranksConfigs(o) {
		var err error
		if o.Configured, err = f.configuredVault(o.Root); err != nil {
			return nil, err
		} else if o.Configured.Name == "" {
			o.Configured = f.inherited
		}
	}
	path, chosenBy := store.Locate(o)
	if address.IsStore(path) {
		return &Target{Options: o}, nil
	}
	if chosenBy == "" {
		path = o.Root
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		target, err := loadStoreFile(o, path)
		if target == nil && err == nil {
			err = fmt.Errorf("%s holds no resource of kind Store; name a store's folder, or the file that "+
				"\"mintage store init --package\" wrote", path)
		}
		return target, err
	}
	target, err := findStoreFile(o, path)
	if target == nil && err == nil {
		target = &Target{Options: o}
	}
	return target, err
}

// ConfiguredRecipients returns what the configs beside a Store ask for.
func (f *StoreFinder) ConfiguredRecipients(target *Target) []string {
	if target.resource == nil {
		return nil
	}
	var unheard report.Log // a broken config is for a render to report
	for _, config := range f.configs().inFiles(target.PackageDir, &unheard) {
		if config.Settings.Store == spec.StorePackage && len(config.Settings.Recipients) > 0 && filepath.Dir(config.At.File) == "." {
			return config.Settings.Recipients
		}
	}
	return nil
}

// ToCreate is Find for a store that need not exist yet.
func (f *StoreFinder) ToCreate(o store.Options) (*Target, error) {
	target, err := f.Find(o)
	if err != nil || target.resource != nil {
		return target, err
	}
	// The store's .gitignore would hide the package from Git.
	dir, _ := store.Locate(o)
	for _, name := range []string{"Kptfile", "kustomization.yaml", "kustomization.yml"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return nil, fmt.Errorf("%s is a package, and a store needs a folder of its own; "+
				"use --root for the package's default store, or --package for a Store resource", dir)
		}
	}
	target.create = true
	return target, nil
}

// ToCreateInPackage returns the Store of the package at o.Dir or the root, or else a new one.
func (f *StoreFinder) ToCreateInPackage(o store.Options) (*Target, error) {
	return newStoreIn(o, f.Sys.Abs(cmp.Or(o.Dir, o.Root)), newStoreFile)
}

// ToCopyInto is ToCreate, but takes a manifest that doesn't exist for a new Store resource.
func (f *StoreFinder) ToCopyInto(place string, recipients []string) (*Target, error) {
	o := f.Options()
	o.Dir, o.GivenRecipients = place, recipients
	path := f.Sys.Abs(place)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || address.IsStore(place) || !manifest.HasExtension(path) {
		return f.ToCreate(o)
	}
	if other, err := findStoreFile(o, filepath.Dir(path)); other != nil {
		return nil, fmt.Errorf("%s already has a Store, and a package has only one; name that one's file", filepath.Dir(path))
	} else if err != nil {
		return nil, err
	}
	return newStoreIn(o, filepath.Dir(path), filepath.Base(path))
}
