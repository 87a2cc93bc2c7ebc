package census

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/refs"
)

// Take lists the generations in a scope. It doesn't look for their holders yet.
func Take(ctx context.Context, client *cluster.Client, scope Scope) (*Census, error) {
	var queries []cluster.Query
	for _, kind := range cluster.ConfigKinds() {
		if scope.SkipSecrets && kind.Name == cluster.Secret {
			continue
		}
		query := cluster.Query{Kind: kind, Namespace: scope.Namespace, Detail: cluster.MetadataOnly}
		if !scope.IncludeKustomize {
			query.Labels = naming.LabelGenerated + "=true"
		}
		queries = append(queries, query)
	}
	found, unsure := map[cluster.ID]*Generation{}, map[cluster.ID]*Generation{}
	gaps, err := client.Walk(ctx, queries, func(object *cluster.Object) {
		g := newGeneration(object)
		if object.Label(naming.LabelGenerated) == "true" {
			found[g.ID] = g
			if g.cutHash(object.Annotation(naming.AnnotationHash)) {
				return
			}
		}
		if _, _, ok := naming.Split(g.Name); ok {
			unsure[g.ID] = g
		}
	})
	if err != nil {
		return nil, err
	}
	if len(gaps) == len(queries) {
		return nil, cluster.GapError(gaps)
	}
	if err := verifyHashes(ctx, client, slices.Collect(maps.Values(unsure))); err != nil {
		return nil, err
	}
	for id, g := range unsure {
		if g.Hash != "" {
			found[id] = g
		}
	}
	maps.DeleteFunc(found, func(_ cluster.ID, g *Generation) bool { return g.Hash == "" && !scope.IncludePlain })

	generations := slices.SortedFunc(maps.Values(found), func(a, b *Generation) int { return a.Compare(b.ID) })
	markNewest(generations)
	c := Of(client, scope, generations)
	c.Gaps = gaps
	return c, nil
}

// verifyHashes reads the objects whose names only look hashed, and gives a Hash
// to those whose suffix is the hash of their content.
func verifyHashes(ctx context.Context, client *cluster.Client, generations []*Generation) error {
	return cluster.Each(generations, func(g *Generation) error {
		object, err := client.GetConfig(ctx, g.ID, cluster.Whole)
		if err != nil {
			return fmt.Errorf("can't read %s to verify its hash: %w", g.From(""), err)
		}
		if object == nil {
			return nil
		}
		if plain, ok := naming.Generation(refs.FromObject(object.Object)); ok {
			g.cutHash(g.Name[len(plain)+1:])
		}
		return nil
	})
}
