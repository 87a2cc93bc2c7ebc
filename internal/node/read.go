// Package node reads and edits YAML nodes directly, without the copying that
// makes kyaml's RNode methods slow. Readers accept nil and follow aliases and
// merge keys, so lookups chain.
package node

import (
	"iter"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Resolve returns the node that an alias or a document stands for.
func Resolve(n *yaml.Node) *yaml.Node {
	for n != nil {
		switch {
		case n.Kind == yaml.AliasNode:
			n = n.Alias
		case n.Kind == yaml.DocumentNode && len(n.Content) > 0:
			n = n.Content[0]
		default:
			return n
		}
	}
	return nil
}

// Get returns the node at a path of map keys, or nil.
func Get(n *yaml.Node, path ...string) *yaml.Node {
	n = Resolve(n)
	for _, key := range path {
		n = field(n, key)
	}
	return n
}

// Text returns the scalar at a path of map keys as it is written. It is empty
// for null, and for anything that is absent or not a scalar.
func Text(n *yaml.Node, path ...string) string {
	n = Get(n, path...)
	if n == nil || n.Kind != yaml.ScalarNode || IsNull(n) {
		return ""
	}
	return n.Value
}

// IsNull reports whether n is absent or null.
func IsNull(n *yaml.Node) bool {
	return n == nil || n.Kind == yaml.ScalarNode && n.Tag == yaml.NodeTagNull
}

// Fields yields a mapping's keys and resolved values: its own in order, then
// those it merges in.
func Fields(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		entries := flatEntries(Resolve(n))
		for i := 0; i+1 < len(entries); i += 2 {
			if !yield(keyText(entries[i]), Resolve(entries[i+1])) {
				return
			}
		}
	}
}

// IsTrue reports whether a field is a true boolean, in any spelling that Kubernetes
// and kustomize take, such as True or yes.
func IsTrue(n *yaml.Node, path ...string) (is bool) {
	field := Get(n, path...)
	return field != nil && field.Decode(&is) == nil && is
}

// Items returns the entries of the list at a path, and none of anything else.
func Items(n *yaml.Node, path ...string) []*yaml.Node {
	if list := Get(n, path...); list != nil && list.Kind == yaml.SequenceNode {
		return list.Content
	}
	return nil
}

// HasAlias reports whether n is an alias, or holds one at any depth.
func HasAlias(n *yaml.Node) bool {
	return n.Kind == yaml.AliasNode || slices.ContainsFunc(n.Content, HasAlias)
}

// StringMap returns a mapping of scalars as a map, or nil if n is no mapping.
func StringMap(n *yaml.Node) map[string]string {
	if n = Resolve(n); !isMapping(n) {
		return nil
	}
	m := make(map[string]string, len(n.Content)/2)
	for key, value := range Fields(n) {
		m[key] = Text(value)
	}
	return m
}

func field(n *yaml.Node, key string) *yaml.Node {
	if !isMapping(n) {
		return nil
	}
	entries := n.Content
	for i := 0; i+1 < len(entries); i += 2 {
		if entries[i].Tag == yaml.MergeTag {
			return mergedField(n, key)
		}
		if keyText(entries[i]) == key {
			return Resolve(entries[i+1])
		}
	}
	return nil
}

func mergedField(n *yaml.Node, key string) *yaml.Node {
	entries := flatEntries(n)
	if i := indexOf(entries, key); i >= 0 {
		return Resolve(entries[i+1])
	}
	return nil
}

// flatEntries returns a mapping's keys and values in turn, merge keys expanded.
func flatEntries(n *yaml.Node) []*yaml.Node {
	if !isMapping(n) {
		return nil
	}
	at := mergeIndex(n)
	if at < 0 {
		return n.Content
	}
	entries := slices.Concat(n.Content[:at], n.Content[at+2:])
	seen := make(map[string]bool, len(entries)/2)
	for i := 0; i < len(entries); i += 2 {
		seen[keyText(entries[i])] = true
	}
	sources := []*yaml.Node{n.Content[at+1]}
	if list := Resolve(sources[0]); list.Kind == yaml.SequenceNode {
		sources = list.Content
	}
	for _, source := range sources {
		merged := flatEntries(Resolve(source))
		for i := 0; i+1 < len(merged); i += 2 {
			if key := keyText(merged[i]); !seen[key] {
				seen[key] = true
				entries = append(entries, merged[i], merged[i+1])
			}
		}
	}
	return entries
}

func mergeIndex(n *yaml.Node) int {
	for i := 0; i+1 < len(n.Content); i += 2 {
		if n.Content[i].Tag == yaml.MergeTag {
			return i
		}
	}
	return -1
}

func indexOf(entries []*yaml.Node, key string) int {
	for i := 0; i+1 < len(entries); i += 2 {
		if keyText(entries[i]) == key {
			return i
		}
	}
	return -1
}

func keyText(key *yaml.Node) string { return Resolve(key).Value }

func isMapping(n *yaml.Node) bool { return n != nil && n.Kind == yaml.MappingNode }
