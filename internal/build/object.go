package build

import (
	"encoding/base64"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/sorted"
)

// Object is a ConfigMap or Secret that the run's generators make. It has no final
// name yet.
type Object struct {
	input.Identity
	// Makers are its generators, in the order they apply.
	Makers []Maker
	// Base is the object of the input that they merge onto, or nil.
	Base *input.Existing

	Content             naming.Content
	Labels, Annotations map[string]string
	Immutable           *bool
	// Sealed, if set, is output in place of Content.Data.
	Sealed Ciphertext
	// SealedValues tells what is known of its ciphertexts, and of those that they replace.
	SealedValues map[string]SealedValue
	// ChangedKeys are the keys whose values differ from the last ones that were sealed.
	ChangedKeys []string
	// IsFirstSealed says that the store had no ciphertext of it.
	IsFirstSealed bool
	// NamesItself says that Mintage adds its suffix even where the host adds the others.
	NamesItself bool

	// Withheld leaves it out of the output, because of the mode or of an error.
	Withheld bool
	// Incomplete says that keys may be missing because of an error that is
	// already reported. Later checks of its content are skipped.
	Incomplete bool
	// HostMerges says that it is half of a merge that kustomize will do.
	HostMerges bool
	// CopyOf is the object that it is distributed from, or nil.
	CopyOf *Object
}

// Maker is a generator with the values that it gave.
type Maker struct {
	*input.Generator
	Values []generators.Value
}

// Ciphertext is a Secret's data in a sealed format.
type Ciphertext interface {
	// AppendTo adds the format's fields to a Secret that has no data yet. That may
	// make another kind of it.
	AppendTo(doc *yaml.Node)
	// Suffix returns that of a Secret of this type, or "" if it is the hash of the ciphertext.
	Suffix(secretType string) string
}

// SealedValue is what a run knows of one value's ciphertext.
type SealedValue struct {
	// Plaintext is nil if the run could not read it.
	Plaintext []byte
	// Version, if known, is the same for all ciphertexts of one value.
	Version string
	// Resealed says that the run has sealed it for other keys, or in another scope or format.
	Resealed bool
}

// IsLok8s reports whether the object must look as lok8s's plugin would have made it.
func (o *Object) IsLok8s() bool { return o.Base == nil && o.Makers[0].Lok8s }

// IsReal reports whether the output gets the object with its real values.
func (o *Object) IsReal() bool {
	return !o.Withheld && !slices.ContainsFunc(o.Makers, func(m Maker) bool { return m.Treatment == input.Dummies })
}

// Document returns the object's manifest, under its plain name.
func (o *Object) Document() *yaml.Node {
	var base *yaml.Node
	if o.Base != nil {
		base = o.Base.Item.Doc
	}
	doc, metadata := node.Mapping(), node.Mapping()
	node.Append(doc, "apiVersion", node.String("v1"))
	node.Append(doc, "kind", node.String(o.Kind))
	node.Append(doc, "metadata", metadata)

	node.Append(metadata, "name", node.String(o.Plain))
	if o.Namespace != "" {
		node.Append(metadata, "namespace", node.String(o.Namespace))
	}
	appendMap(metadata, "labels", o.Labels)
	appendMap(metadata, "annotations", o.Annotations)
	inherit(metadata, node.Get(base, "metadata"), "name", "namespace", "labels", "annotations")

	if o.Content.Type != "" {
		node.Append(doc, "type", node.String(o.Content.Type))
	}
	if o.Immutable != nil {
		node.Append(doc, "immutable", node.Bool(*o.Immutable))
	}
	if o.Sealed != nil {
		o.Sealed.AppendTo(doc)
	} else {
		if o.Content.Data != nil {
			node.Append(doc, "data", node.FromStringMap(o.Content.Data))
		}
		appendMap(doc, "binaryData", o.Content.BinaryData)
		appendMap(doc, "stringData", o.Content.StringData)
	}
	inherit(doc, base, "apiVersion", "kind", "metadata", "type", "immutable", "data", "binaryData", "stringData", "sops", "spec")
	return doc
}

func appendMap(parent *yaml.Node, key string, values map[string]string) {
	if len(values) > 0 {
		node.Append(parent, key, node.FromStringMap(values))
	}
}

// inherit adds the fields of a merge's base that Object doesn't model.
func inherit(mapping, base *yaml.Node, modelled ...string) {
	for key, value := range node.Fields(base) {
		if !slices.Contains(modelled, key) {
			node.Append(mapping, key, node.Copy(value))
		}
	}
}

// ValueOf returns a key's bytes as the API server would store them.
func ValueOf(c naming.Content, key string) ([]byte, bool) {
	if text, ok := c.StringData[key]; ok {
		return []byte(text), true
	}
	text, ok := c.Data[key]
	if ok && c.Kind == naming.ConfigMap {
		return []byte(text), true
	}
	if !ok {
		text, ok = c.BinaryData[key]
	}
	decoded, _ := base64.StdEncoding.DecodeString(text) // a dummy value counts as empty
	return decoded, ok
}

// KeysOf returns the keys in all of the data fields, sorted.
func KeysOf(c naming.Content) []string {
	keys := slices.Collect(maps.Keys(c.Data))
	keys = slices.AppendSeq(keys, maps.Keys(c.BinaryData))
	return sorted.Set(slices.AppendSeq(keys, maps.Keys(c.StringData)))
}
