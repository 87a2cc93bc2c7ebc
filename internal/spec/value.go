package spec

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

// decoder is the state of reading one config.
type decoder struct {
	log             *report.Log
	errors          int
	unquotedNumbers []report.Place
	// lok8s says that the config is of lok8s's kind, which allows a few more spellings.
	lok8s bool
	// arguments has the place of each node that was built from a key-value
	// argument. It is nil for a config that was written as YAML.
	arguments map[*yaml.Node]report.Place
	vars      variables
	// verbatim says that no host has rewritten the text on its way here.
	verbatim bool
}

func (d *decoder) errorAt(at report.Place, format string, args ...any) {
	d.errors++
	d.log.Errorf(at, format, args...)
}

// value is a node being read, with its place. No message may quote its text:
// whatever stands in the wrong place may be a password.
type value struct {
	*decoder
	node *yaml.Node // resolved; nil reads as null
	at   report.Place
}

func (v value) errorf(format string, args ...any) { v.errorAt(v.at, format, args...) }

// passes reports err, if there is one.
func (v value) passes(err error) bool {
	if err != nil {
		v.errorf("%v", err)
	}
	return err == nil
}

// expected reports a value of the wrong type.
func (v value) expected(what string) {
	switch {
	case v.isNull():
		v.errorf("expected %s, found nothing; give a value or remove this", what)
	case v.is(yaml.MappingNode):
		v.errorf("expected %s, found a mapping; check the indentation, and quote text that holds ': ' or starts with '{'", what)
	case v.is(yaml.SequenceNode):
		v.errorf("expected %s, found a list; check the dashes, and quote text that starts with '['", what)
	default:
		v.errorf("expected %s, found a single value; write %[1]s here", what)
	}
}

func (v value) is(kind yaml.Kind) bool { return v.node != nil && v.node.Kind == kind }

func (v value) isNull() bool { return v.node == nil || v.hasTag(yaml.NodeTagNull) }

func (v value) isNumber() bool { return v.hasTag(yaml.NodeTagInt) || v.hasTag(yaml.NodeTagFloat) }

func (v value) hasTag(tag string) bool { return v.is(yaml.ScalarNode) && v.node.ShortTag() == tag }

// scalarTags are YAML's own. Any other is likely the start of a password.
var scalarTags = []string{yaml.NodeTagString, yaml.NodeTagInt, yaml.NodeTagFloat, yaml.NodeTagBool, "!!timestamp", yaml.MergeTag}

// text returns a scalar as it is written.
func (v value) text() (string, bool) {
	switch {
	case !v.is(yaml.ScalarNode) || v.isNull():
		v.expected("text")
	case v.hasTag("!!binary"):
		v.errorf("the tag !!binary is not decoded; put base64 under b64, without the tag")
	case !slices.Contains(scalarTags, v.node.ShortTag()):
		v.errorf("YAML takes text that starts with '!' for a tag and drops it; put it in quotes")
	default:
		v.warnIfUnfilled()
		return v.node.Value, true
	}
	return "", false
}

// below returns a node under v, at the given place unless an argument made it.
func (v value) below(n *yaml.Node, at report.Place) value {
	if argument, ok := v.arguments[n]; ok {
		at = argument
	}
	return value{v.decoder, node.Resolve(n), at}
}

// items returns the items of a list. Null is an empty one.
func (v value) items() []value {
	if !v.is(yaml.SequenceNode) {
		if !v.isNull() {
			v.expected("a list")
		}
		return nil
	}
	items := make([]value, len(v.node.Content))
	for i, item := range v.node.Content {
		items[i] = v.below(item, v.at.Index(i).OnLine(item.Line))
	}
	return items
}

// pair is an entry of a mapping.
type pair struct {
	key    string
	number int // from 1, to point at a key that can't be shown
	line   int
	node   *yaml.Node
	// repeated says that the same mapping has this key earlier.
	repeated bool
}

// child returns a pair's value. Its place shows the key, so check that first.
func (v value) child(p pair) value { return v.below(p.node, v.at.Child(p.key).OnLine(p.line)) }

// nameless returns a pair's value at a place that withholds the key.
func (v value) nameless(p pair) value { return v.below(p.node, v.at.OnLine(p.line)) }

// pairs returns a mapping's own entries, then those that it merges in. Null is
// an empty mapping.
func (v value) pairs() []pair {
	if !v.is(yaml.MappingNode) {
		if !v.isNull() {
			v.expected("a mapping")
		}
		return nil
	}
	f := flattening{pairs: make([]pair, 0, len(v.node.Content)/2), owners: map[string]*yaml.Node{}}
	f.add(v, v.node)
	return f.pairs
}

// peek returns the value of a key without reporting anything.
func (v value) peek(key string) value {
	quiet := value{decoder: &decoder{log: &report.Log{}}, node: v.node}
	for _, p := range quiet.pairs() {
		if p.key == key {
			return v.child(p)
		}
	}
	return value{v.decoder, nil, v.at.Child(key)}
}

// peekText returns a key's text, or "" if it has none.
func (v value) peekText(key string) string {
	if child := v.peek(key); child.is(yaml.ScalarNode) && !child.isNull() {
		return child.node.Value
	}
	return ""
}

// flattening expands merge keys. Unlike node.Fields it keeps what strictness
// needs: the lines of keys, repeated keys and malformed merges.
type flattening struct {
	pairs  []pair
	owners map[string]*yaml.Node // the mapping that gave each key
	merged map[*yaml.Node]bool
}

func (f *flattening) add(v value, mapping *yaml.Node) {
	var merge *yaml.Node
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, line := node.Resolve(mapping.Content[i]), mapping.Content[i].Line
		owner := f.owners[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			v.errorAt(v.at.OnLine(line), "the key of entry %d is not text; quote a value that starts with '{'", i/2+1)
		case key.Tag == yaml.MergeTag && merge != nil:
			v.errorAt(v.at.OnLine(line), "'<<' is given twice; merge several mappings with <<: [*a, *b]")
		case key.Tag == yaml.MergeTag:
			merge = mapping.Content[i+1]
		case owner == nil || owner == mapping:
			f.owners[key.Value] = mapping
			f.pairs = append(f.pairs, pair{key.Value, len(f.pairs) + 1, line, mapping.Content[i+1], owner != nil})
		}
	}
	if merge != nil {
		if f.merged == nil {
			f.merged = map[*yaml.Node]bool{mapping: true}
		}
		f.merge(v, merge)
	}
}

func (f *flattening) merge(v value, merge *yaml.Node) {
	sources := []*yaml.Node{merge}
	if list := node.Resolve(merge); list.Kind == yaml.SequenceNode {
		sources = list.Content
	}
	for _, source := range sources {
		if source = node.Resolve(source); source.Kind != yaml.MappingNode {
			v.errorAt(v.at.OnLine(merge.Line), "'<<' merges only mappings; give it an alias of one, or a list of such")
		} else if !f.merged[source] {
			f.merged[source] = true
			f.add(v, source)
		}
	}
}
