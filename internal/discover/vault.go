package discover

import (
	"fmt"
	"slices"

	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/vault/address"
)

// configuredVault returns the store in Vault that the configs directly in a folder name.
func (f *StoreFinder) configuredVault(dir string) (found store.Configured, err error) {
	for _, path := range filesMentioning(dir, address.Scheme) {
		var log report.Log
		for _, config := range f.configs().inFiles(path, &log) {
			if name := config.Settings.Store; address.IsStore(name) && found.Name == "" {
				found = store.ConfiguredIn(f.Sys, dir, dir, name)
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

// outranksConfigs reports whether the user has named a store in a way that wins over a config's.
func outranksConfigs(o store.Options) bool {
	_, chosenBy := store.Locate(o)
	return chosenBy == "--store" || chosenBy == "MINTAGE_STORE"
}

// mayInherit reports whether neither the user nor the root's own files name the store.
func (f *StoreFinder) mayInherit() bool {
	o := f.Options()
	if outranksConfigs(o) {
		return false
	}
	own, err := f.configuredVault(o.Root)
	return own.Name == "" && err == nil
}

// inherit takes the store in Vault that all the configs with stored values name.
func (f *StoreFinder) inherit(configs []Config) {
	configs = slices.DeleteFunc(slices.Clone(configs), func(c Config) bool { return !c.usesStore() })
	i := slices.IndexFunc(configs, func(c Config) bool { return address.IsStore(c.Settings.Store) })
	if i < 0 {
		return
	}
	first, name := configs[i], configs[i].Settings.Store
	if slices.ContainsFunc(configs, func(c Config) bool { return c.Settings.Store != name }) {
		fmt.Fprintf(f.Notes, "warning: only some configs here name the store %s, so it is not used; if you mean that one, give it with --store\n", name)
		return
	}
	f.inherited = store.ConfiguredIn(f.Sys, first.Root, first.Dir, name)
	fmt.Fprintf(f.Notes, "Using the store in %s.\n", name)
}
