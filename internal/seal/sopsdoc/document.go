// Package sopsdoc writes the data of a Secret as a SOPS document, which sops and
// Flux open with an age or SSH identity.
//
// Only the data is encrypted and authenticated, so the document still opens
// after kpt or kustomize has renamed and relabelled it.
package sopsdoc

import (
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

const (
	encryptedFields = "^(data|stringData)$"
	// formatVersion is the first sops that knows mac_only_encrypted.
	formatVersion = "3.9.0"
)

// CheckMetadataKey reports a label's or annotation's key that a sealed Secret
// can't have: sops would take its value for ciphertext.
func CheckMetadataKey(key string) error {
	if key == "data" || key == "stringData" {
		return fmt.Errorf("sops can't open a Secret with a label or annotation called %s; give it a prefix, as in example.com/%[1]s", key)
	}
	return nil
}

// Document is the sealed data of a Secret. Its JSON is kept in stores, so the
// field names are fixed.
type Document struct {
	Entries      []Entry      `json:"data"`
	Keys         []WrappedKey `json:"age"`
	LastModified string       `json:"lastmodified"`
	MAC          string       `json:"mac"`
}

// Entry is a data key and its encrypted value.
type Entry struct {
	Key        string `json:"key"`
	Ciphertext string `json:"value"`
}

// WrappedKey is the key of the values, as an armored age file for one recipient.
type WrappedKey struct {
	Recipient string `json:"recipient"`
	File      string `json:"enc"`
}

// DataNode returns the value of the Secret's data field.
func (d *Document) DataNode() *yaml.Node {
	data := node.Mapping()
	for _, entry := range d.Entries {
		node.Append(data, entry.Key, node.String(entry.Ciphertext))
	}
	return data
}

// SopsNode returns the value of the Secret's sops field.
func (d *Document) SopsNode() *yaml.Node {
	keys := &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq}
	for _, key := range d.Keys {
		keys.Content = append(keys.Content, node.FromStringMap(map[string]string{"recipient": key.Recipient, "enc": key.File}))
	}
	sops := node.Mapping()
	node.Append(sops, "age", keys)
	node.Append(sops, "encrypted_regex", node.String(encryptedFields))
	node.Append(sops, "lastmodified", node.String(d.LastModified))
	node.Append(sops, "mac", node.String(d.MAC))
	node.Append(sops, "mac_only_encrypted", node.Bool(true))
	node.Append(sops, "version", node.String(formatVersion))
	return sops
}
