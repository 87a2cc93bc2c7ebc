package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/vault/address"
)

// configuredVault returns the store in Vault that the configs directly in a folder name.
func (f *storeFinder) configuredVault(dir string) (found store.Configured, err error) {
	files, _ := os.ReadDir(dir) // the store itself explains a folder that can't be read
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		if !isManifestName(path) && file.Name() != "Kptfile" {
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
			return found, fmt.Errorf("%w; mend it, or name the store with --store", log.Err())
		}
	}
	return found, nil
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
