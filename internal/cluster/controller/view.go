package controller

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/cluster"
)

// A view is a cache of the cluster, with one index: each object is filed under
// its relations to other objects. It may lag, and its objects must not be changed.
type view struct {
	cache cache.Cache
	kinds kinds
}

// A relation is one key of the index.
type relation string

const relationIndex = "relations"

func relate(verb string, to cluster.ID) relation {
	return relation(verb + " " + to.Group + "/" + to.Kind + "/" + to.Namespace + "/" + to.Name)
}

func (e *env) cacheOptions() cache.Options {
	options := cache.Options{
		Mapper:                       e.api.client.RESTMapper(),
		DefaultTransform:             trim,
		DefaultUnsafeDisableDeepCopy: new(true),
		ReaderFailOnMissingInformer:  true,
	}
	if e.namespace == "" {
		return options
	}
	options.DefaultNamespaces = map[string]cache.Config{e.namespace: {}}
	if e.distributes() {
		options.ByObject = map[client.Object]cache.ByObject{
			&corev1.ConfigMap{}: {Namespaces: map[string]cache.Config{cache.AllNamespaces: {}}},
		}
	}
	return options
}

// trim drops what no duty reads before an object is cached. That includes
// kubectl's record of the last apply, which on a Secret holds its data.
func trim(cached any) (any, error) {
	object, ok := cached.(client.Object)
	if !ok {
		return cached, nil
	}
	object.SetManagedFields(nil)
	if pod, ok := object.(*metav1.PartialObjectMetadata); ok && pod.Kind == podKind && !hasFollowAnnotation(pod) {
		pod.Annotations, pod.Labels, pod.OwnerReferences = nil, nil, nil
	}
	if annotations := object.GetAnnotations(); annotations[corev1.LastAppliedConfigAnnotation] != "" {
		delete(annotations, corev1.LastAppliedConfigAnnotation)
		object.SetAnnotations(annotations)
	}
	if workload, ok := asWorkload(object); ok && isOffspring(workload) {
		maps.DeleteFunc(workload.Object, func(field string, _ any) bool { return field == "spec" || field == "status" })
	}
	return cached, nil
}

// newView indexes a cache that has not been started.
func newView(ctx context.Context, c cache.Cache, k kinds) (*view, error) {
	for _, kind := range k.all() {
		err := c.IndexField(ctx, k.blank(kind), relationIndex, func(object client.Object) []string {
			var keys []string
			for _, r := range relationsOf(idOf(kind, object.GetNamespace(), object.GetName()), object) {
				keys = append(keys, string(r))
			}
			return keys
		})
		if err != nil {
			return nil, fmt.Errorf("can't watch the kind %s: %w", kind.Kind, err)
		}
	}
	return &view{cache: c, kinds: k}, nil
}

func relationsOf(id cluster.ID, object client.Object) []relation {
	var relations []relation
	if workload, ok := asWorkload(object); ok && !isOffspring(workload) {
		for _, config := range configsOf(workload) {
			relations = append(relations, uses(config))
		}
		sources, _ := parseFollow(workload) // The duty reports the error.
		for _, source := range sources {
			relations = append(relations, follows(source.id))
		}
	}
	if id.IsConfig() {
		for _, user := range recordedUsers(id, object) {
			relations = append(relations, usedBy(user))
		}
	}
	if id.IsConfig() && id.Kind == cluster.ConfigMap {
		relations = append(relations, distributionRelations(object)...)
	}
	return relations
}

// workload returns nil if there is none.
func (v *view) workload(ctx context.Context, id cluster.ID) (*unstructured.Unstructured, error) {
	kind, _ := v.kinds.workload(id)
	object := blankWhole(kind)
	if err := v.cache.Get(ctx, keyOf(id), object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

// metadata returns that of a ConfigMap, Secret or Pod, or nil if there is none.
func (v *view) metadata(ctx context.Context, id cluster.ID) (*metav1.PartialObjectMetadata, error) {
	object := blankMetadata(coreKind(id.Kind))
	if err := v.cache.Get(ctx, keyOf(id), object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	object.SetGroupVersionKind(coreKind(id.Kind))
	return object, nil
}

// list returns objects of a watched kind.
func (v *view) list(ctx context.Context, kind schema.GroupVersionKind, options ...client.ListOption) ([]client.Object, error) {
	var objects []client.Object
	if v.kinds.isWorkload(idOf(kind, "", "")) {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(listKind(kind))
		err := v.cache.List(ctx, list, options...)
		for i := range list.Items {
			objects = append(objects, &list.Items[i])
		}
		return objects, err
	}
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(listKind(kind))
	err := v.cache.List(ctx, list, options...)
	for i := range list.Items {
		list.Items[i].SetGroupVersionKind(kind)
		objects = append(objects, &list.Items[i])
	}
	return objects, err
}

// related returns the objects of some kinds that are filed under a relation.
func (v *view) related(ctx context.Context, r relation, among ...schema.GroupVersionKind) ([]client.Object, error) {
	var all []client.Object
	for _, kind := range among {
		objects, err := v.list(ctx, kind, client.MatchingFields{relationIndex: string(r)})
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// relatedIDs is like related, but returns only the IDs.
func (v *view) relatedIDs(ctx context.Context, r relation, among ...schema.GroupVersionKind) ([]cluster.ID, error) {
	objects, err := v.related(ctx, r, among...)
	ids := make([]cluster.ID, len(objects))
	for i, object := range objects {
		ids[i] = identify(object)
	}
	return ids, err
}
