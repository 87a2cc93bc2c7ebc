package migrate

import (
	"errors"
	"os"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest/syntax"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/text"
)

// editor changes a kustomization, and keeps as much of its text as it can.
type editor struct {
	original []byte
	decoded  string
	docs     []syntax.Document
	// doc is the kustomization as edited so far.
	doc *yaml.Node
}

func newEditor(file string) (*editor, error) {
	if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("its kustomization is a link, which other folders may share")
	}
	e := &editor{}
	var err error
	if e.original, err = os.ReadFile(file); err != nil {
		return nil, err
	}
	if e.decoded, err = text.Decode(e.original); err != nil {
		return nil, err
	}
	if e.docs, err = syntax.Parse(text.UnixLines(e.decoded)); err != nil {
		return nil, err
	}
	for _, doc := range e.docs {
		if doc.Root != nil {
			e.doc = node.Clone(doc.Root)
			return e, nil
		}
	}
	return nil, errors.New("its kustomization is empty")
}

// dropLists removes the generator lists, and has "generators:" take their place
// if the kustomization has none yet.
func (e *editor) dropLists() {
	for i := len(e.doc.Content) - 2; i >= 0; i -= 2 {
		if field := e.doc.Content[i].Value; isListField(field) {
			node.Delete(e.doc, field)
			if node.Get(e.doc, generatorsField) == nil {
				e.doc.Content = slices.Insert(e.doc.Content, i, node.String(generatorsField), list())
			}
		}
	}
}

// list returns a field's list, which it creates if need be.
func (e *editor) list(field string) *yaml.Node {
	if current := node.Get(e.doc, field); node.IsNull(current) {
		node.Set(e.doc, field, list())
	}
	return node.Get(e.doc, field)
}

// insert adds an entry to a list, at an index or at the end if that is negative.
func (e *editor) insert(field string, index int, entry *yaml.Node) {
	entries := e.list(field)
	if index < 0 {
		index = len(entries.Content)
	}
	entries.Content = slices.Insert(entries.Content, index, entry)
}

// remove takes an entry out of a list, and returns where it was or -1.
func (e *editor) remove(field, entry string) int {
	entries := e.list(field)
	index := slices.IndexFunc(entries.Content, func(n *yaml.Node) bool { return node.Text(n) == entry })
	if index >= 0 {
		entries.Content = slices.Delete(entries.Content, index, index+1)
	}
	return index
}

// content returns the edited file, in the encoding and with the line ends that it had.
func (e *editor) content() ([]byte, error) {
	if entries := node.Get(e.doc, resourcesField); entries != nil && len(entries.Content) == 0 {
		node.Delete(e.doc, resourcesField)
	}
	roots := make([]*yaml.Node, len(e.docs))
	first := slices.IndexFunc(e.docs, func(doc syntax.Document) bool { return doc.Root != nil })
	for i, doc := range e.docs {
		roots[i] = doc.Root
	}
	roots[first] = e.doc
	revised, err := syntax.Revise(e.docs, roots, false)
	return text.EncodeLike(e.original, text.RestoreLines(revised, e.decoded)), err
}
