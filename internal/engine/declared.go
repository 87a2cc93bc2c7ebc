package engine

import (
	"context"
	"slices"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// Declared is a generator of a run for an audit.
type Declared struct {
	*input.Generator
	// Store is its store, unopened, and Root the folder that its config's file is named from.
	Store *store.Store
	Root  string
	// Reads has the values that each of its entries is made from.
	Reads map[spec.Source][]store.ID
	// Mark is an annotation that its objects have, whatever they are renamed to.
	Mark string
}

// declare describes a run's generators, and marks their objects.
func declare(ctx context.Context, in *input.Input, s *store.Store, named []*lineage.Named, log *report.Log) (all []Declared) {
	marks := map[*input.Generator]string{}
	for _, g := range in.Generators {
		identity := s.Name() + "\n" + report.Resource{Kind: g.Kind, Namespace: g.Namespace, Name: g.Name}.String()
		marks[g] = "internal.config.kubernetes.io/mintage-made-by-" + naming.Suffix([]byte(identity))
		reads := map[spec.Source][]store.ID{}
		for _, source := range g.All() {
			var err error
			if reads[source], err = generators.Reads(ctx, g.Located(), source, in.Files); err != nil {
				log.Errorf(source.Footprint().At, "%v", err)
			}
		}
		all = append(all, Declared{g, s, in.Root, reads, marks[g]})
	}
	for _, n := range input.Filter(named, (*lineage.Named).InOutput) {
		for _, m := range makersOf(n) {
			n.Item.SetAnnotation(marks[m.Generator], "true")
		}
	}
	return all
}

// rotate carries out the rotations that are about a run's own values.
func rotate(rotations []job.Rotation, all []*input.Generator, s *store.Store, tx *store.Tx, log *report.Log) {
	if len(rotations) == 0 {
		return
	}
	owners := map[store.ID][]*input.Generator{}
	for _, g := range all {
		for _, source := range g.All() {
			for _, key := range slices.Concat(source.Footprint().Stores, source.Footprint().Rotates) {
				id := generators.IDOf(g.Generator, key).Normal()
				owners[id] = append(owners[id], g)
			}
		}
	}
	for _, r := range rotations {
		if r.Store != s.Name() {
			continue
		}
		for _, g := range owners[r.Normal()] {
			if r.Token != "" {
				g.SetToken(r.Key, r.Token)
			} else if err := tx.Retire(r.ID, r.Serial); err != nil && !store.Handled(err) {
				log.Errorf(g.At, "%v", err)
			}
		}
	}
}
