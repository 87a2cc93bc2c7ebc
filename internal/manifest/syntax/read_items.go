package syntax

import (
	"errors"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/parallel"
)

const batchBytes = 32 << 10

// itemList is a document with a long block of "items", cut up so that every
// core can parse a part. The cuts are guesses from the look of the lines. A
// wrong one, as inside quotes or between an anchor and its alias, leaves a
// part that doesn't parse.
type itemList struct {
	envelope string // the document with blank lines for the items
	keyLine  int
	batches  []batch
	count    int
}

type batch struct {
	text string
	line int
}

func findItems(text string) (itemList, bool) {
	if len(text) < 2*batchBytes {
		return itemList{}, false
	}
	const key = "\nitems:\n"
	at := strings.Index(text, key) + 1
	if at == 0 && !strings.HasPrefix(text, key[1:]) {
		return itemList{}, false
	}
	head, rest := text[:at+len(key)-1], text[at+len(key)-1:]
	list := itemList{keyLine: strings.Count(head, "\n")}
	indent := rest[:len(rest)-len(strings.TrimLeft(rest, " "))]
	dash, bareDash, deeper := indent+"- ", indent+"-\n", indent+" "

	size, number, firstLine, mayCut := 0, list.keyLine+1, list.keyLine+1, false
	cut := func() {
		list.batches = append(list.batches, batch{rest[:size], firstLine})
		rest, size, firstLine = rest[size:], 0, number
	}
	for line := range strings.Lines(rest) {
		empty := isBlankOrComment(line)
		if strings.HasPrefix(line, dash) || line == bareDash {
			list.count++
			if mayCut && size >= batchBytes {
				cut()
			}
		} else if !empty && !strings.HasPrefix(line, deeper) {
			break
		}
		mayCut = !empty // which item a comment belongs to is for the parser to say
		size, number = size+len(line), number+1
	}
	cut()
	list.envelope = head + strings.Repeat("\n", number-list.keyLine-1) + rest
	return list, list.count > 0
}

// parse returns the document, or nil if it has to be parsed in one piece.
func (l itemList) parse(line int) *yaml.Node {
	root, err := decode(l.envelope, line)
	if err != nil || root.Kind != yaml.MappingNode || root.Style != 0 || node.HasAlias(root) {
		return nil
	}
	items := node.Get(root, "items")
	if items == nil || items.Line != line+l.keyLine-1 || !node.IsNull(items) {
		return nil
	}
	parts := make([]*yaml.Node, len(l.batches))
	err = parallel.Each(len(parts), func(i int) (err error) {
		parts[i], err = decode(l.batches[i].text, line+l.batches[i].line-1)
		if err == nil && parts[i].Kind != yaml.SequenceNode {
			return errors.New("not a list")
		}
		return err
	})
	if err != nil {
		return nil
	}
	*items = *parts[0]
	for _, part := range parts[1:] {
		items.Content = append(items.Content, part.Content...)
	}
	return root
}
