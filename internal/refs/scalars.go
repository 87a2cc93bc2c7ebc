package refs

import (
	"iter"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// Scalars yields what At would return for each field of a resource.
func Scalars(doc *yaml.Node) iter.Seq[Ref] {
	return func(yield func(Ref) bool) { yieldScalars(node.Resolve(doc), nil, yield) }
}

func yieldScalars(n *yaml.Node, at path, yield func(Ref) bool) bool {
	if isText(n) {
		return yield(Ref{Name: n.Value, path: slices.Clone(at), value: n.Value})
	}
	for i, item := range node.Items(n) {
		if !yieldScalars(node.Resolve(item), append(at, step{index: i}), yield) {
			return false
		}
	}
	for next, value := range fieldsOf(n) {
		if !yieldScalars(value, append(at, next), yield) {
			return false
		}
	}
	return true
}

// fieldsOf yields a mapping's values, each with the step that leads to it.
func fieldsOf(n *yaml.Node) iter.Seq2[step, *yaml.Node] {
	return func(yield func(step, *yaml.Node) bool) {
		entry := 0
		for key, value := range node.Fields(n) {
			if !yield(step{key, byKey, entry}, value) {
				return
			}
			entry++
		}
	}
}
