package compose

import (
	"crypto/sha512"
	"encoding/base32"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"text/template"
	"unicode"
	"unicode/utf8"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"
)

// fromHelm returns those of Helm's functions that slim-sprig leaves out.
func fromHelm() template.FuncMap {
	return template.FuncMap{
		"merge":          func(into map[string]any, from ...map[string]any) map[string]any { return merge(into, from, false) },
		"mergeOverwrite": func(into map[string]any, from ...map[string]any) map[string]any { return merge(into, from, true) },
		"deepCopy":       clone,
		"fromYamlArray":  func(text string) (list []any, err error) { err = yaml.Unmarshal([]byte(text), &list); return list, err },
		"fromJsonArray":  func(text string) (list []any, err error) { err = json.Unmarshal([]byte(text), &list); return list, err },
		"toYamlPretty":   toIndentedYAML,
		"sha512sum":      func(text string) string { sum := sha512.Sum512([]byte(text)); return hex.EncodeToString(sum[:]) },
		"b32dec":         decodeBase32,
		"nospace":        func(text string) string { return strings.Join(strings.Fields(text), "") },
		"snakecase":      func(text string) string { return lowerWords(text, "_") },
		"kebabcase":      func(text string) string { return lowerWords(text, "-") },
		"camelcase":      camelCase,
	}
}

// merge changes into, and merges mappings at every depth. Without overwrite, a
// value of into stays unless it is empty, as false and 0 are.
func merge(into map[string]any, from []map[string]any, overwrite bool) map[string]any {
	if into == nil {
		into = map[string]any{}
	}
	// All are copied first: one that holds into would otherwise double it at each turn.
	copies := make([]map[string]any, len(from))
	for i, source := range from {
		copies[i], _ = clone(source).(map[string]any)
	}
	for _, source := range copies {
		into = mergeOne(into, source, overwrite)
	}
	return into
}

func mergeOne(into, from map[string]any, overwrite bool) map[string]any {
	if into == nil {
		return from
	}
	for key, value := range from {
		old, isMapping := into[key].(map[string]any)
		switch next, alsoMapping := value.(map[string]any); {
		case isMapping && alsoMapping:
			into[key] = mergeOne(old, next, overwrite)
		case overwrite || value != nil && isEmpty(into[key]):
			into[key] = value
		}
	}
	return into
}

func isEmpty(value any) bool {
	v := reflect.ValueOf(value)
	return !v.IsValid() || v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0
}

func toIndentedYAML(value any) (string, error) {
	encoded, err := kyaml.MarshalWithOptions(value, &kyaml.EncoderOptions{SeqIndent: kyaml.WideSequenceStyle})
	return strings.TrimSuffix(string(encoded), "\n"), err
}

func decodeBase32(encoded string) (string, error) {
	decoded, err := base32.StdEncoding.DecodeString(encoded)
	return string(decoded), err
}

var wordBorders = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll})`),
		regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})`),
		regexp.MustCompile(`(\pL)(\d+\p{Ll}[\p{Ll}\d]*)`),
	}
})

// lowerWords joins the words of a name, as "http_server" for "HTTPServer".
func lowerWords(name, separator string) string {
	for _, border := range wordBorders() {
		name = border.ReplaceAllString(name, "$1 $2")
	}
	return strings.ToLower(strings.NewReplacer(" ", separator, "-", separator, "_", separator).Replace(name))
}

func camelCase(name string) string {
	var joined strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' || r == '-' || unicode.IsSpace(r) }) {
		first, size := utf8.DecodeRuneInString(word)
		rest := word[size:]
		if unicode.IsUpper(first) { // Helm lowers the rest of an acronym
			after := strings.TrimLeftFunc(rest, unicode.IsUpper)
			rest = strings.ToLower(strings.TrimSuffix(rest, after)) + after
		}
		joined.WriteString(string(unicode.ToUpper(first)) + rest)
	}
	return joined.String()
}
