package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/cluster"
)

const (
	namespaceKind = "Namespace"
	podKind       = "Pod"
)

// kinds are those that the controller watches.
type kinds struct {
	// workloads are cached whole.
	workloads []schema.GroupVersionKind
	// others are ConfigMaps, and perhaps Secrets, Namespaces and Pods. Only their metadata is cached.
	others []schema.GroupVersionKind
}

func findKinds(mapper meta.RESTMapper, o *options) (kinds, error) {
	k := kinds{
		workloads: []schema.GroupVersionKind{
			{Group: "apps", Version: "v1", Kind: "Deployment"},
			{Group: "apps", Version: "v1", Kind: "StatefulSet"},
			{Group: "apps", Version: "v1", Kind: "DaemonSet"},
			{Group: "apps", Version: "v1", Kind: "ReplicaSet"},
			{Group: "batch", Version: "v1", Kind: "CronJob"},
			{Group: "batch", Version: "v1", Kind: "Job"},
			coreKind("ReplicationController"),
		},
		others: []schema.GroupVersionKind{coreKind(cluster.ConfigMap)},
	}
	if o.secrets {
		k.others = append(k.others, coreKind(cluster.Secret))
	}
	if o.distributes() {
		k.others = append(k.others, coreKind(namespaceKind))
	}
	for _, name := range o.extraKinds {
		kind, err := findWorkloadKind(mapper, name)
		if err != nil {
			return kinds{}, fmt.Errorf("--kind %s: %w", name, err)
		}
		if _, known := k.workload(idOf(kind, "", "")); !known {
			k.workloads = append(k.workloads, kind)
		}
	}
	return k, nil
}

// findWorkloadKind takes Kind or plural, either of them with .group.
func findWorkloadKind(mapper meta.RESTMapper, name string) (schema.GroupVersionKind, error) {
	kind, err := mapper.KindFor(schema.ParseGroupResource(strings.ToLower(name)).WithVersion(""))
	if meta.IsNoMatchError(err) {
		return kind, errors.New("the cluster has no such kind; install its definition first, and name it as `kubectl api-resources -o name` does")
	}
	if err != nil {
		return kind, err
	}
	mapping, err := mapper.RESTMapping(kind.GroupKind())
	switch {
	case err != nil:
		return kind, err
	case mapping.Scope.Name() != meta.RESTScopeNameNamespace:
		return kind, cluster.UsageErrorf("a %s is in no namespace, so it has no config of its own; name a kind of workload", kind.Kind)
	case idOf(kind, "", "").IsConfig():
		return kind, cluster.UsageErrorf("a %s is not a workload; ConfigMaps are always watched, and Secrets with --secrets", kind.Kind)
	}
	return mapping.GroupVersionKind, nil
}

func (k kinds) all() []schema.GroupVersionKind { return slices.Concat(k.workloads, k.others) }

// workload returns the kind of an object, if it is a watched workload.
func (k kinds) workload(id cluster.ID) (schema.GroupVersionKind, bool) {
	for _, kind := range k.workloads {
		if kind.Group == id.Group && kind.Kind == id.Kind {
			return kind, true
		}
	}
	return schema.GroupVersionKind{}, false
}

func (k kinds) isWorkload(id cluster.ID) bool {
	_, ok := k.workload(id)
	return ok
}

// blank returns an empty object of a kind, in the form that is cached.
func (k kinds) blank(kind schema.GroupVersionKind) client.Object {
	if slices.Contains(k.workloads, kind) {
		return blankWhole(kind)
	}
	return blankMetadata(kind)
}

// checkAccess fails with advice if a kind may not be listed. The cache would retry for ever.
func (e *env) checkAccess(ctx context.Context) error {
	for _, kind := range e.kinds.all() {
		namespace := e.namespace
		if kind == coreKind(cluster.ConfigMap) && e.distributes() {
			namespace = metav1.NamespaceAll
		}
		switch err := e.tryListing(ctx, kind, namespace); {
		case apierrors.IsForbidden(err) && kind == coreKind(cluster.Secret):
			return fmt.Errorf("%w; grant it as deploy/components/secrets does, or leave out --secrets", err)
		case apierrors.IsForbidden(err):
			return fmt.Errorf("%w; grant it as deploy/rbac.yaml does for the built-in kinds", err)
		case err != nil:
			return fmt.Errorf("can't list the kind %s: %w", kind.Kind, err)
		}
	}
	return nil
}

// watchPods adds Pods to the kinds if they may be listed. They are watched only to
// raise an Event, so a controller whose role lacks them works all the same.
func (e *env) watchPods(ctx context.Context) error {
	pods := coreKind(podKind)
	if slices.Contains(e.kinds.workloads, pods) {
		return nil
	}
	switch err := e.tryListing(ctx, pods, e.namespace); {
	case apierrors.IsForbidden(err):
		e.log.Warn("Pods may not be listed, so a Pod that asks to follow gets no Event; grant it as deploy/rbac.yaml does")
	case err != nil:
		return fmt.Errorf("can't list Pods: %w", err)
	default:
		e.kinds.others = append(e.kinds.others, pods)
	}
	return nil
}

func (e *env) tryListing(ctx context.Context, kind schema.GroupVersionKind, namespace string) error {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(listKind(kind))
	return e.api.client.List(ctx, list, client.InNamespace(namespace), client.Limit(1))
}

func coreKind(name string) schema.GroupVersionKind {
	return schema.GroupVersionKind{Version: "v1", Kind: name}
}

func listKind(kind schema.GroupVersionKind) schema.GroupVersionKind {
	return kind.GroupVersion().WithKind(kind.Kind + "List")
}

func blankWhole(kind schema.GroupVersionKind) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	return object
}

func blankMetadata(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(kind)
	return object
}

func idOf(kind schema.GroupVersionKind, namespace, name string) cluster.ID {
	return cluster.ID{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
}

func configID(kind, namespace, name string) cluster.ID {
	return cluster.ID{Kind: kind, Namespace: namespace, Name: name}
}

// identify needs an object that knows its kind, as all from a view or an api do.
func identify(object client.Object) cluster.ID {
	return idOf(object.GetObjectKind().GroupVersionKind(), object.GetNamespace(), object.GetName())
}

func keyOf(id cluster.ID) client.ObjectKey {
	return client.ObjectKey{Namespace: id.Namespace, Name: id.Name}
}
