// Package naming holds what the function and the cluster plugin must agree on:
// content hashes, the API server's rules for names, and our labels and
// annotations.
package naming

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// The kinds that are named after their content.
const (
	ConfigMap = "ConfigMap"
	Secret    = "Secret"
)

const (
	// hashDigits are the hex digits, less those that could spell a word.
	hashDigits = "gh2k456789mbcdtf"
	hashLength = 10
	// base64Width is where kustomize breaks base64 into lines.
	base64Width = 70
)

// Content is the part of a ConfigMap or Secret that its name depends on, as it
// stands in the manifest. A nil map is an absent field, which hashes
// differently from an empty one.
type Content struct {
	Kind, Type                   string
	Data, BinaryData, StringData map[string]string

	// typed holds the values of a hand-written object that aren't strings.
	typed map[entry]any
}

// entry includes the text, so that a value edited after ContentOf is a string.
type entry struct{ field, key, text string }

// ContentOf returns the content of a ConfigMap, Secret or SealedSecret.
func ContentOf(doc *yaml.Node) Content {
	if IsSealedSecret(doc) {
		return sealedContent(doc)
	}
	c := Content{Kind: node.Text(doc, "kind"), Type: node.Text(doc, "type")}
	c.Data = c.read(doc, "data")
	c.BinaryData = c.read(doc, "binaryData")
	c.StringData = c.read(doc, "stringData")
	return c
}

func (c *Content) read(doc *yaml.Node, field string) map[string]string {
	mapping := node.Get(doc, field)
	values := node.StringMap(mapping)
	for key, value := range node.Fields(mapping) {
		if value.ShortTag() == yaml.NodeTagString {
			continue
		}
		if typed, ok := asJSONValue(value); ok {
			if c.typed == nil {
				c.typed = map[entry]any{}
			}
			c.typed[entry{field, key, values[key]}] = typed
		}
	}
	return values
}

// asJSONValue takes a value through JSON and back, as kustomize does, which
// rounds large integers and respells dates.
func asJSONValue(n *yaml.Node) (value any, ok bool) {
	var decoded any
	if n.Decode(&decoded) != nil {
		return nil, false
	}
	encoded, err := json.Marshal(decoded)
	return value, err == nil && json.Unmarshal(encoded, &value) == nil
}

// Hash returns the suffix that kustomize gives an object with this content.
func (c Content) Hash() string {
	// The fields are in the order of their JSON keys.
	var input struct {
		BinaryData any     `json:"binaryData,omitempty"`
		Data       any     `json:"data"`
		Kind       string  `json:"kind"`
		Name       string  `json:"name"`
		StringData any     `json:"stringData,omitempty"`
		Type       *string `json:"type,omitempty"`
	}
	input.Kind, input.Data = c.Kind, ""
	if c.Data != nil {
		input.Data = c.jsonObject("data", c.Data)
	}
	if c.Kind == Secret {
		input.Type, input.StringData = &c.Type, c.jsonObject("stringData", c.StringData)
	} else {
		input.BinaryData = c.jsonObject("binaryData", c.BinaryData)
	}
	encoded, _ := json.Marshal(input) // only strings, and values that came from JSON.
	return Suffix(encoded)
}

func (c Content) jsonObject(field string, values map[string]string) any {
	if values == nil {
		return nil
	}
	if c.typed == nil {
		return values
	}
	object := make(map[string]any, len(values))
	for key, text := range values {
		object[key] = text
		if typed, ok := c.typed[entry{field, key, text}]; ok {
			object[key] = typed
		}
	}
	return object
}

// Suffix returns kustomize's ten-character encoding of the input's SHA-256.
func Suffix(digestInput []byte) string {
	sum := sha256.Sum256(digestInput)
	var suffix [hashLength]byte
	for i, b := range sum[:hashLength/2] {
		suffix[2*i], suffix[2*i+1] = hashDigits[b>>4], hashDigits[b&0xf]
	}
	return string(suffix[:])
}

// Base64 encodes a value of a Secret's data or a ConfigMap's binaryData as
// kustomize does, in lines. The line breaks are hashed too, so a long value in
// any other layout gives the object another name.
func Base64(value []byte) string {
	return wrap(base64.StdEncoding.EncodeToString(value))
}

func wrap(encoded string) string {
	if len(encoded) < base64Width {
		return encoded
	}
	var lines strings.Builder
	lines.Grow(len(encoded) + len(encoded)/base64Width + 1)
	for start := 0; start < len(encoded); start += base64Width {
		lines.WriteString(encoded[start:min(start+base64Width, len(encoded))])
		lines.WriteByte('\n')
	}
	return lines.String()
}
