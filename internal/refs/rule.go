package refs

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// A rule is one path of a row, and how to read the field there.
type rule struct {
	path                        path
	target, namespace, optional cell
	keys                        []cell
	// format is nil if the value is just the name.
	format     format
	conditions []condition
	// history, if set, reports whether the field is a record that must not change.
	history func(*walker) bool
}

func (r *rule) isLookalike() bool { return r != nil && r.target.otherwise == lookalikeTarget }

// A cell is a constant, or a field beside the name with a constant to fall back on.
type cell struct{ sibling, otherwise string }

func (c cell) read(parent *yaml.Node) string {
	if c.sibling == "" {
		return c.otherwise
	}
	return cmp.Or(node.Text(parent, c.sibling), c.otherwise)
}

// within returns the rule as it applies in a shape that outer led to.
func (r *rule) within(outer *rule) *rule {
	inner := *r
	inner.namespace = cmp.Or(r.namespace, outer.namespace)
	inner.conditions = slices.Concat(r.conditions, outer.conditions)
	if outer.history != nil {
		inner.history = outer.history
	}
	return &inner
}

// read appends the references in the scalar that the walk has reached.
func (r *rule) read(w *walker, value string, refs []Ref) []Ref {
	parent := w.up(1)
	ref := Ref{Kind: r.target.read(parent), value: value, format: r.format, templateDepth: w.templateDepth}
	if r.target.sibling != "" && (!isTarget(ref.Kind) || !inCoreGroup(parent)) {
		return refs
	}
	ref.Scope, ref.Namespace = r.scope(parent)
	ref.ReadOnly = r.history != nil && r.history(w)
	switch strings.ToLower(r.optional.read(parent)) {
	case "always", "true", "yes", "on", "allow":
		ref.Optional = true
	}
	if r.format == nil {
		return r.finish(w, refs, ref, mention{name: value})
	}
	for nth, m := range r.format(value) {
		ref.nth = nth
		refs = r.finish(w, refs, ref, m)
	}
	return refs
}

func (r *rule) finish(w *walker, refs []Ref, ref Ref, m mention) []Ref {
	// An object's own name may hold a variable that Flux fills in on both sides.
	if m.name == "" || isExpression(naming.FilledIn(m.name)) {
		return refs
	}
	ref.Kind, ref.Name, ref.path = cmp.Or(m.kind, ref.Kind), m.name, slices.Clone(w.path)
	ref.Optional = ref.Optional || m.optional
	if m.namespace != "" {
		ref.Scope, ref.Namespace = namedScope(m.namespace)
	}
	for _, key := range r.keys {
		ref.addKeys(w, key)
	}
	if m.key != "" {
		ref.addKey(m.key, ref.path)
	}

	refs = append(refs, ref)
	for _, applies := range r.conditions {
		if !applies(w, &refs[len(refs)-1]) {
			return refs[:len(refs)-1]
		}
	}
	return refs
}

func (r *rule) scope(parent *yaml.Node) (Scope, string) {
	if namespace := (cell{sibling: r.namespace.sibling}).read(parent); namespace != "" {
		return namedScope(namespace)
	}
	switch r.namespace.otherwise {
	case "any":
		return Anywhere, ""
	case "every":
		return Every, ""
	}
	return Same, ""
}

func namedScope(namespace string) (Scope, string) {
	if isExpression(namespace) {
		return Every, ""
	}
	return Named, namespace
}

// addKeys adds the data keys that a cell of the keys column names.
func (r *Ref) addKeys(w *walker, c cell) {
	parent := w.up(1)
	var buffer [24]step
	beside := append(path(buffer[:0]), w.path[:len(w.path)-1]...)
	if list, field, ok := strings.Cut(c.sibling, "[]."); ok {
		for i, item := range node.Items(parent, list) {
			r.addKey(node.Text(item, field), append(beside, keyStep(list), step{index: i}, keyStep(field)))
		}
	} else if key := (cell{sibling: c.sibling}).read(parent); key != "" {
		r.addKey(key, append(beside, keyStep(c.sibling)))
	} else {
		r.addKey(c.otherwise, r.path)
	}
}

func (r *Ref) addKey(name string, at path) {
	if name != "" && !isExpression(name) {
		r.Keys = append(r.Keys, Key{Name: name, Optional: r.Optional, Path: at.String()})
	}
}

// isExpression reports whether something fills the text in later, as with
// ${pvc.name}, $(params.name) and {{inputs.name}}.
func isExpression(text string) bool { return strings.ContainsAny(text, "${") }

// inCoreGroup reports whether the kind in a mapping is Kubernetes' own.
func inCoreGroup(reference *yaml.Node) bool {
	group := cmp.Or(node.Text(reference, "group"), node.Text(reference, "apiGroup"))
	return groupOf(group) == "" && !strings.Contains(node.Text(reference, "apiVersion"), "/")
}
