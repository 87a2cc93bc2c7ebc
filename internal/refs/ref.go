// Package refs finds and rewrites the fields that hold the name of a ConfigMap
// or Secret. The function and the kubectl plugin share it, so they can't
// disagree about what a reference is.
//
// The fields are listed in references.tsv. Each kind's rows are compiled to a
// tree of paths, which one walk of a resource follows.
package refs

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Found is what one resource holds, in the order of its fields.
type Found struct {
	Refs []Ref
	// Suspects are fields that the table doesn't know and that look like
	// references. Their Kind is a guess, and a field may come once for each kind.
	Suspects []Ref
	// Lookalikes are the paths of the fields that the table lists as no references.
	Lookalikes []string
	// Placeholders are the strings that hold "$(mintage:". They have a path and
	// a value, but no kind or name.
	Placeholders []Ref
	Templates    []Template

	doc *yaml.Node
}

// Scope says in which namespace a name is looked up.
type Scope int

const (
	// Same is the namespace of the referring resource.
	Same Scope = iota
	// Named is Ref.Namespace.
	Named
	// Anywhere is a namespace that can't be read off the resource.
	Anywhere
	// Every is each of many namespaces, so the name must be the same in all.
	Every
)

// Ref is one mention of a ConfigMap or Secret.
type Ref struct {
	Kind, Name string
	// Namespace is set only if Scope is Named.
	Namespace string
	Scope     Scope
	Keys      []Key
	// Trap says why a new name can go wrong here, in one clause for users.
	Trap string
	// Optional means that nothing stops if the object is missing.
	Optional bool
	// Output means that a controller writes the object. It is never rewritten.
	Output bool
	// ReadOnly means that the name is in use but is not ours to change, as in
	// a workload's history.
	ReadOnly bool
	// Several means that the name is in a list that can take one name for each
	// object that it may mean. Call Set for each, even if the name is right, and
	// in the end Found.WriteLists.
	Several bool
	// HoldsValues means that the keys hold a Helm chart's values.
	HoldsValues bool
	// NoRow means that no row could describe this suspect: the name is a part of
	// a longer text, or the same field of other items means something else.
	NoRow bool

	path  path
	value string
	// The name is the nth that format finds in the value.
	format format
	nth    int
	list   *nameList
	// templateDepth is how many steps of the path lead to a pod template.
	templateDepth int
	// aliasesAgree means that every field sharing the scalar is this reference.
	aliasesAgree bool
}

// Key is a data key that a reference asks for.
type Key struct {
	Name     string
	Optional bool
	// Path is the field that names the key, or else the reference's own.
	Path string
}

// Path returns the field, as in spec.volumes[0].configMap.name.
func (r Ref) Path() string { return r.path.String() }

// RowPath returns the field as a row of the table gives it, without indexes.
func (r Ref) RowPath() string { return r.path.general().String() }

// Pointer returns the field as a JSON pointer.
func (r Ref) Pointer() string { return r.path.pointer() }

// Value returns the whole scalar as it was found, which may be more than the name.
func (r Ref) Value() string { return r.value }

// Template returns the pod template that the reference is in.
func (r Ref) Template() (Template, bool) {
	return Template{r.path[:r.templateDepth]}, r.templateDepth > 0
}

// Set gives the reference a new name. The rest of the scalar, its quotes and
// comments, and other fields that share an anchor with it stay as they are.
func (r Ref) Set(doc *yaml.Node, newName string) {
	switch {
	case r.Output || r.ReadOnly:
	case r.list != nil:
		r.list.rename(r.path[len(r.path)-1].index, newName)
	case r.format == nil:
		r.SetValue(doc, newName)
	default:
		// Another name in the same scalar may have changed since it was found.
		text := r.path.text(doc)
		if names := r.format(text); r.nth < len(names) {
			old := names[r.nth]
			r.SetValue(doc, text[:old.offset]+newName+text[old.offset+len(old.name):])
		}
	}
}

// SetValue replaces the whole scalar, with the same care as Set.
func (r Ref) SetValue(doc *yaml.Node, text string) {
	scalar, shared := r.path.lookUp(doc)
	if r.Output || r.ReadOnly || scalar == nil || scalar.Kind != yaml.ScalarNode || scalar.Value == text {
		return
	}
	if shared && !r.aliasesAgree {
		scalar = r.path.own(doc)
	}
	setText(scalar, text)
}

// At returns the scalar at a path that Ref.Path gave, as a Ref of no kind.
func At(doc *yaml.Node, fieldPath string) (Ref, bool) {
	p, err := parsePath(fieldPath)
	if err != nil {
		return Ref{}, false
	}
	scalar, _ := p.lookUp(doc)
	if !isText(scalar) {
		return Ref{}, false
	}
	return Ref{Name: scalar.Value, path: p, value: scalar.Value}, true
}
