package syntax

import (
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

var errChanged = errors.New("it can't be edited without changing its meaning; simplify its YAML")

// Revise returns a stream with new content and as much as possible of its old
// text. roots says what each document becomes: its own Root leaves it alone,
// and nil removes it. Any further roots are added in the manner of the last
// document, or if there is none as asJSON says. The result is empty if nothing
// is left, and is known to read back as roots.
func Revise(docs []Document, roots []*yaml.Node, asJSON bool) (string, error) {
	var out stream
	f := newFormat(asJSON)
	for i, root := range roots {
		if i >= len(docs) {
			text, err := f.document(root)
			if err != nil {
				return "", err
			}
			out.add(text, f.json)
			continue
		}
		doc := docs[i]
		if doc.Root != nil {
			f = formatOf(doc)
		}
		if doc.Root != nil && root == nil {
			out.skip(doc)
			continue
		}
		text, err := reviseText(doc, root, f, i < len(roots)-1 && !doc.JSON)
		if err != nil {
			return "", err
		}
		out.keep(doc.Marker, text)
	}
	if !out.hasText {
		return "", nil
	}
	if !readsAs(out.String(), roots...) {
		return "", errChanged
	}
	return out.String(), nil
}

// reviseText edits a document's text, or failing that encodes it anew. One that
// is followed needs a final line break, which can change a block scalar's value.
func reviseText(doc Document, root *yaml.Node, f format, followed bool) (string, error) {
	mayEnd := func(text string) bool { return !followed || strings.HasSuffix(text, "\n") }
	if root == nil || root == doc.Root && mayEnd(doc.Text) {
		return doc.Text, nil
	}
	if text, ok := patch(doc, root, f); ok {
		if mayEnd(text) && readsAs(text, root) {
			return text, nil
		}
		if readsAs(text+"\n", root) {
			return text + "\n", nil
		}
	}
	text, err := f.document(root)
	if strings.Contains(doc.Marker, "-") && !strings.HasSuffix(doc.Marker, "\n") {
		text = "\n" + text
	}
	return text, err
}

func readsAs(text string, roots ...*yaml.Node) bool {
	docs, err := Parse(text)
	docs = slices.DeleteFunc(docs, func(doc Document) bool { return doc.Root == nil })
	roots = slices.DeleteFunc(slices.Clone(roots), func(root *yaml.Node) bool { return root == nil })
	return err == nil && slices.EqualFunc(docs, roots, func(doc Document, root *yaml.Node) bool { return node.Equal(doc.Root, root) })
}

const plainMarker = "---\n"

// stream joins documents, with the markers that they need and no more.
type stream struct {
	strings.Builder
	hasText    bool   // more than markers and space
	open       bool   // the last document has text
	lostFirst  bool   // the first document, which had no marker, was removed
	lostMarker string // of a removed document, which the JSON values after it shared
}

func (s *stream) skip(doc Document) {
	if doc.Marker != "" {
		s.lostMarker = plainMarker
	} else if s.Len() == 0 {
		s.lostFirst = true
	}
}

func (s *stream) keep(marker, text string) {
	switch {
	case marker == "":
		marker = s.lostMarker
	case marker == plainMarker && s.lostFirst && s.Len() == 0:
		marker = ""
	}
	s.WriteString(marker)
	s.WriteString(text)
	s.lostMarker, s.open = "", !isBlank(text) || !strings.HasSuffix(marker, plainMarker) && s.Len() > 0
	s.hasText = s.hasText || !isBlank(text)
}

func (s *stream) add(text string, isJSON bool) {
	if s.Len() > 0 && !strings.HasSuffix(s.String(), "\n") {
		s.WriteString("\n")
	}
	// kubectl reads a stream of JSON values only if nothing is between them.
	if onlyJSON := isJSON && !strings.Contains(s.String(), "\n---"); s.open && !onlyJSON {
		s.WriteString(plainMarker)
	}
	s.WriteString(text)
	s.hasText, s.open = true, true
}
