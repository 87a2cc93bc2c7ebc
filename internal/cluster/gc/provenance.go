package gc

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/mention"
	"mintage.dev/mintage/internal/naming"
)

// target is a generated object as provenance records it: without a namespace.
type target struct{ kind, name string }

// carrier is an object with provenance annotations whose targets may be gone.
type carrier struct {
	cluster.ID
	kind            cluster.Kind
	resourceVersion string
	// targets are by annotation key.
	targets map[string]target
	// named holds the names of those that it also has a reference to.
	named map[string]bool
}

// provenance gathers carriers during a search.
type provenance struct {
	staying  map[cluster.ID]bool
	carriers []*carrier
}

func newProvenance(items []*item) *provenance {
	staying := map[cluster.ID]bool{}
	for _, it := range items {
		staying[it.Provides()] = staying[it.Provides()] || it.action != Delete
	}
	return &provenance{staying: staying}
}

func (p *provenance) observe(object *cluster.Object) {
	targets := map[string]target{}
	for key, value := range object.GetAnnotations() {
		kind, name, ok := naming.ParseUses(naming.Mark{Key: key, Value: value})
		if ok && !p.staying[cluster.ID{Kind: kind, Namespace: object.GetNamespace(), Name: name}] {
			targets[key] = target{kind, name}
		}
	}
	if len(targets) > 0 {
		p.carriers = append(p.carriers, &carrier{
			ID: object.ID(), kind: object.Kind, resourceVersion: object.GetResourceVersion(),
			targets: targets, named: namedAmong(targets, object),
		})
	}
}

func namedAmong(targets map[string]target, object *cluster.Object) map[string]bool {
	named := map[string]bool{}
	mention.In(object, func(m mention.Mention) {
		for _, t := range targets {
			// kustomize may have added a prefix or suffix to the name, but not to the annotation.
			if strings.Contains(m.Name, t.name) {
				named[t.name] = true
			}
		}
	})
	return named
}

// removeProvenance takes the annotations of deleted objects off their former
// users, and returns what went wrong. It also finishes the job of a pass that was
// cut short, so it goes by what exists and not only by what this pass deleted.
func (p *pass) removeProvenance(ctx context.Context) (warnings []string) {
	carriers := p.provenance.carriers
	if len(carriers) == 0 {
		return nil
	}
	left, err := p.takeStock(ctx)
	if err != nil {
		return []string{"provenance annotations stay: " + err.Error()}
	}
	for _, c := range carriers {
		maps.DeleteFunc(c.targets, func(_ string, t target) bool { return !left.outlived(c, t) })
	}
	// A Deployment copies its annotations to its ReplicaSet, so it goes first; and
	// a rollback copies them back, so the ReplicaSets can't be left out.
	for tier := range cluster.Tiers {
		batch := slices.DeleteFunc(slices.Clone(carriers), func(c *carrier) bool { return c.kind.Tier() != tier })
		if err := cluster.Each(batch, func(c *carrier) error { return p.clean(ctx, c) }); err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	return warnings
}

func (p *pass) clean(ctx context.Context, c *carrier) error {
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if len(c.targets) == 0 {
			return nil
		}
		patch := cluster.MetadataPatch{ResourceVersion: c.resourceVersion, Annotations: map[string]*string{}}
		for key := range c.targets {
			patch.Annotations[key] = nil
		}
		conflict := p.client.Patch(ctx, c.kind, c.ID, patch)
		if !apierrors.IsConflict(conflict) {
			return conflict
		}
		// It may have gone back to one of those generations.
		object, err := p.client.Get(ctx, c.kind, c.ID, cluster.Whole)
		if err != nil {
			return err
		}
		named := namedAmong(c.targets, object)
		maps.DeleteFunc(c.targets, func(_ string, t target) bool { return named[t.name] && !c.named[t.name] })
		c.resourceVersion = object.GetResourceVersion()
		return conflict
	})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("can't remove provenance from %s: %w", c.From(""), err)
	}
	return nil
}
