package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/vault"
	"mintage.dev/mintage/internal/vault/address"
)

// configuredVault returns the store in Vault that the configs directly in a folder name.
func (f *storeFinder) configuredVault(dir string) (found store.Configured, err error) {
	files, _ := os.ReadDir(dir) // the store itself explains a folder that can't be read
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		if !manifest.IsManifestName(file.Name()) {
			continue
		}
		if content, _ := os.ReadFile(path); !strings.Contains(strings.ReplaceAll(string(content), "\x00", ""), address.Scheme) {
			continue
		}
		var log report.Log
		for _, config := range f.configs().configsUnder(path, &log) {
			if name := config.Settings.Store; address.IsStore(name) && found.Name == "" {
				found = store.ConfiguredIn(f.app.sys, dir, dir, name)
			} else if address.IsStore(name) && name != found.Name {
				return found, fmt.Errorf("the configs in %s name two stores, %s and %s; choose one with --store", dir, found.Name, name)
			}
		}
		if log.Failed() {
			return found, fmt.Errorf("%w; fix that, or name the store with --store", log.Err())
		}
	}
	return found, nil
}

// inheritFromRoot looks beyond the root's own files, as a render of it does. That
// may take a build, which is spared to those who have no Vault.
func (f *storeFinder) inheritFromRoot(ctx context.Context) {
	if vault.IsNamed(f.app.sys) && f.mayInherit() {
		f.inherit(f.configs().placedUnderRoot(ctx, &report.Log{}))
	}
}

func (f *storeFinder) mayInherit() bool {
	o := f.options()
	if _, chosenBy := store.Locate(o); chosenBy == "--store" || chosenBy == "MINTAGE_STORE" {
		return false
	}
	own, err := f.configuredVault(o.Root)
	return own.Name == "" && err == nil
}

// inherit takes the store in Vault that all the configs with stored values name.
func (f *storeFinder) inherit(configs []placedConfig) {
	configs = slices.DeleteFunc(slices.Clone(configs), func(c placedConfig) bool { return !c.usesStore() })
	i := slices.IndexFunc(configs, func(c placedConfig) bool { return address.IsStore(c.Settings.Store) })
	if i < 0 {
		return
	}
	first, name := configs[i], configs[i].Settings.Store
	if slices.ContainsFunc(configs, func(c placedConfig) bool { return c.Settings.Store != name }) {
		fmt.Fprintf(f.app.stderr, "warning: only some configs here name the store %s, so it is not used; if you mean that one, give it with --store\n", name)
		return
	}
	dir := first.dir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(first.root, dir)
	}
	f.inherited = store.ConfiguredIn(f.app.sys, first.root, dir, name)
	fmt.Fprintf(f.app.stderr, "Using the store in %s.\n", name)
}

func (c placedConfig) usesStore() bool {
	return c.Settings.Seal != nil || slices.ContainsFunc(c.Generators, func(g *spec.Generator) bool {
		_, uses := g.FirstStoreUse()
		return uses
	})
}

// privacy lets the configs under the root tell a store in Vault which values to withhold.
func (f configFinder) privacy(ctx context.Context) func(store.ID, string, bool) bool {
	return generators.Privacy(func() (all []*spec.Generator) {
		for _, config := range f.configsOfRoot(ctx).all {
			all = append(all, config.Generators...)
		}
		return all
	})
}

// vaultRequests lists the paths of Vault that a config names.
func vaultRequests(config *spec.Config, dir string) (requests []allow.Request) {
	if name := config.Settings.Store; address.IsStore(name) {
		requests = append(requests, allow.Request{Need: store.Need(name), At: config.At.Child("store"), Dir: dir})
	}
	for _, g := range config.Generators {
		for _, v := range g.Vault {
			requests = append(requests, allow.Request{Need: generators.VaultNeed(v), At: v.At, Dir: dir})
		}
	}
	return requests
}
