// Package census finds the generated objects of a cluster and everything that
// names them. It is what status shows and what gc decides by.
package census

import (
	"context"
	"slices"
	"sync"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/mention"
	"mintage.dev/mintage/internal/cluster/revision"
)

// Scope says which objects are counted, and where their holders are sought.
type Scope struct {
	// Namespace holds the generations; empty means all of them.
	Namespace string
	// NamespaceOnly seeks holders in Namespace alone, not in the whole cluster.
	NamespaceOnly bool
	// IncludeKustomize adds any object whose suffix is its content hash.
	IncludeKustomize bool
	// SkipSecrets counts no Secret or SealedSecret. They are still searched as holders.
	SkipSecrets bool
	// IncludePlain adds generated objects with plain names. Such a name may be any
	// ordinary word, so only the reference table finds their holders.
	IncludePlain bool
	// Certificates reads the data of the generations, to tell when their certificates end.
	Certificates bool
}

// Searched returns the namespace in which holders are sought, or "" for all.
func (s Scope) Searched() string {
	if s.NamespaceOnly {
		return s.Namespace
	}
	return ""
}

// Census is a set of generations, and what is known so far of their holders.
type Census struct {
	// Generations are in order of namespace, kind and name.
	Generations []*Generation
	// Gaps are the kinds that could not be listed. Any of them may hide a holder.
	Gaps []cluster.Gap
	// Observe, if set, sees each object that is searched.
	Observe func(*cluster.Object)

	client    *cluster.Client
	scope     Scope
	byName    map[string][]*Generation
	hasPlain  bool
	revisions revision.Tracker
}

// Of starts a census of known generations, and forgets their holders.
func Of(client *cluster.Client, scope Scope, generations []*Generation) *Census {
	c := &Census{Generations: generations, client: client, scope: scope, byName: map[string][]*Generation{}}
	for _, g := range generations {
		g.Holders = nil
		c.byName[g.Name] = append(c.byName[g.Name], g)
		c.hasPlain = c.hasPlain || g.Hash == ""
	}
	return c
}

// Search looks for holders among all kinds. It reads Secrets last, and only if
// some generation is still unused, by the caller's judgement, without them.
func (c *Census) Search(ctx context.Context, unused func(*Generation) bool) error {
	kinds, gaps, err := c.client.Kinds(ctx)
	if err != nil {
		return err
	}
	c.Gaps = append(c.Gaps, gaps...)
	secrets := cluster.ConfigKind(cluster.Secret)
	kinds = slices.DeleteFunc(kinds, func(kind cluster.Kind) bool {
		return kind == secrets || c.scope.NamespaceOnly && !kind.Namespaced
	})
	if err := c.search(ctx, kinds...); err != nil || !slices.ContainsFunc(c.Generations, unused) {
		return err
	}
	return c.search(ctx, secrets)
}

func (c *Census) search(ctx context.Context, kinds ...cluster.Kind) error {
	queries := make([]cluster.Query, len(kinds))
	for i, kind := range kinds {
		queries[i] = cluster.Query{Kind: kind, Namespace: c.scope.Searched(), Detail: cluster.Whole}
	}
	var holders []*Holder
	gaps, err := c.client.Walk(ctx, queries, func(object *cluster.Object) {
		c.revisions.Observe(object)
		if c.Observe != nil {
			c.Observe(object)
		}
		named := c.NamedBy(object)
		if len(named) == 0 {
			return
		}
		holder := NewHolder(object)
		holders = append(holders, holder)
		for g := range named {
			g.Holders = append(g.Holders, holder)
		}
	})
	c.Gaps = append(c.Gaps, gaps...)
	revisions := c.revisions.Revisions()
	for _, holder := range holders {
		holder.Revision = revisions[holder.uid]
	}
	return err
}

// NamedBy returns the generations that an object names, other than itself.
func (c *Census) NamedBy(object *cluster.Object) map[*Generation]bool {
	id := object.ID()
	named := map[*Generation]bool{}
	// The search for words finds every hashed name. The slower reference table is
	// needed only for plain names, and for references into other namespaces.
	askTable := c.hasPlain
	deploysTo := sync.OnceValue(func() map[string]bool { return mention.Namespaces(object) })
	mention.In(object, func(m mention.Mention) {
		for _, g := range c.byName[m.Name] {
			switch {
			case g.is(id) || g.Hash == "":
			case id.Namespace == "" || g.Namespace == id.Namespace || g.Namespace == m.Namespace:
				named[g] = true
			case object.IsHelmRecord() && deploysTo()[g.Namespace]:
				named[g] = true
			default:
				askTable = true
			}
		}
	})
	if !askTable {
		return named
	}
	for _, ref := range object.References().Refs {
		target, known := cluster.Target(ref, id.Namespace)
		for _, g := range c.byName[ref.Name] {
			if !g.is(id) && g.Provides().Kind == ref.Kind && (!known || g.Provides() == target) {
				named[g] = true
			}
		}
	}
	return named
}
