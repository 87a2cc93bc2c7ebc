package manifest

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest/syntax"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

// List is a ResourceList: what a host sends to the function, and gets back.
type List struct {
	Items          []*yaml.RNode
	FunctionConfig *yaml.RNode
	Results        []*report.Result
	// Bare says that the input was no ResourceList but one resource, as
	// kustomize sends to a legacy plugin. That resource is the FunctionConfig.
	Bare bool
}

// ReadList reads a ResourceList in YAML or JSON. It returns nil after logging
// an error.
func ReadList(r io.Reader, log *report.Log) *List {
	list, err := readList(r)
	if err != nil {
		log.Add(problem("standard input", err))
		return nil
	}
	return list
}

func readList(r io.Reader) (*List, error) {
	doc, err := readOnlyDocument(r)
	if err != nil {
		return nil, err
	}
	root, list := doc.Root, &List{}
	if node.Text(root, "kind") != "ResourceList" {
		list.FunctionConfig, list.Bare = yaml.NewRNode(root), true
		return list, nil
	}
	if err := checkSpelling(root); err != nil {
		return nil, err
	}
	if list.Items, err = readItems(node.Get(root, "items"), doc.Expansion > 0); err != nil {
		return nil, err
	}
	if config := node.Get(root, "functionConfig"); !node.IsNull(config) {
		if config.Kind != yaml.MappingNode {
			return nil, &syntax.Error{Line: config.Line, Message: "functionConfig is not a mapping; send a resource, or leave it out"}
		}
		list.FunctionConfig = yaml.NewRNode(node.Copy(config))
	}
	if results := node.Get(root, "results"); results != nil && results.Decode(&list.Results) != nil {
		return nil, &syntax.Error{Line: results.Line, Message: "results is not a list of function results; check the function that ran before"}
	}
	list.Results = slices.DeleteFunc(list.Results, func(r *report.Result) bool { return r == nil })
	return list, nil
}

// checkSpelling keeps a field in the wrong case from passing as an absent one.
func checkSpelling(list *yaml.Node) error {
	for key, value := range node.Fields(list) {
		for _, known := range []string{"items", "functionConfig"} {
			if key != known && strings.EqualFold(key, known) {
				return &syntax.Error{Line: value.Line, Message: fmt.Sprintf("a ResourceList has no field %q; write %q", key, known)}
			}
		}
	}
	return nil
}

func readOnlyDocument(r io.Reader) (*syntax.Document, error) {
	const advice = `; send a ResourceList, or use "mintage render -" for plain manifests`
	data, err := ReadAll(r)
	if err != nil {
		return nil, err
	}
	budget := budgetFor(len(data))
	docs, err := parseWith(syntax.ParseList, data)
	if err != nil {
		return nil, err
	}
	if err := budget.spend(docs); err != nil {
		return nil, err
	}
	docs = slices.DeleteFunc(docs, func(doc syntax.Document) bool { return node.IsNull(doc.Root) })
	switch {
	case len(docs) == 0:
		return nil, errors.New("the input is empty" + advice)
	case len(docs) > 1:
		return nil, errors.New("the input has several documents" + advice + "; under Helm 3, add --post-renderer-args post-render")
	case node.Text(docs[0].Root, "kind") == "":
		return nil, errors.New("the input has no kind" + advice)
	}
	return &docs[0], nil
}

func readItems(list *yaml.Node, hasAliases bool) ([]*yaml.RNode, error) {
	switch {
	case node.IsNull(list):
		return nil, nil
	case list.Kind != yaml.SequenceNode:
		return nil, &syntax.Error{Line: list.Line, Message: "items is not a list; send a list of resources"}
	case len(list.Content) > syntax.MaxResources:
		return nil, syntax.TooManyResources()
	}
	items := make([]*yaml.RNode, len(list.Content))
	for i, item := range list.Content {
		if hasAliases {
			item = standAlone(item)
		}
		if item.Kind != yaml.MappingNode {
			return nil, &syntax.Error{Line: item.Line, Message: fmt.Sprintf("items[%d] is not a mapping; send only resources", i)}
		}
		if err := checkMetadata(item); err != nil {
			return nil, fmt.Errorf("items[%d]: %w", i, err)
		}
		items[i] = yaml.NewRNode(item)
	}
	return items, nil
}

// WriteList writes a ResourceList, or nothing if it can't be encoded.
func WriteList(w io.Writer, rl *List) error {
	head := "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n"
	if len(rl.Items) == 0 {
		head = head[:len(head)-1] + " []\n"
	}
	items, err := encodeEach(rl.Items, func(out []byte, i int) ([]byte, error) {
		return syntax.AppendItem(out, rl.Items[i].YNode())
	})
	if err != nil {
		return err
	}
	tail, err := encodeTail(rl)
	if err != nil {
		return err
	}
	return writeAll(w, slices.Concat([][]byte{[]byte(head)}, items, [][]byte{tail}))
}

// encodeTail returns the fields that follow the items.
func encodeTail(rl *List) ([]byte, error) {
	tail := node.Mapping()
	if !rl.FunctionConfig.IsNil() {
		node.Append(tail, "functionConfig", rl.FunctionConfig.YNode())
	}
	if len(rl.Results) > 0 {
		var results yaml.Node
		if err := results.Encode(rl.Results); err != nil {
			return nil, fmt.Errorf("cannot encode the results: %w", err)
		}
		node.Append(tail, "results", &results)
	}
	if len(tail.Content) == 0 {
		return nil, nil
	}
	return syntax.AppendDocument(nil, tail)
}
