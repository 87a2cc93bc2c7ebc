package cluster

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mintage.dev/mintage/internal/naming"
)

// What the controller puts on a distributed copy, beside the hash of its content.
const (
	// LabelDistributed lets people list the copies.
	LabelDistributed = "mintage.dev/distributed"
	// AnnotationFrom holds the source's namespace/name.
	AnnotationFrom = "mintage.dev/distributed-from"
	// AnnotationTo holds the copy's own namespace/name. Someone who clones a copy
	// clones its annotations too, and the controller must not delete the clone.
	AnnotationTo = "mintage.dev/distributed-to"
)

// SourceOf reports whose distributed copy a ConfigMap is. A rendered one that was
// applied over a copy keeps these annotations, but belongs to whoever applied it.
func SourceOf(configMap metav1.Object) (source ID, ok bool) {
	annotations := configMap.GetAnnotations()
	namespace, name, ok := strings.Cut(annotations[AnnotationFrom], "/")
	ok = ok && naming.CheckName(name) == nil && annotations[AnnotationTo] == configMap.GetNamespace()+"/"+configMap.GetName() &&
		annotations[naming.AnnotationGenerator] == ""
	return ID{Kind: ConfigMap, Namespace: namespace, Name: name}, ok
}
