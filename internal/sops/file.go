// Package sops opens SOPS-encrypted files by running the sops program, which
// knows every key service. It reads a file's metadata first, so that a file
// can't send sops to a service that the user has not approved.
package sops

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest/syntax"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/text"
)

// Format is how a file is laid out, by sops's name for it.
type Format string

// The formats.
const (
	YAML   Format = "yaml"
	JSON   Format = "json"
	Dotenv Format = "dotenv"
	INI    Format = "ini"
	Binary Format = "binary"
)

// File is an encrypted file.
type File struct {
	Format Format
	// Docs are the documents of a YAML or JSON file, still encrypted.
	Docs []*yaml.Node

	// text is what was checked, and so what sops is given.
	text     string
	metadata []field
}

// ErrDamaged is for a file that has ciphertext and no usable metadata.
var ErrDamaged = errors.New("it holds values that sops encrypted, but is not a whole SOPS file; " +
	"look for a merge conflict or a missing end, and restore it from Git")

var ciphertext = regexp.MustCompile(`ENC\[AES256_GCM,data:[^,]*,iv:[^,]+,tag:`)

// IsCiphertext reports whether a value is one that sops has encrypted.
func IsCiphertext(value string) bool {
	return strings.HasPrefix(value, "ENC[") && ciphertext.MatchString(value)
}

// Parse returns nil for content that holds nothing encrypted by sops. The content
// decides the format. The name only tells JSON from a binary file, which sops
// wraps in JSON.
func Parse(name string, content []byte) (*File, error) {
	decoded, err := text.Decode(content)
	if err != nil {
		if bytes.Contains(content, []byte("ENC[AES256_GCM,")) && ciphertext.Match(content) {
			return nil, ErrDamaged
		}
		return nil, nil
	}
	if !ciphertext.MatchString(decoded) {
		return nil, nil
	}
	f := &File{text: text.UnixLines(decoded)}
	for _, read := range []func() bool{f.readJSON, f.readYAML, f.readDotenv, f.readINI} {
		if f.Docs, f.metadata = nil, nil; read() && f.hasMAC() {
			if f.Format == JSON && filepath.Ext(name) != ".json" && wrapsBytes(f.Docs[0]) {
				f.Format, f.Docs = Binary, nil
			}
			return f, nil
		}
	}
	return nil, ErrDamaged
}

func wrapsBytes(doc *yaml.Node) bool {
	data := node.Get(doc, "data")
	return len(doc.Content) == 4 && data != nil && data.Kind == yaml.ScalarNode
}

func (f *File) readJSON() bool {
	if !strings.HasPrefix(strings.TrimSpace(f.text), "{") {
		return false
	}
	docs, err := syntax.Parse(f.text)
	f.Format = JSON
	return err == nil && len(docs) == 1 && docs[0].JSON && f.addDocument(docs[0].Root)
}

// readYAML uses the parser that sops uses, so both see the same documents.
func (f *File) readYAML() bool {
	f.Format = YAML
	for decoder := yaml.NewDecoder(strings.NewReader(f.text)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); err != nil {
			return errors.Is(err, io.EOF)
		}
		if root := doc.Content[0]; (len(f.Docs) == 0 || !node.IsNull(root)) && !f.addDocument(root) {
			return false
		}
	}
}

// addDocument refuses aliases and tags, which sops never writes where they
// matter, and which could make a key mean something else than it reads.
func (f *File) addDocument(doc *yaml.Node) bool {
	if doc.Kind != yaml.MappingNode || node.HasAlias(doc) {
		return false
	}
	found := false
	for i := 0; i < len(doc.Content); i += 2 {
		key, value := doc.Content[i], doc.Content[i+1]
		if hasTag(key) || key.Value == "<<" || key.Value == "sops" && hasTag(value) {
			return false
		}
		if key.Value == "sops" {
			f.metadata, found = appendFields(f.metadata, "", value), true
		}
	}
	f.Docs = append(f.Docs, doc)
	return found
}

func hasTag(n *yaml.Node) bool {
	for _, child := range n.Content {
		if hasTag(child) {
			return true
		}
	}
	return n.Style&yaml.TaggedStyle != 0
}

func (f *File) readDotenv() bool {
	f.Format = Dotenv
	for line := range strings.Lines(f.text) {
		if rest, ok := strings.CutPrefix(line, "sops_"); ok {
			f.metadata = append(f.metadata, flatField(rest))
		}
	}
	return true
}

// readINI takes all that follows the section's title for metadata. sops writes
// that section last, and a line that only seems to start another can't hide a key.
func (f *File) readINI() bool {
	f.Format = INI
	_, section, _ := strings.Cut(f.text, "[sops]")
	for line := range strings.Lines(section) {
		// Every setting of a key has underscores in its name, and no line of an
		// armored key has one.
		if strings.Contains(line, "_") {
			f.metadata = append(f.metadata, flatField(line))
		}
	}
	return true
}
