package discover

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/vault/address"
)

// Needs is what some packages need of their store.
type Needs struct {
	// Entries are those that the configs may read or mint.
	Entries []store.ID

	paths    []string
	configs  []Config
	storeIDs []string
	inVault  []string // the stores that the configs name
	folders  []string // the folder stores that the builds of -k use
}

// NeedsOf reads the configs under some paths, with every kustomization there, and
// those of the kustomizations in built, which may fetch remote bases.
func (f *StoreFinder) NeedsOf(ctx context.Context, paths, built []string, o kustomization.Options, log *report.Log) Needs {
	n := Needs{paths: slices.Concat(paths, built)}
	for _, folder := range built {
		configs := f.configs().inBuild(ctx, folder, o, log)
		n.add(ctx, folder, configs, log)
		for _, config := range configs {
			if config.store != "" && !system.IsMissing(config.store) && !slices.Contains(n.folders, config.store) {
				n.folders = append(n.folders, config.store)
			}
		}
	}
	for _, path := range paths {
		n.add(ctx, path, f.configs().inFilesAndBuilds(ctx, path, o, log), log)
	}
	return n
}

func (n *Needs) add(ctx context.Context, path string, configs []Config, log *report.Log) {
	if len(configs) == 0 && !log.Failed() {
		log.Errorf(report.Place{File: path}, "there is no config here, so every entry would seem unneeded; check the path")
	}
	n.configs = append(n.configs, configs...)
	for _, config := range configs {
		if id := config.Settings.StoreID; id != "" {
			n.storeIDs = append(n.storeIDs, id)
		}
		if address.IsStore(config.Settings.Store) {
			n.inVault = append(n.inVault, config.Settings.Store)
		}
		n.Entries = append(n.Entries, config.entries(ctx, log)...)
	}
}

func (c Config) entries(ctx context.Context, log *report.Log) (ids []store.ID) {
	files := generators.OpenFiles(c.Root, "")
	defer func() { _ = files.Close() }()
	for _, g := range c.Generators {
		own, err := generators.AllNeeds(ctx, generators.Generator{Generator: g, Dir: c.Dir}, files)
		if err != nil {
			log.Errorf(g.At, "%v", err)
		}
		ids = append(ids, own...)
	}
	return ids
}

// Check fails if the configs are for another store.
func (n Needs) Check(ed *store.Editor) error {
	if len(n.storeIDs) > 0 && !slices.Contains(n.storeIDs, ed.ID()) {
		return fmt.Errorf("the configs are for the store %s, and this store is another; name the right one with --store",
			strings.Join(sorted.Set(n.storeIDs), " or "))
	}
	if len(n.inVault) > 0 && !slices.Contains(n.inVault, ed.Place()) {
		return fmt.Errorf("the configs are for the store %s, and this is %s; name theirs with --store", n.inVault[0], ed.Place())
	}
	return nil
}

// Follow has the finder choose the store that a render of the packages would use.
func (f *StoreFinder) Follow(n Needs) error {
	f.preferStoreOf(n.paths)
	if f.mayInherit() {
		f.inherit(n.configs)
	}
	return f.preferStoreOfBuilds(n)
}

// preferStoreOf makes a single path the root if it has a store, as a render of it would.
func (f *StoreFinder) preferStoreOf(paths []string) {
	o := f.Options()
	if len(paths) > 1 || o.Root != f.Sys.Abs("") {
		return
	}
	o.Root = system.FolderOf(f.Sys.Abs(paths[0]))
	dir, _ := store.Locate(o)
	target, _ := findStoreFile(o, o.Root)
	configured, _ := f.configuredVault(o.Root)
	if _, err := os.Stat(dir); err == nil || target != nil || configured.Name != "" {
		f.Flags.Root = o.Root
	}
}

// preferStoreOfBuilds follows a base, or a config's annotation, that keeps its values elsewhere.
func (f *StoreFinder) preferStoreOfBuilds(n Needs) error {
	switch dir, chosenBy := store.Locate(f.Options()); {
	case chosenBy != "" || f.givenRoot() != "" || len(n.folders) == 0 || len(n.inVault) > 0 || slices.Contains(n.folders, dir):
	case len(n.folders) > 1:
		return fmt.Errorf("the builds use the stores %s; choose one with --store", strings.Join(n.folders, " and "))
	default:
		f.Flags.Store = n.folders[0]
		fmt.Fprintf(f.Notes, "Using the store in %s.\n", f.Flags.Store)
	}
	return nil
}
