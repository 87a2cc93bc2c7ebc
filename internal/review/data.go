package review

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// value is what is known of one key of an object.
type value struct {
	bytes      string
	isReadable bool
	// These are set for a sealed value.
	ciphertext, version string
	isResealed          bool
}

// dataOf returns an object's values, however the manifest writes them.
func dataOf(r *resource, known ...*Manifests) map[string]value {
	data := map[string]value{}
	read := func(decode func(string) value, path ...string) {
		for key, text := range node.Fields(node.Get(r.doc, path...)) {
			data[key] = decode(node.Text(text))
		}
	}
	sealed := func(ciphertext string) value {
		v := value{ciphertext: ciphertext}
		for _, m := range known {
			if s, ok := m.Sealed[ciphertext]; ok && !v.isReadable {
				v.bytes, v.isReadable, v.version = string(s.Plaintext), s.Plaintext != nil, s.Version
				v.isResealed = v.isResealed || s.Resealed
			}
		}
		return v
	}
	switch {
	case r.isSealedSecret():
		read(sealed, "spec", "encryptedData")
	case r.Kind == naming.ConfigMap:
		read(asText, "data")
		read(asBase64, "binaryData")
	case node.Get(r.doc, "sops") != nil:
		read(sealed, "data")
		read(sealed, "stringData")
	default:
		read(asBase64, "data")
		read(asText, "stringData")
	}
	return data
}

// isResealed reports whether values that stay are sealed otherwise than before.
// was is nil if there is no baseline.
func isResealed(was, now map[string]value, keysChanged bool) bool {
	for key, v := range now {
		if old := was[key].ciphertext; v.isResealed || !keysChanged && old != "" && v.ciphertext != "" && old != v.ciphertext {
			return true
		}
	}
	return false
}

func asText(text string) value { return value{bytes: text, isReadable: true} }

func asBase64(text string) value {
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		text = string(decoded)
	}
	return asText(text)
}

// equal compares two values. If it can't be sure, they count as different.
func (v value) equal(other value) (isEqual, isSure bool) {
	switch {
	case v.isReadable && other.isReadable:
		return v.bytes == other.bytes, true
	case v.ciphertext == other.ciphertext:
		return true, true
	case v.version != "" && other.version != "":
		return v.version == other.version, true
	}
	return false, false
}

// diff returns the unified diff of one key of a ConfigMap. A nil side lacks it.
func diff(key string, before, after *string) string {
	from, old := diffSide("a/"+key, before)
	to, updated := diffSide("b/"+key, after)
	switch header := "--- " + from + "\n+++ " + to + "\n"; {
	case isBinary(old) || isBinary(updated):
		return header + "Binary data differs.\n"
	case old == updated:
		return header
	case !strings.HasSuffix(old, "\n") && !strings.HasSuffix(updated, "\n"):
		// Most values are one word, and need no note that a line break is missing.
		old, updated = asLines(old), asLines(updated)
	}
	return udiff.Unified(from, to, old, updated)
}

func diffSide(label string, text *string) (string, string) {
	if text == nil {
		return "/dev/null", ""
	}
	return label, *text
}

func asLines(text string) string {
	if text == "" {
		return ""
	}
	return text + "\n"
}

func isBinary(text string) bool { return !utf8.ValidString(text) || strings.Contains(text, "\x00") }
