package syntax

import (
	"errors"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

var (
	errNotText   = errors.New("a string is not valid UTF-8")
	errMalformed = errors.New("a YAML node is malformed")
	errNotJSON   = errors.New("a number or boolean is spelled in a way that JSON does not allow")
)

// maxSimpleKey is the longest key that parsers take without a "?" before it.
const maxSimpleKey = 1000

// layout is the indentation of written YAML.
type layout struct {
	indent     int // of a mapping below its key, from 1 to 9
	listIndent int // of a dash below its key
}

// standard returns the layout of kubectl, kpt and kustomize.
func standard() layout { return layout{indent: 2} }

// AppendDocument appends a document that stands alone: an alias whose anchor
// is elsewhere is written out.
func AppendDocument(out []byte, root *yaml.Node) ([]byte, error) {
	w := writer{layout: standard(), out: out}
	w.document(root)
	return w.out, w.err
}

// AppendItem appends a list item that stands alone, its dash in column 0.
func AppendItem(out []byte, item *yaml.Node) ([]byte, error) {
	w := writer{layout: standard(), out: out}
	w.item(item, 0)
	return w.out, w.err
}

func isBlockCollection(n *yaml.Node) bool { return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 }

type writer struct {
	layout
	out        []byte
	err        error
	anchors    map[string]*yaml.Node // what each name means at this point
	fragment   bool                  // anchors may have been written by someone else
	contentEnd int                   // the end of the last line that is no comment
	afterDash  bool                  // the line is already indented, by a dash
}

func (w *writer) document(root *yaml.Node) {
	w.comment(root.HeadComment, 0)
	if !isBlockCollection(root) {
		w.inline(root, false)
		w.endLine(strings.TrimSpace(root.LineComment + innerComments(root)))
	} else {
		if w.properties(root) {
			w.breakLine("")
		}
		w.entries(root, 0)
	}
	w.comment(root.FootComment, 0)
}

func (w *writer) entries(n *yaml.Node, column int) {
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			w.item(item, column)
		}
		return
	}
	for i := 0; i+1 < len(n.Content); i += 2 {
		w.pair(n.Content[i], n.Content[i+1], column)
		if key := n.Content[i]; key.FootComment != "" {
			w.comment(key.FootComment, column)
			if i+2 < len(n.Content) {
				w.write("\n") // or it would be read as the next key's comment
			}
		}
	}
}

func (w *writer) pair(key, value *yaml.Node, column int) {
	w.comment(key.HeadComment, column)
	if !isBlockCollection(value) {
		w.comment(value.HeadComment, column)
	}
	w.pad(column)
	if w.key(key, false) {
		w.write("\n")
		w.pad(column)
	}
	w.write(":")
	comment := joinComments(key.LineComment, value.LineComment)
	if value = w.followLostAlias(value); !isBlockCollection(value) {
		w.leaf(value, column, comment)
	} else {
		w.write(" ")
		w.properties(value)
		w.breakLine(comment)
		below := column + w.indent
		if value.Kind == yaml.SequenceNode {
			below = column + w.listIndent
		}
		w.comment(value.HeadComment, below)
		w.entries(value, below)
	}
	w.comment(value.FootComment, column)
}

// key writes a mapping's key and reports whether it took the explicit form.
func (w *writer) key(key *yaml.Node, inFlow bool) (explicit bool) {
	start := len(w.out)
	w.inline(key, inFlow)
	if key.Kind == yaml.AliasNode {
		w.write(" ")
	}
	if key.Kind == yaml.ScalarNode && len(w.out)-start <= maxSimpleKey {
		return false
	}
	w.out = append(w.out[:start], "? "+string(w.out[start:])...)
	return true
}

func (w *writer) item(item *yaml.Node, column int) {
	w.comment(item.HeadComment, column)
	w.pad(column)
	w.write("-")
	if value := w.followLostAlias(item); !isBlockCollection(value) {
		w.leaf(value, column, item.LineComment)
	} else {
		w.write(" ")
		if w.properties(value) || item.LineComment != "" {
			w.breakLine(item.LineComment)
		} else {
			w.afterDash = true
		}
		w.entries(value, column+len("- "))
	}
	w.comment(item.FootComment, column)
}

// leaf finishes the line of a key or dash with anything but a block collection.
func (w *writer) leaf(n *yaml.Node, column int, comment string) {
	w.write(" ")
	switch {
	case isBlockScalar(n):
		w.properties(n)
		w.blockScalar(n, column, comment)
	case n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 && n.Anchor == "" && n.Tag == yaml.NodeTagNull:
		w.breakLine(comment)
	default:
		w.inline(n, false)
		w.endLine(strings.TrimSpace(comment + innerComments(n)))
	}
}

// innerComments gathers the comments of a flow collection, which is written on
// one line and so can only have them at its end.
func innerComments(n *yaml.Node) string {
	var all strings.Builder
	for _, child := range n.Content {
		for _, comment := range []string{child.HeadComment, child.LineComment, innerComments(child), child.FootComment} {
			if comment != "" {
				all.WriteString(" " + strings.TrimSpace(comment))
			}
		}
	}
	return all.String()
}

func (w *writer) inline(n *yaml.Node, inFlow bool) {
	n = w.followLostAlias(n)
	w.properties(n)
	switch n.Kind {
	case yaml.ScalarNode:
		w.inlineScalar(n, inFlow)
	case yaml.AliasNode:
		w.write("*", n.Value)
	case yaml.SequenceNode:
		w.write("[")
		for i, item := range n.Content {
			w.separate(i)
			w.inline(item, true)
		}
		w.write("]")
	case yaml.MappingNode:
		w.write("{")
		for i := 0; i+1 < len(n.Content); i += 2 {
			w.separate(i)
			w.key(n.Content[i], true)
			w.write(": ")
			w.inline(n.Content[i+1], true)
		}
		w.write("}")
	default:
		w.err = errMalformed
	}
}

// followLostAlias returns an alias's value if its name doesn't mean that here.
func (w *writer) followLostAlias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode && n.Alias != nil && !w.fragment && w.anchors[n.Value] != n.Alias {
		return n.Alias
	}
	return n
}

// properties writes a node's anchor and tag, each with a space after it, and
// reports whether it had any.
func (w *writer) properties(n *yaml.Node) bool {
	start := len(w.out)
	if n.Anchor != "" {
		if w.anchors == nil {
			w.anchors = map[string]*yaml.Node{}
		}
		w.anchors[n.Anchor] = n
		w.write("&", n.Anchor, " ")
	}
	if n.Style&yaml.TaggedStyle != 0 && n.Tag != "" {
		w.write(tagText(n.Tag), " ")
	}
	return len(w.out) > start
}
