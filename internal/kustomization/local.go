package kustomization

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
)

// IsInline reports whether an entry of a kustomization is a document, and no path.
func IsInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(entry, "{")
}

// checkLocal fails if building a kustomization could make kustomize fetch something.
func (d *detouredDisk) checkLocal(folder string, k types.Kustomization) error {
	k.FixKustomization() // moves the deprecated fields into the present ones
	// kustomize fetches an address even if a folder of that name exists.
	address := regexp.MustCompile(`(?i)://|^git::|^[\w.-]+@|^github\.com[/:]`)
	isRemote := func(entry string) bool {
		return !IsInline(entry) && (address.MatchString(entry) || !d.Exists(filepath.Join(folder, entry)) && !filepath.IsAbs(entry))
	}
	bases := slices.Concat(k.Resources, k.Components, k.Generators, k.Transformers, k.Validators)
	files := slices.Concat(k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // kustomize still reads it
		files = append(files, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // likewise
		files = append(files, string(patch))
	}
	for _, replacement := range k.Replacements {
		files = append(files, replacement.Path)
	}
	for _, g := range k.ConfigMapGenerator {
		files = slices.Concat(files, g.FileSources, g.EnvSources)
	}
	for _, g := range k.SecretGenerator {
		files = slices.Concat(files, g.FileSources, g.EnvSources)
	}
	files = slices.DeleteFunc(files, func(file string) bool { return !strings.Contains(file, "://") })
	if slices.ContainsFunc(slices.Concat(bases, files), isRemote) {
		return fmt.Errorf("the kustomization in %s lists something that is missing or remote; only -k fetches what is remote, and migrate with --fetch", folder)
	}
	return nil
}
