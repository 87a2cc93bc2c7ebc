package controller

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/refs"
)

// asWorkload reports whether a cached object is a workload: only those are cached whole.
func asWorkload(object client.Object) (*unstructured.Unstructured, bool) {
	workload, ok := object.(*unstructured.Unstructured)
	return workload, ok
}

// isOffspring reports whether an object is a revision or a run of another
// workload. The duties act on that workload instead.
func isOffspring(workload client.Object) bool {
	// A ReplicaSet stays a revision while its Deployment is deleted and made again.
	_, numbered := workload.GetAnnotations()["deployment.kubernetes.io/revision"]
	owned := metav1.GetControllerOfNoCopy(workload) != nil
	if isKind(workload, "apps", "ReplicaSet") {
		return owned || numbered
	}
	return owned && (isFixed(workload) || isKind(workload, "", "ReplicationController"))
}

// isManaged reports whether another controller writes the workload, and would undo our changes.
func isManaged(workload client.Object) bool {
	return metav1.GetControllerOfNoCopy(workload) != nil || isOffspring(workload)
}

// isFixed reports whether the server refuses any change to a workload's references.
func isFixed(workload client.Object) bool {
	return isKind(workload, "batch", "Job") || isKind(workload, "", "Pod")
}

// isOver reports whether a workload will start no more Pods.
func isOver(workload *unstructured.Unstructured) bool {
	kind := workload.GroupVersionKind()
	object := cluster.Object{Unstructured: *workload, Kind: cluster.Kind{Group: kind.Group, Name: kind.Kind}}
	return object.GetDeletionTimestamp() != nil || object.Finished()
}

func isKind(object client.Object, group, name string) bool {
	kind := object.GetObjectKind().GroupVersionKind()
	return kind.Group == group && kind.Kind == name
}

// A reference is a field of a workload that names one certain object.
type reference struct {
	refs.Ref
	target cluster.ID
	doc    *yaml.Node
}

// referencesOf searches by the reference table, and by the paths of what the workload follows.
func referencesOf(workload *unstructured.Unstructured, sources []followed) []reference {
	kind := workload.GroupVersionKind()
	var rows []refs.Row
	for _, source := range sources {
		for _, path := range source.paths {
			rows = append(rows, refs.Row{Group: kind.Group, Kind: kind.Kind, Path: path, Target: source.id.Kind})
		}
	}
	table, err := refs.NewTable(rows)
	if err != nil {
		return nil // parseFollow has checked the paths.
	}
	doc := refs.FromObject(workload.Object)
	var references []reference
	for _, ref := range table.Find(doc).Refs {
		if !ref.Output && (ref.Scope == refs.Same || ref.Scope == refs.Named) {
			references = append(references, reference{ref, configID(ref.Kind, cmp.Or(ref.Namespace, workload.GetNamespace()), ref.Name), doc})
		}
	}
	return references
}

// namedConfigs returns the objects that a workload uses now.
func namedConfigs(workload *unstructured.Unstructured) []cluster.ID {
	sources, _ := parseFollow(workload) // The follower reports the error.
	var configs []cluster.ID
	for _, ref := range referencesOf(workload, sources) {
		configs = append(configs, ref.target)
	}
	return configs
}

// configsOf returns the objects that a workload uses, and those it is marked as having used.
func configsOf(workload *unstructured.Unstructured) []cluster.ID {
	return sorted(append(namedConfigs(workload), markedConfigs(workload)...))
}

// movable reports whether follow may point the reference at a copy. A deployer's
// annotations, such as kpt's depends-on, and RBAC rules keep the source's name.
func (r reference) movable() bool {
	return !r.ReadOnly && !r.Several && (r.Trap == "" || !strings.HasPrefix(r.Path(), "metadata."))
}

// pointAt returns the step that gives the reference a new name. Where one field
// holds several names, each step includes those before it.
func (r reference) pointAt(name string) replacement {
	r.Set(r.doc, name)
	field, _ := refs.At(r.doc, r.Path())
	return replace(r.Pointer(), field.Value())
}
