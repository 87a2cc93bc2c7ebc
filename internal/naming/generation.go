package naming

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// Split divides a name that ends in what could be a content hash.
func Split(name string) (plain, hash string, ok bool) {
	dash := len(name) - hashLength - 1
	if dash < 1 || name[dash] != '-' || strings.Trim(name[dash+1:], hashDigits) != "" {
		return "", "", false
	}
	return name[:dash], name[dash+1:], true
}

// Plain returns a name less what could be a content hash at its end.
func Plain(name string) string {
	if plain, _, ok := Split(name); ok {
		return plain
	}
	return name
}

// LooksHashed reports whether a name has what could be a content hash, at its
// end or before a later nameSuffix.
func LooksHashed(name string) bool {
	for end := len(name); end > SuffixLength; end-- {
		if _, _, ok := Split(name[:end]); ok {
			return true
		}
	}
	return false
}

// Generation returns the plain name of a ConfigMap or Secret whose suffix is
// the hash of its content, whether doc is a manifest or an API server's copy.
func Generation(doc *yaml.Node) (plain string, ok bool) {
	plain, hash, ok := Split(node.Text(doc, "metadata", "name"))
	if kind := node.Text(doc, "kind"); !ok || kind != ConfigMap && kind != Secret {
		return "", false
	}
	for _, content := range ContentOf(doc).origins() {
		if content.Hash() == hash {
			return plain, true
		}
	}
	return "", false
}

// origins returns c and the manifests that an API server would turn into c: it
// joins the lines of base64, drops empty maps, moves stringData into data and
// defaults the type.
func (c Content) origins() []Content {
	wrapped := c
	wrapped.BinaryData = wrapAll(c.BinaryData)
	if c.Kind == Secret {
		wrapped.Data = wrapAll(c.Data)
	}
	origins := []Content{c, wrapped}

	if len(c.Data) == 0 {
		for _, origin := range origins {
			origin.Data = nil
			if c.Data == nil {
				origin.Data = map[string]string{}
			}
			origins = append(origins, origin)
		}
	}
	if c.Kind != Secret {
		return origins
	}
	if text, ok := decodeAll(c.Data); ok && c.StringData == nil {
		origins = append(origins, Content{Kind: Secret, Type: c.Type, StringData: text})
	}
	if c.Type == "Opaque" {
		for _, origin := range origins {
			origin.Type = ""
			origins = append(origins, origin)
		}
	}
	return origins
}

func wrapAll(encoded map[string]string) map[string]string {
	if encoded == nil {
		return nil
	}
	wrapped := make(map[string]string, len(encoded))
	for key, value := range encoded {
		wrapped[key] = wrap(strings.ReplaceAll(value, "\n", ""))
	}
	return wrapped
}

// decodeAll returns data as stringData, if all of it is text.
func decodeAll(data map[string]string) (map[string]string, bool) {
	text := make(map[string]string, len(data))
	for key, value := range data {
		decoded, err := base64.StdEncoding.DecodeString(value)
		if err != nil || !utf8.Valid(decoded) {
			return nil, false
		}
		text[key] = string(decoded)
	}
	return text, true
}
