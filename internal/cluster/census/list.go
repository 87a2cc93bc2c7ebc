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
	queries, err := queriesFor(ctx, client, scope)
	if err != nil {
		return nil, err
	}
	found := map[cluster.ID]*Generation{}
	gaps, err := client.Walk(ctx, queries, func(object *cluster.Object) {
		if g := newGeneration(object); g.labelled || g.needsVerifying() {
			found[g.ID] = g
		}
	})
	if err != nil {
		return nil, err
	}
	if len(gaps) == len(queries) {
		return nil, cluster.GapError(gaps)
	}
	foldUnsealed(found)
	generations := slices.SortedFunc(maps.Values(found), func(a, b *Generation) int { return a.Compare(b.ID) })
	if err := verifyHashes(ctx, client, generations); err != nil {
		return nil, err
	}
	generations = slices.DeleteFunc(generations, func(g *Generation) bool { return g.Hash == "" && (!g.labelled || !scope.IncludePlain) })
	markNewest(generations)
	c := Of(client, scope, generations)
	c.Gaps = gaps
	return c, nil
}

func queriesFor(ctx context.Context, client *cluster.Client, scope Scope) ([]cluster.Query, error) {
	query := cluster.Query{Kind: cluster.ConfigKind(cluster.ConfigMap), Namespace: scope.Namespace, Detail: cluster.Detail(scope.Certificates)}
	if !scope.IncludeKustomize {
		query.Labels = naming.LabelGenerated + "=true"
	}
	queries := []cluster.Query{query}
	if scope.SkipSecrets {
		return queries, nil
	}
	query.Kind = cluster.ConfigKind(cluster.Secret)
	queries = append(queries, query)

	query.Kind = cluster.SealedSecrets
	served, err := client.Serves(ctx, query.Kind)
	if served {
		queries = append(queries, query)
	}
	return queries, err
}

// foldUnsealed makes one generation of a SealedSecret and the Secret that it owns.
func foldUnsealed(found map[cluster.ID]*Generation) {
	for _, sealed := range found {
		secret := found[sealed.Provides()]
		if secret == nil || secret.controller != sealed.UID {
			continue
		}
		delete(found, secret.ID)
		sealed.Expiries, sealed.Users = secret.Expiries, append(sealed.Users, secret.Users...)
		if sealed.Exempt == "" && secret.Exempt == labelledKeep {
			sealed.Exempt = "its Secret is " + labelledKeep
		}
	}
}

// verifyHashes reads the objects whose names only look hashed, and gives a Hash
// to those whose suffix is the hash of their content.
func verifyHashes(ctx context.Context, client *cluster.Client, generations []*Generation) error {
	return cluster.Each(generations, func(g *Generation) error {
		if !g.needsVerifying() {
			return nil
		}
		object, err := client.GetConfig(ctx, g.ID, cluster.Whole)
		if err != nil {
			return fmt.Errorf("can't read %s to verify its hash: %w", g.From(""), err)
		}
		if object == nil {
			return nil
		}
		if _, ok := naming.Generation(refs.FromObject(object.Object)); ok {
			g.Plain, g.Hash, _ = naming.Split(g.Name)
		}
		return nil
	})
}
