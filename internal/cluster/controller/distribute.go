package controller

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/parallel"
)

// copiesInFlight is how many copies of one source are written at once.
const copiesInFlight = 16

// A distributor keeps each source copied into the namespaces that it selects.
// Its unit of work is a source, which may be gone.
type distributor struct {
	*env
	// checked holds a checkedCopy for the ID of each copy.
	checked *sync.Map
}

func newDistributor(e *env) distributor { return distributor{e, &sync.Map{}} }

func (d distributor) affected(ctx context.Context, v *view, id cluster.ID, object client.Object) ([]cluster.ID, error) {
	configMaps := coreKind(cluster.ConfigMap)
	if id.Group == "" && id.Kind == namespaceKind {
		sources, err := v.relatedIDs(ctx, isSource, configMaps)
		return slices.DeleteFunc(sources, d.distrusts), err
	}
	if !id.IsConfig() || id.Kind != cluster.ConfigMap {
		return nil, nil
	}
	if cached, err := v.metadata(ctx, id); cached == nil && err == nil {
		d.checked.Delete(id)
	}
	sources, err := v.relatedIDs(ctx, distributedAs(id.Name), configMaps)
	if source, ok := cluster.SourceOf(object); ok {
		sources = append(sources, source)
	}
	// Copies from other namespaces may be another controller's. A run that lacks
	// one --source-namespace must not delete them all.
	sources = slices.DeleteFunc(sources, d.distrusts)
	if asksForCopies(object) && (d.serves(id.Namespace) || !d.distrusts(id)) {
		sources = append(sources, id)
	}
	return sources, err
}

func (d distributor) distrusts(source cluster.ID) bool {
	return !slices.Contains(d.sourceNamespaces, source.Namespace)
}

func (d distributor) reconcile(ctx context.Context, v *view, id cluster.ID) error {
	if d.distrusts(id) {
		return d.turnDown(ctx, v, id)
	}
	source, err := d.api.configMap(ctx, id)
	if err != nil {
		return err
	}
	if source == nil || !asksForCopies(source) {
		d.reporter.forget(dutyDistribute, id)
		return joinFailures(d.withdraw(ctx, v, id, nil)...)
	}
	r, err := parseRule(source)
	if err != nil {
		return d.reporter.report(ctx, dutyDistribute, source, problemf(reasonCannotDistribute, "the copies stay as they are: %v", err))
	}
	namespaces, err := v.list(ctx, coreKind(namespaceKind))
	if err != nil {
		return err
	}
	namespaces = slices.DeleteFunc(namespaces, func(namespace client.Object) bool {
		return namespace.GetDeletionTimestamp() != nil || !r.wants(namespace, r.name)
	})

	taken := make([]bool, len(namespaces))
	errs := parallel.All(copiesInFlight, len(namespaces), func(i int) (err error) {
		taken[i], err = d.place(ctx, v, r, configID(cluster.ConfigMap, namespaces[i].GetName(), r.name))
		return err
	})
	errs = append(errs, d.withdraw(ctx, v, id, r)...)

	problems := refusals(errs...)
	for i, namespace := range namespaces {
		if taken[i] {
			problems = append(problems, problemf(reasonNameTaken,
				"ConfigMap %s in %s is not a copy of this one, and is left alone; delete it to get a copy", r.name, namespace.GetName()))
		}
	}
	return joinFailures(append(errs, d.reporter.report(ctx, dutyDistribute, source, problems...))...)
}

// wants reports whether a copy of that name belongs in a namespace.
func (r *rule) wants(namespace client.Object, name string) bool {
	return name == r.name && r.selector.Matches(labels.Set(namespace.GetLabels())) &&
		configID(cluster.ConfigMap, namespace.GetName(), name) != r.source
}

// turnDown tells the owner of a source why nothing happens.
func (d distributor) turnDown(ctx context.Context, v *view, id cluster.ID) error {
	source, err := v.metadata(ctx, id)
	if source == nil || !asksForCopies(source) {
		d.reporter.forget(dutyDistribute, id)
		return err
	}
	return d.reporter.report(ctx, dutyDistribute, source, problemf(reasonUntrustedSource,
		"it is not distributed, because %s is not a --source-namespace of the controller; move it to one that is", id.Namespace))
}

// withdraw deletes the copies of a source that its rule doesn't want: all, if r is nil.
func (d distributor) withdraw(ctx context.Context, v *view, source cluster.ID, r *rule) []error {
	copies, err := v.related(ctx, copyOf(source), coreKind(cluster.ConfigMap))
	if err != nil {
		return []error{err}
	}
	return parallel.All(copiesInFlight, len(copies), func(i int) error {
		object := copies[i]
		namespace := blankMetadata(coreKind(namespaceKind))
		if err := v.cache.Get(ctx, client.ObjectKey{Name: object.GetNamespace()}, namespace); err != nil {
			// The namespace is not in the view yet. Its arrival causes another reconcile.
			return client.IgnoreNotFound(err)
		}
		if namespace.DeletionTimestamp != nil || object.GetDeletionTimestamp() != nil || r != nil && r.wants(namespace, object.GetName()) {
			return nil
		}
		return d.api.delete(ctx, change{dutyDistribute, identify(object), "removed a copy"}, object)
	})
}
