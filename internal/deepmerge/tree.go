package deepmerge

import (
	"bytes"
	"encoding/json"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/text"
)

func mergeYAML(base, patch []byte) ([]byte, error) {
	merged, err := mergeDocuments(base, patch, "one YAML document", parseYAML)
	if merged == nil {
		return nil, err
	}
	indent := yaml.SequenceIndentStyle(yaml.DeriveSeqIndentStyle(string(base)))
	return yaml.MarshalWithOptions(merged, &yaml.EncoderOptions{SeqIndent: indent})
}

func mergeJSON(base, patch []byte) ([]byte, error) {
	merged, err := mergeDocuments(base, patch, "JSON", parseJSON)
	if merged == nil {
		return nil, err
	}
	var out bytes.Buffer
	if err := json.Indent(&out, appendJSON(nil, merged), "", "  "); err != nil {
		return nil, err
	}
	return append(out.Bytes(), '\n'), nil
}

// mergeDocuments returns nil if both sides are empty.
func mergeDocuments(base, patch []byte, should string, parse func([]byte) (*yaml.Node, bool)) (*yaml.Node, error) {
	b, p, err := parseBoth(base, patch, should, parse)
	switch {
	case err != nil:
		return nil, err
	case node.IsNull(p):
		return b, nil
	}
	return mergeNodes(b, p), nil
}

// parseYAML returns a document free of aliases, which an edit could orphan.
func parseYAML(data []byte) (*yaml.Node, bool) {
	docs, err := manifest.Documents(data)
	if err != nil || len(docs) > 1 {
		return nil, false
	}
	if len(docs) == 0 {
		return nil, true
	}
	return node.Copy(docs[0]), true
}

func parseJSON(data []byte) (*yaml.Node, bool) {
	decoded, err := text.Decode(data)
	data = bytes.TrimSpace([]byte(decoded))
	if err != nil || len(data) > 0 && !json.Valid(data) {
		return nil, false
	}
	return parseYAML(data)
}

func mergeNodes(base, patch *yaml.Node) *yaml.Node {
	if patch.Kind != yaml.MappingNode {
		return patch
	}
	if base == nil || base.Kind != yaml.MappingNode {
		emptied := *patch
		base, emptied.Content = &emptied, nil
	}
	index := make(map[string]int, len(base.Content)/2)
	for i := 0; i < len(base.Content); i += 2 {
		index[base.Content[i].Value] = i
	}
	for entry := range slices.Chunk(patch.Content, 2) {
		key, value := entry[0], entry[1]
		switch i, ok := index[key.Value]; {
		case ok && node.IsNull(value):
			base.Content[i], base.Content[i+1] = nil, nil
		case ok:
			base.Content[i+1] = mergeNodes(base.Content[i+1], value)
		case !node.IsNull(value):
			base.Content = append(base.Content, key, mergeNodes(nil, value))
		}
	}
	base.Content = slices.DeleteFunc(base.Content, func(n *yaml.Node) bool { return n == nil })
	return base
}

// appendJSON keeps the order of keys and the spelling of numbers.
func appendJSON(out []byte, n *yaml.Node) []byte {
	if n.Kind == yaml.ScalarNode {
		if n.Style&yaml.DoubleQuotedStyle == 0 && n.Tag != yaml.NodeTagString {
			return append(out, n.Value...)
		}
		quoted := bytes.NewBuffer(out)
		encoder := json.NewEncoder(quoted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(n.Value) // a string always encodes.
		return quoted.Bytes()
	}
	brackets, separators := "[]", ",,"
	if n.Kind == yaml.MappingNode {
		brackets, separators = "{}", ",:"
	}
	out = append(out, brackets[0])
	for i, child := range n.Content {
		if i > 0 {
			out = append(out, separators[i%2])
		}
		out = appendJSON(out, child)
	}
	return append(out, brackets[1])
}
