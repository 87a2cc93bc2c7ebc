package syntax

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// patcher finds small edits that make a document's text say something else. It
// knows the usual ways to write YAML, not all, so its result must be checked.
type patcher struct {
	*source
	format
	edits  []edit              // in the order of the text
	intact map[*yaml.Node]bool // anchored nodes that needed no edit
}

type edit struct {
	start, end int
	text       string
}

// patch returns the text of doc, edited to hold root.
func patch(doc Document, root *yaml.Node, f format) (string, bool) {
	p := patcher{source: newSource(doc), format: f, intact: map[*yaml.Node]bool{}}
	if !p.node(doc.Root, root, false) {
		return "", false
	}
	var out strings.Builder
	done := 0
	for _, e := range p.edits {
		if lines, ok := strings.CutPrefix(e.text, "\n"); ok && e.start < done {
			e.text = lines + "\n" // the line that it was to follow is gone, with its break
		}
		out.WriteString(p.text[done:max(done, e.start)])
		out.WriteString(e.text)
		done = max(done, e.end)
	}
	return out.String() + p.text[done:], true
}

// node edits old into wanted. If it can't it edits nothing, and the caller
// writes the whole entry anew.
func (p *patcher) node(old, wanted *yaml.Node, inFlow bool) bool {
	before := len(p.edits)
	done := p.isKept(old, wanted) || p.collection(old, wanted) || p.scalar(old, wanted, inFlow)
	if old.Anchor != "" {
		p.intact[old] = done && len(p.edits) == before
	}
	return done
}

func (p *patcher) isKept(old, wanted *yaml.Node) bool {
	switch {
	case old.Anchor != wanted.Anchor || len(old.Content) > 0:
		return false
	case wanted.Kind == yaml.AliasNode:
		return old.Kind == yaml.AliasNode && old.Value == wanted.Value
	case old.Kind == yaml.AliasNode:
		return p.intact[old.Alias] && node.Equal(old, wanted)
	default:
		return node.Equal(old, wanted)
	}
}

// scalar replaces a value that stands on its key's line with another that can.
func (p *patcher) scalar(old, wanted *yaml.Node, inFlow bool) bool {
	if p.json && wanted.Kind != yaml.ScalarNode || isEmptyScalar(old) {
		return false
	}
	if !inFlow && (hasBlockStyle(old) || isBlockCollection(old) || isBlockScalar(wanted) || isBlockCollection(wanted)) {
		return false
	}
	quoted := *wanted
	if old.Kind == yaml.ScalarNode && wanted.Style == 0 && wanted.ShortTag() == yaml.NodeTagString {
		quoted.Style = old.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	}
	p.replace(p.start(old), p.end(old), p.inline(&quoted, inFlow))
	return true
}

func (p *patcher) replace(start, end int, text string) {
	p.edits = append(p.edits, edit{start, end, text})
}

// collection edits the entries of a mapping or a list, and leaves the text
// between them alone.
func (p *patcher) collection(old, wanted *yaml.Node) bool {
	if old.Kind != wanted.Kind || old.Anchor != wanted.Anchor || len(old.Content) == 0 || len(wanted.Content) == 0 {
		return false
	}
	have, want := p.locate(old), entriesOf(wanted)
	var editor entryEditor
	switch {
	case p.isBracketed(old):
		editor = p.flowEditor(have)
	case old.Style&yaml.FlowStyle == 0:
		editor = blockEditor{p, have}
	default:
		return false
	}
	before, i, j := len(p.edits), 0, 0
	for _, m := range append(matches(have, want), match{len(have), len(want)}) {
		// Before a match, entries that come take the places of those that go.
		for ; i < m.have && j < m.want; i, j = i+1, j+1 {
			p.entry(editor, i, have[i], want[j])
		}
		for ; j < m.want; j++ {
			editor.insert(i, want[j])
		}
		if i < m.have && !editor.remove(i, m.have) {
			p.edits = p.edits[:before]
			return false
		}
		if m.have < len(have) {
			p.entry(editor, m.have, have[m.have], want[m.want])
		}
		i, j = m.have+1, m.want+1
	}
	return true
}

func (p *patcher) entry(editor entryEditor, i int, old, wanted entry) {
	before := len(p.edits)
	if alias := wanted.value; alias == old.value && alias.Kind == yaml.AliasNode && !p.intact[alias.Alias] {
		wanted.value = node.Copy(alias) // it must not follow its anchor's change
	}
	_, inFlow := editor.(flowEditor)
	if old.key != nil && !p.node(old.key, wanted.key, inFlow) || !p.node(old.value, wanted.value, inFlow) {
		p.edits = p.edits[:before]
		editor.rewrite(i, wanted)
	}
}

// entry is a key and its value, or with a nil key a list's item.
type entry struct {
	key, value *yaml.Node
	start, end int // in the old text, a dash included
}

func entriesOf(n *yaml.Node) []entry {
	var entries []entry
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			entries = append(entries, entry{value: item})
		}
		return entries
	}
	for pair := range slices.Chunk(n.Content, 2) {
		entries = append(entries, entry{key: pair[0], value: pair[len(pair)-1]})
	}
	return entries
}

// locate returns the entries of n with their places. Each begins at the first
// thing after the one before, which may be a dash or a question mark.
func (s *source) locate(n *yaml.Node) []entry {
	entries, at := entriesOf(n), s.body(n)
	if s.isBracketed(n) {
		at++
	}
	for i := range entries {
		e := &entries[i]
		e.start = s.skip(at, ",")
		e.end = max(e.start, s.end(e.value))
		at = e.end
	}
	return entries
}

// match pairs an old entry with the wanted one that it has become.
type match struct{ have, want int }

// matches finds, in order, the entries that stay: a mapping's by key, and a
// list's by where they were read.
func matches(have, want []entry) []match {
	type identity struct {
		key          string
		line, column int
	}
	identify := func(e entry) identity {
		if e.key != nil {
			return identity{key: e.key.Value}
		}
		return identity{line: e.value.Line, column: e.value.Column}
	}
	indexes := make(map[identity]int, len(have))
	for i, e := range have {
		indexes[identify(e)] = i
	}
	var found []match
	next := 0
	for j, e := range want {
		if i, ok := indexes[identify(e)]; ok && i >= next {
			found, next = append(found, match{i, j}), i+1
		}
	}
	return found
}
