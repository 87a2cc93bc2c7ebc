package sops

import (
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/dotenv"
	"mintage.dev/mintage/internal/manifest/syntax"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// Outline returns the file with its values still encrypted, for those who want
// only its keys. It is of no use for a binary file.
func (f *File) Outline() []byte {
	var outline []byte
	for line := range strings.Lines(f.text) {
		if f.Format != Dotenv || !strings.HasPrefix(line, "sops_") {
			outline = append(outline, line...)
		}
	}
	return outline
}

// Pairs reads an opened YAML or JSON file that maps keys to plain values, which
// is how such files stand in for a .env file.
func Pairs(plain []byte) ([]dotenv.Entry, error) {
	docs, err := syntax.Parse(string(plain))
	if err != nil || len(docs) != 1 || docs[0].Root == nil || docs[0].Root.Kind != yaml.MappingNode {
		return nil, errors.New("it is not one mapping of keys to values")
	}
	var pairs []dotenv.Entry
	for key, value := range node.Fields(docs[0].Root) {
		if key == "sops" {
			continue // as in an outline
		}
		if err := naming.CheckKey(key); err != nil {
			return nil, err
		}
		if value.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("the value of %s is a list or a mapping, and a key holds text; make it a string, or use the file whole under files", key)
		}
		pairs = append(pairs, dotenv.Entry{Key: key, Value: node.Text(value)})
	}
	return pairs, nil
}
