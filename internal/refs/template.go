package refs

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// Template is the place of a pod template: the mapping that holds a pod's
// metadata and spec.
type Template struct{ path path }

// Path returns the template's field, as in spec.template.
func (t Template) Path() string { return t.path.String() }

// Pointer returns the template's field as a JSON pointer.
func (t Template) Pointer() string { return t.path.pointer() }

// Is reports whether two templates of one resource are the same.
func (t Template) Is(other Template) bool {
	return slices.EqualFunc(t.path, other.path, func(a, b step) bool { return a.key == b.key && a.index == b.index })
}

// Holds reports whether a reference of the same resource is in the template.
func (t Template) Holds(ref Ref) bool { return t.Is(Template{ref.path[:ref.templateDepth]}) }

// Node returns the template's mapping in a resource, or nil.
func (t Template) Node(doc *yaml.Node) *yaml.Node {
	template, _ := t.path.lookUp(doc)
	return template
}

// Annotations returns the annotations that the template gives its pods.
func (t Template) Annotations(doc *yaml.Node) map[string]string {
	return node.StringMap(t.annotations(doc))
}

// Annotate sets one of them, and changes nothing else in doc.
func (t Template) Annotate(doc *yaml.Node, key, value string) {
	if old := node.Get(t.annotations(doc), key); isText(old) && old.Value == value {
		return
	}
	if template := t.own(doc, key); template != nil {
		node.SetText(template, value, "metadata", "annotations", key)
	}
}

// RemoveAnnotation undoes Annotate.
func (t Template) RemoveAnnotation(doc *yaml.Node, key string) {
	if node.Get(t.annotations(doc), key) == nil {
		return
	}
	template := t.own(doc, key)
	node.Delete(template, "metadata", "annotations", key)
	if len(node.Get(template, "metadata").Content) == 0 {
		node.Remove(template, "metadata")
	}
}

func (t Template) annotations(doc *yaml.Node) *yaml.Node {
	return node.Get(t.Node(doc), "metadata", "annotations")
}

// own returns the template, with as much of the way to an annotation as exists
// shared with no other field.
func (t Template) own(doc *yaml.Node, key string) *yaml.Node {
	way := t.path.below(keyStep("metadata"), keyStep("annotations"), keyStep(key))
	for ; len(way) >= len(t.path); way = way[:len(way)-1] {
		if n, _ := way.lookUp(doc); n != nil {
			way.own(doc)
			template, _ := t.path.lookUp(doc)
			return template
		}
	}
	return nil
}
