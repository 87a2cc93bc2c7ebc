package cluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"mintage.dev/mintage/internal/refs"
)

// Table is the built-in reference table. Only added rows can make NewTable fail.
var Table, _ = refs.NewTable(nil)

// Object is an object of any kind, as the server sent it.
type Object struct {
	unstructured.Unstructured
	Kind Kind
}

func newObject(kind Kind, fields map[string]any) *Object {
	object := &Object{Unstructured: unstructured.Unstructured{Object: fields}, Kind: kind}
	// The items of a list don't say what they are.
	object.SetGroupVersionKind(schema.GroupVersionKind{Group: kind.Group, Version: kind.Version, Kind: kind.Name})
	return object
}

// ID identifies the object.
func (o *Object) ID() ID {
	return ID{Group: o.Kind.Group, Kind: o.Kind.Name, Namespace: o.GetNamespace(), Name: o.GetName()}
}

// References returns what the built-in table finds in the object.
func (o *Object) References() refs.Found { return Table.Find(refs.FromObject(o.Object)) }

// Text returns the string at a path of fields, or "".
func (o *Object) Text(path ...string) string {
	text, _, _ := unstructured.NestedString(o.Object, path...)
	return text
}

// Number returns the integer at a path of fields, or 0.
func (o *Object) Number(path ...string) int64 {
	number, _, _ := unstructured.NestedInt64(o.Object, path...)
	return number
}

// Strings returns the map of strings at a path of fields, or nil.
func (o *Object) Strings(path ...string) map[string]string {
	values, _, _ := unstructured.NestedStringMap(o.Object, path...)
	return values
}

// Label returns a label's value, or "".
func (o *Object) Label(key string) string { return o.Text("metadata", "labels", key) }

// Annotation returns an annotation's value, or "".
func (o *Object) Annotation(key string) string { return o.Text("metadata", "annotations", key) }

// Controller returns the owner that manages the object. Its UID is empty if there is none.
func (o *Object) Controller() (ID, types.UID) {
	owner := metav1.GetControllerOfNoCopy(o)
	if owner == nil {
		return ID{}, ""
	}
	group := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group
	return ID{Group: group, Kind: owner.Kind, Namespace: o.GetNamespace(), Name: owner.Name}, owner.UID
}

// IsHelmRecord reports whether the object is Helm's record of one revision of a release.
func (o *Object) IsHelmRecord() bool { return o.ID().IsConfig() && o.Label("owner") == "helm" }

// Finished reports whether the object is a Pod or Job that has run to its end.
func (o *Object) Finished() bool {
	if o.Kind.Is("", "Pod") {
		phase := o.Text("status", "phase")
		return phase == "Succeeded" || phase == "Failed"
	}
	return o.Kind.Is("batch", "Job") && (o.hasCondition("Complete") || o.hasCondition("Failed"))
}

// hasCondition reports whether a status condition of that type is true.
func (o *Object) hasCondition(name string) bool {
	field, _, _ := unstructured.NestedFieldNoCopy(o.Object, "status", "conditions")
	conditions, _ := field.([]any)
	for _, item := range conditions {
		if condition, ok := item.(map[string]any); ok && condition["type"] == name && condition["status"] == "True" {
			return true
		}
	}
	return false
}
