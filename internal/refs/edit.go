package refs

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// lookUp returns the node at p, or nil, and whether other fields may share it.
func (p path) lookUp(doc *yaml.Node) (n *yaml.Node, shared bool) {
	n = node.Resolve(doc)
	for _, s := range p {
		if n == nil {
			break
		}
		written := s.writtenIn(n)
		if written == nil && s.index == byKey {
			n, shared = node.Get(n, s.key), true // merged in, if it is there at all
			continue
		}
		n = node.Resolve(written)
		shared = shared || n != nil && (n != written || n.Anchor != "")
	}
	return n, shared
}

func (p path) text(doc *yaml.Node) string {
	n, _ := p.lookUp(doc)
	return node.Text(n)
}

// writtenIn returns the child as it is written in parent, perhaps an alias.
func (s step) writtenIn(parent *yaml.Node) *yaml.Node {
	switch {
	case parent.Kind == yaml.SequenceNode && s.index >= 0 && s.index < len(parent.Content):
		return parent.Content[s.index]
	case parent.Kind == yaml.MappingNode && s.index == byKey:
		if i := 2 * s.entry; i+1 < len(parent.Content) && node.Resolve(parent.Content[i]).Value == s.key {
			return parent.Content[i+1]
		}
		for i := 0; i+1 < len(parent.Content); i += 2 {
			if node.Resolve(parent.Content[i]).Value == s.key {
				return parent.Content[i+1]
			}
		}
	}
	return nil
}

// own returns the node at p, which must exist, after making sure that an edit
// of it shows nowhere else in doc.
func (p path) own(doc *yaml.Node) *yaml.Node {
	n := node.Resolve(doc)
	for _, s := range p {
		child := s.writtenIn(n)
		switch {
		case child == nil:
			child = bareCopy(node.Get(n, s.key))
			node.Set(n, s.key, child)
		case child.Kind == yaml.AliasNode:
			expand(child)
		default:
			handOver(doc, child)
		}
		n = child
	}
	return n
}

// handOver gives an anchor, with a copy of its value, to its first alias.
func handOver(doc, anchored *yaml.Node) {
	if anchored.Anchor == "" {
		return
	}
	var heir *yaml.Node
	visit(doc, func(n *yaml.Node) {
		switch {
		case n.Alias != anchored:
		case heir == nil:
			heir = n
			expand(heir)
		default:
			n.Alias = heir
		}
	})
	if heir != nil {
		heir.Anchor, anchored.Anchor = anchored.Anchor, ""
	}
}

// expand turns an alias into a copy of what it stands for.
func expand(alias *yaml.Node) {
	value := bareCopy(alias)
	value.HeadComment, value.FootComment = alias.HeadComment, alias.FootComment
	if value.Kind == yaml.ScalarNode || value.Style&yaml.FlowStyle != 0 {
		value.LineComment = alias.LineComment
	} else if alias.LineComment != "" && len(value.Content) > 0 {
		value.Content[0].HeadComment = alias.LineComment // A block has no line to end.
	}
	*alias = *value
}

// bareCopy copies a value without its comments and its place in the file.
func bareCopy(n *yaml.Node) *yaml.Node {
	bare := node.Copy(n)
	visit(bare, func(n *yaml.Node) {
		n.HeadComment, n.LineComment, n.FootComment, n.Line, n.Column = "", "", "", 0, 0
	})
	return bare
}

// setText adds quotes only where the text would otherwise not be a string.
func setText(scalar *yaml.Node, text string) {
	scalar.Value, scalar.Tag = text, yaml.NodeTagString
	if scalar.Style == 0 && node.String(text).Style != 0 && (text == "" || yaml.IsValueNonString(text)) {
		scalar.Style = yaml.DoubleQuotedStyle
	}
}

// markAgreeingAliases finds the scalars whose every use is the same reference.
// Those are rewritten where they stand, and their anchors survive.
func markAgreeingAliases(doc *yaml.Node, refs []Ref) {
	if len(refs) == 0 {
		return
	}
	type use struct {
		scalar                *yaml.Node
		kind, name, namespace string
		scope                 Scope
		nth                   int
	}
	uses, agreeing := make([]use, len(refs)), map[use]int{}
	for i, r := range refs {
		if !r.Output && !r.ReadOnly && !r.Several {
			scalar, _ := r.path.lookUp(doc)
			uses[i] = use{scalar, r.Kind, r.Name, r.Namespace, r.Scope, r.nth}
			agreeing[uses[i]]++
		}
	}
	all := map[*yaml.Node]int{}
	countUses(doc, all)
	visit(doc, func(n *yaml.Node) {
		for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
			all[node.Resolve(n.Content[i])]++ // A key can be shared too.
		}
	})
	for i, u := range uses {
		refs[i].aliasesAgree = u.scalar != nil && agreeing[u] == all[u.scalar]
	}
}

func countUses(n *yaml.Node, uses map[*yaml.Node]int) {
	switch n = node.Resolve(n); n.Kind {
	case yaml.MappingNode:
		for _, value := range node.Fields(n) {
			countUses(value, uses)
		}
	case yaml.SequenceNode:
		for _, item := range n.Content {
			countUses(item, uses)
		}
	default:
		uses[n]++
	}
}

// visit calls f for each node as it is written, without following aliases.
func visit(n *yaml.Node, f func(*yaml.Node)) {
	f(n)
	for _, child := range n.Content {
		visit(child, f)
	}
}

func isText(n *yaml.Node) bool { return !node.IsNull(n) && n.Kind == yaml.ScalarNode }
