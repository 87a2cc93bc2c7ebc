// Package crd reads the schema of a CustomResourceDefinition, and tells which of
// its fields seem to hold the name of a ConfigMap or Secret.
package crd

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

// Definition is one custom kind.
type Definition struct {
	Group, Kind   string
	ClusterScoped bool
	// Fields are the string fields of all versions, without metadata and status.
	Fields []Field
	// FreeForm are the paths below which the schema allows any fields.
	FreeForm []string
}

// Field is a field that holds a string.
type Field struct {
	// Path is written as in a row of the table, with * for any key of a map.
	Path string
	// Target is ConfigMap or Secret if the field seems to be a reference.
	Target string
	// Written means that the operator seems to write the object, not read it.
	Written bool
	// InMap means that the path leads through a map, whose keys a user chooses.
	InMap bool
	// Description is the first sentence of what the schema says of the field.
	Description string

	steps []step
}

// A step leads from a schema to one of its parts.
type step struct {
	// key is a field's name, or else eachItem or eachKey.
	key      string
	from, to *yaml.Node
}

const (
	eachItem = "[]"
	eachKey  = "*"
)

// Read returns the definition in a resource, and false if it is of another kind.
func Read(doc *yaml.Node) (*Definition, bool) {
	if node.Text(doc, "kind") != "CustomResourceDefinition" || !strings.HasPrefix(node.Text(doc, "apiVersion"), "apiextensions.k8s.io/") {
		return nil, false
	}
	spec := node.Get(doc, "spec")
	r := reader{seen: map[string]bool{}, Definition: &Definition{
		Group: node.Text(spec, "group"), Kind: node.Text(spec, "names", "kind"), ClusterScoped: node.Text(spec, "scope") == "Cluster",
	}}
	shared := node.Get(spec, "validation", "openAPIV3Schema") // as in v1beta1
	versions := node.Items(spec, "versions")
	for _, version := range versions {
		r.walk(cmp.Or(node.Get(version, "schema", "openAPIV3Schema"), shared), nil)
	}
	if len(versions) == 0 {
		r.walk(shared, nil)
	}
	return r.Definition, true
}

type reader struct {
	*Definition
	seen map[string]bool
}

func (r *reader) walk(schema *yaml.Node, steps []step) {
	enter := func(key string, part *yaml.Node) { r.walk(part, append(steps, step{key, schema, part})) }
	properties, values := node.Get(schema, "properties"), node.Get(schema, "additionalProperties")
	switch kind := node.Text(schema, "type"); {
	case properties != nil:
		for key, part := range node.Fields(properties) {
			if len(steps) > 0 || !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, key) {
				enter(key, part)
			}
		}
	case len(steps) == 0:
		r.addFreeForm("spec")
	case kind == "array":
		enter(eachItem, node.Get(schema, "items"))
	case kind == "string":
		r.addField(steps)
	case values != nil && values.Kind == yaml.MappingNode:
		enter(eachKey, values)
	case node.IsTrue(schema, "x-kubernetes-preserve-unknown-fields"):
		r.addFreeForm(pathOf(steps))
	}
}

func (r *reader) addField(steps []step) {
	path := pathOf(steps)
	if r.seen[path] {
		return
	}
	r.seen[path] = true
	f := Field{Path: path, steps: slices.Clone(steps)}
	f.InMap = slices.ContainsFunc(steps, func(s step) bool { return s.key == eachKey })
	f.judge()
	r.Fields = append(r.Fields, f)
}

func (r *reader) addFreeForm(path string) {
	if !slices.Contains(r.FreeForm, path) {
		r.FreeForm = append(r.FreeForm, path)
	}
}

func pathOf(steps []step) string {
	var at report.Place
	for _, s := range steps {
		if s.key == eachItem {
			at.Field += eachItem
		} else {
			at = at.Child(s.key)
		}
	}
	return at.Field
}

// Sample returns a small resource in which a field holds a name. Beside the name
// it has the key and the kind, if the schema has those, and on the way to it any
// list of containers that the schema requires.
func (d *Definition) Sample(f Field, name string) *yaml.Node {
	below := node.String(name)
	for i, s := range slices.Backward(f.steps) {
		if s.key == eachItem {
			below = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{below}}
			continue
		}
		mapping := node.Mapping()
		if i == 0 {
			node.Append(mapping, "apiVersion", node.String(d.Group+"/v1"))
			node.Append(mapping, "kind", node.String(d.Kind))
		}
		node.Append(mapping, s.key, below)
		if s.key != "containers" && slices.Contains(texts(s.from, "required"), "containers") {
			node.Append(mapping, "containers", &yaml.Node{Kind: yaml.SequenceNode})
		}
		if i == len(f.steps)-1 && f.Target != "" {
			if isString(node.Get(s.from, "properties", "key")) {
				node.Append(mapping, "key", node.String("key"))
			}
			if field, word := kindField(s); field != "" {
				node.Append(mapping, field, node.String(word))
			}
		}
		below = mapping
	}
	return below
}

func texts(schema *yaml.Node, field string) []string {
	var all []string
	for _, item := range node.Items(schema, field) {
		all = append(all, node.Text(item))
	}
	return all
}

func isString(schema *yaml.Node) bool { return node.Text(schema, "type") == "string" }
