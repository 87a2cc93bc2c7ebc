package store

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/store/folder"
)

const (
	apiVersion  = "mintage.dev/v1"
	kind        = "Store"
	localConfig = "config.kubernetes.io/local-config"

	// The resource holds the files of a folder store under these two fields.
	valuesField  = "values"  // in base64
	recordsField = "records" // as text

	threeLines = "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: store}"
)

// IsResource reports whether doc is a Store.
func IsResource(doc *yaml.Node) bool {
	return node.Text(doc, "kind") == kind && node.Text(doc, "apiVersion") == apiVersion
}

// NewResource returns an empty Store.
func NewResource() *yaml.Node {
	doc := node.Mapping()
	node.SetText(doc, apiVersion, "apiVersion")
	node.SetText(doc, kind, "kind")
	node.SetText(doc, "store", "metadata", "name")
	return doc
}

// InPackage returns the store in a Store resource, which a commit edits. A nil
// resource is an error on first need.
func InPackage(resource *yaml.Node, p Package, o Options) *Store {
	s := newStore(inResource{resource, p}, o)
	s.pkg = &p
	return s
}

type inResource struct {
	doc *yaml.Node
	pkg Package
}

func (r inResource) String() string {
	return fmt.Sprintf("the package's Store %q", node.Text(r.doc, "metadata", "name"))
}

func (r inResource) Open(_ context.Context, write bool) (Snapshot, error) {
	switch {
	case r.doc == nil:
		return nil, errors.New("the config says store: package, but the package has no Store; restore its file, or to start " +
			"with new values run \"mintage store init --package\", or add a file with these lines:\n" + threeLines)
	case write && r.pkg.NoPersist != "":
		return nil, fmt.Errorf("a change to %s would be lost: %s", r, r.pkg.NoPersist)
	}
	f := resourceFiles{doc: r.doc, files: map[string][]byte{}}
	for field, mapping := range node.Fields(r.doc) {
		switch field {
		case "apiVersion", "kind", "metadata":
		case valuesField, recordsField:
			if err := f.add(field, mapping); err != nil {
				return nil, fmt.Errorf("%s is damaged: %w; restore its file from Git", r, err)
			}
		default:
			return nil, fmt.Errorf("%s has the unknown field %q; if a newer Mintage wrote it, upgrade", r, field)
		}
	}
	return f, nil
}

type resourceFiles struct {
	byName
	doc   *yaml.Node
	files map[string][]byte
}

func (f resourceFiles) add(field string, mapping *yaml.Node) error {
	if !node.IsNull(mapping) && mapping.Kind != yaml.MappingNode {
		return fmt.Errorf("%s is not a map", field)
	}
	for name, value := range node.Fields(mapping) {
		text := node.Text(value)
		content, err := []byte(text+"\n"), error(nil)
		if field == valuesField {
			content, err = base64.StdEncoding.AppendDecode([]byte{}, []byte(text))
		}
		switch {
		case hasConflict([]byte(text)):
			return fmt.Errorf("%s holds a merge conflict", name)
		case f.files[name] != nil:
			return fmt.Errorf("%s is there twice", name)
		case node.IsNull(value) || value.Kind != yaml.ScalarNode:
			return fmt.Errorf("%s is not a string", name)
		case err != nil:
			return fmt.Errorf("%s is not in base64", name)
		}
		f.files[name] = content
	}
	return nil
}

func (f resourceFiles) Read(name string) ([]byte, error) { return f.files[name], nil }

func (f resourceFiles) List(dir string) ([]string, error) {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.files)), func(name string) bool { return path.Dir(name) != dir }), nil
}

func (f resourceFiles) Torn() bool { return false }

func (f resourceFiles) Close() {}

func (f resourceFiles) Commit(_ context.Context, _ string, changes folder.Changes) error {
	maps.Copy(f.files, changes)
	maps.DeleteFunc(f.files, func(_ string, content []byte) bool { return content == nil })
	values, records := map[string]string{}, map[string]string{}
	for name, content := range f.files {
		if name == headerFile || strings.HasPrefix(name, folder.Private) && strings.HasSuffix(name, recordSuffix) {
			records[name] = strings.TrimSpace(string(content))
		} else {
			values[name] = base64.StdEncoding.EncodeToString(content)
		}
	}
	node.SetText(f.doc, "true", "metadata", "annotations", localConfig)
	recordsNode := node.FromStringMap(records)
	for i := 1; i < len(recordsNode.Content); i += 2 {
		recordsNode.Content[i].Style = yaml.SingleQuotedStyle // JSON is full of the other quotes
	}
	node.Set(node.Resolve(f.doc), recordsField, recordsNode)
	node.Set(node.Resolve(f.doc), valuesField, node.FromStringMap(values))
	return nil
}
