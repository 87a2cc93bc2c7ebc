package discover

import (
	"context"
	"slices"
	"strings"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// RootConfigs are the configs that a render of the root would run: those in its files,
// and if it is a kustomization, those that it takes from elsewhere.
type RootConfigs struct {
	Root   string
	all    []Config
	tokens map[store.ID][]string
	// Incomplete says that a config, or the variables of a rotate token, can't be read.
	Incomplete bool
	// isBroken says that a config can't be read.
	isBroken bool
}

func (f ConfigFinder) ofRoot(ctx context.Context) *RootConfigs {
	var log report.Log // a broken config is for a render to report
	root := f.Sys.Abs(f.Root)
	found := &RootConfigs{Root: root, all: f.inFiles(root, &log), tokens: map[store.ID][]string{}}
	if kustomization.Is(root) {
		found.all = append(found.all, f.inBuild(ctx, root, kustomization.Options{LocalOnly: true}, &log)...)
	}
	found.Incomplete, found.isBroken = log.Failed(), log.Failed()
	for _, g := range found.Generators() {
		found.noteTokens(g)
	}
	return found
}

// Specs returns the configs without their places.
func (r *RootConfigs) Specs() (specs []*spec.Config) {
	for _, config := range r.all {
		specs = append(specs, config.Config)
	}
	return specs
}

// Generators returns those of all the configs.
func (r *RootConfigs) Generators() (all []*spec.Generator) {
	for _, config := range r.all {
		all = append(all, config.Generators...)
	}
	return all
}

// Tokens returns the different rotate tokens that the configs have for an entry.
func (r *RootConfigs) Tokens(id store.ID) []string { return r.tokens[id.Normal()] }

func (r *RootConfigs) noteTokens(g *spec.Generator) {
	for _, rotation := range g.Rotate {
		if strings.Contains(rotation.Token, "{{") {
			r.Incomplete = true
			continue
		}
		for _, key := range keysRotatedBy(g, rotation.Key) {
			if id := generators.IDOf(g, key).Normal(); !slices.Contains(r.tokens[id], rotation.Token) {
				r.tokens[id] = append(r.tokens[id], rotation.Token)
			}
		}
	}
}

// keysRotatedBy returns the entries of the store that a rotate token for a key selects.
func keysRotatedBy(g *spec.Generator, key string) []string {
	for _, source := range g.All() {
		if f := source.Footprint(); slices.Contains(f.Rotates, key) {
			return f.Stores
		}
	}
	return nil
}
