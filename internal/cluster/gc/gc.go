// Package gc collects the generations that nothing names any more.
//
// A pass goes: take a census → decide → mark → delete, look again and restore →
// remove provenance.
package gc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/client-go/rest"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/census"
	"mintage.dev/mintage/internal/system"
)

type pass struct {
	Options
	client *cluster.Client
	scope  census.Scope
	now    time.Time
	items  []*item
	// provenance is what the latest search saw of annotations that may have to go.
	provenance *provenance
}

// item is a generation and the action for it, which each stage may revise.
type item struct {
	*census.Generation
	action Action
	reason string
	// backup is the whole object, from its deletion until the second look is over.
	backup *cluster.Object
}

// Run makes one pass. Beside an error it may return a result, which says what
// was done all the same. If ctx ends, it deletes no more, but still looks again
// for users of what it has deleted.
func Run(ctx context.Context, config *rest.Config, sys system.System, o Options) (*Result, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	client, err := cluster.Connect(config, sys.Progress)
	if err != nil {
		return nil, err
	}
	p := &pass{
		Options: o, client: client,
		scope: census.Scope{
			Namespace: o.Namespace, NamespaceOnly: o.NamespaceOnly,
			IncludeKustomize: o.IncludeKustomize, SkipSecrets: o.SkipSecrets,
		},
	}
	gaps, err := p.plan(ctx, sys.Now)
	if err != nil {
		return nil, err
	}

	result := &Result{Written: o.Write, Changes: []Change{}, Unlisted: cluster.GapKinds(gaps)}
	if len(gaps) > 0 {
		advice := "get access, skip a kind with --ignore-kind, or look at one namespace with --namespace-only"
		if o.NamespaceOnly {
			advice = "get access, or skip a kind with --ignore-kind"
		}
		err = fmt.Errorf("%w, so nothing is deleted; %s", cluster.GapError(gaps), advice)
	}
	if o.Write {
		err = errors.Join(err, p.mark(ctx), p.sweep(ctx))
		if len(gaps) == 0 && ctx.Err() == nil {
			result.Warnings = p.removeProvenance(ctx)
		}
	}
	for _, it := range p.items {
		result.Changes = append(result.Changes, Change{ID: it.ID, Action: it.action, Reason: it.reason})
	}
	return result, cmp.Or(err, ctx.Err())
}

// plan decides the action for each generation, and returns the gaps that forbid deleting.
func (p *pass) plan(ctx context.Context, now func() time.Time) ([]cluster.Gap, error) {
	c, err := census.Take(ctx, p.client, p.scope)
	if err != nil {
		return nil, err
	}
	for _, g := range c.Generations {
		p.items = append(p.items, &item{Generation: g})
	}
	gaps, err := p.search(ctx, c, func(g *census.Generation) bool {
		return g.Exempt == "" && !p.spared(g) && len(p.users(g)) == 0
	})
	if err != nil {
		return nil, err
	}
	p.now = now()
	for _, it := range p.items {
		it.action, it.reason = p.decide(it.Generation, p.now, len(gaps) > 0)
	}
	return gaps, nil
}

// search finds the holders of a census, and returns the gaps that --ignore-kind doesn't cover.
func (p *pass) search(ctx context.Context, c *census.Census, unused func(*census.Generation) bool) ([]cluster.Gap, error) {
	if p.Write {
		p.provenance = newProvenance(p.items)
		c.Observe = p.provenance.observe
	}
	err := c.Search(ctx, unused)
	return slices.DeleteFunc(c.Gaps, func(gap cluster.Gap) bool {
		return slices.ContainsFunc(p.IgnoreKinds, gap.Matches)
	}), err
}

// with returns the items that have one of some actions.
func (p *pass) with(actions ...Action) []*item {
	return slices.DeleteFunc(slices.Clone(p.items), func(it *item) bool { return !slices.Contains(actions, it.action) })
}
