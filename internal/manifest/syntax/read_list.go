package syntax

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// ParseList is Parse for the ResourceList of a host, which is written anew and
// never patched. Its documents have only a Root and an Expansion.
//
// Nodes take 15 times the memory of their text, and nearly half of them are keys.
// So a long list is read part by part, and its items share their keys.
// Such a key has no line, and may be replaced but never edited.
func ParseList(stream string) ([]Document, error) {
	if list := findItems(stream); len(list.parts) > 1 && list.count <= MaxResources {
		if doc, ok := list.parse(); ok {
			return []Document{doc}, nil
		}
	}
	return Parse(stream)
}

const partBytes = 64 << 10

// itemList is a document whose block of "items" is cut into parts, by the look of
// its lines. A wrong cut, as inside quotes or between an anchor and its alias,
// leaves a part that doesn't parse.
type itemList struct {
	before, after string
	parts         []part
	count         int
}

type part struct {
	text string
	line int
}

func findItems(text string) (list itemList) {
	const key = "items:\n"
	start := strings.Index(text, "\n"+key) + 1
	if !strings.HasPrefix(text[start:], key) {
		return list
	}
	list.before, list.after = text[:start+len(key)], text[start+len(key):]
	indent := list.after[:len(list.after)-len(strings.TrimLeft(list.after, " "))]

	size, number, mayCut := 0, strings.Count(list.before, "\n")+1, false
	cut := func() {
		taken := list.after[:size]
		list.parts = append(list.parts, part{taken, number})
		list.after, size, number = list.after[size:], 0, number+strings.Count(taken, "\n")
	}
	for line := range strings.Lines(list.after) {
		rest, isIndented := strings.CutPrefix(line, indent)
		isEmpty := isBlankOrComment(line)
		if isIndented && (strings.HasPrefix(rest, "- ") || rest == "-\n") {
			if list.count++; mayCut && size >= partBytes {
				cut()
			}
		} else if !isEmpty && (!isIndented || rest[0] != ' ') {
			break
		}
		// Which item a comment belongs to is for the parser to say.
		size, mayCut = size+len(line), !isEmpty
	}
	cut()
	return list
}

// parse reports false if the document must be read in one piece. That includes
// every fault in it, so that the error is the same.
func (l itemList) parse() (doc Document, ok bool) {
	last := l.parts[len(l.parts)-1]
	keyLine := l.parts[0].line - 1
	blanks := strings.Repeat("\n", last.line+strings.Count(last.text, "\n")-keyLine-1)
	root, err := decode(l.before+blanks+l.after, 1)
	items := node.Get(root, "items")
	if err != nil || root.Style != 0 || items == nil || items.Line != keyLine || !node.IsNull(items) || node.HasAlias(root) {
		return doc, false
	}
	if _, err := check(root, 0); err != nil {
		return doc, false
	}
	keys := map[string]*yaml.Node{}
	for i, p := range l.parts {
		list, err := decode(p.text, p.line)
		if err != nil || list.Kind != yaml.SequenceNode {
			return doc, false
		}
		expansion, err := check(list, 1)
		if err != nil {
			return doc, false
		}
		shareKeys(list, keys)
		if doc.Expansion = cappedSum(doc.Expansion, expansion); i == 0 {
			*items = *list
		} else {
			items.Content = append(items.Content, list.Content...)
		}
	}
	doc.Root = root
	return doc, true
}

// shareKeys gives the block mappings below n one node for each plain key.
func shareKeys(n *yaml.Node, shared map[string]*yaml.Node) {
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode || n.Style != 0 || i%2 == 1 || !isBare(child) {
			shareKeys(child, shared)
		} else if first := shared[child.Value]; first != nil {
			n.Content[i] = first
		} else {
			shared[child.Value], child.Line, child.Column = child, 0, 0
		}
	}
}

// isBare reports whether n is a string and nothing more.
func isBare(n *yaml.Node) bool {
	return n.Tag == yaml.NodeTagString && n.Style == 0 && n.Anchor == "" && n.HeadComment == "" && n.LineComment == "" && n.FootComment == ""
}
