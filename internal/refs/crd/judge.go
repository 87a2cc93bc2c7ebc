package crd

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
)

// How descriptions speak of a reference, and of an object that is written.
var (
	saysReference = lazily(`(?i)(\b(names?|references?|refers)( of| to)? (\S+ ){0,3}|^(the |an? )?)(secret|config ?map)s?\b( containing| holding| with| that| which| in| of| to| used| resource| object|\.|,|$)|` +
		`(secret|config ?map)( name| references?|KeySelector)\b`)
	saysWritten = lazily(`(?i)\b(will be|is|are|should be|to be) (automatically )?(created|written|generated|populated)\b|\b(writes?|creates?|to store)\b`)
)

// lazily compiles a pattern when it is first used, and not at every start.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// judge decides whether a field is a reference, by its name, its neighbours and
// its description.
func (f *Field) judge() {
	own, above := lastField(f.steps)
	if refs.StandsBesideName(own.key) || own.key == eachKey ||
		node.Get(f.steps[len(f.steps)-1].to, "enum") != nil || node.Text(own.to, "format") != "" {
		return
	}
	text := node.Text(own.to, "description")
	_, word := kindField(own)
	f.Target = cmp.Or(refs.KindNamed(word), refs.KindMentioned(own.key))
	if own.key == "name" {
		holder, _ := lastField(above)
		f.Target = cmp.Or(f.Target, refs.KindMentioned(holder.key), kindDescribed(text))
		// The name of a thing with many other fields is that thing's own.
		if isOnlyReference(own.from) {
			text = cmp.Or(node.Text(holder.to, "description"), text)
			f.Target = cmp.Or(f.Target, kindDescribed(text))
		}
		if f.Target == "" && isKeySelector(own.from) {
			f.Target = cmp.Or(refs.KindMentioned(strings.ReplaceAll(firstSentence(text), "config map", "configmap")), naming.Secret)
		}
	}
	if f.Target = cmp.Or(f.Target, kindDescribed(node.Text(own.to, "description"))); f.Target != "" {
		f.Description = firstSentence(text)
		f.Written = saysWritten().MatchString(f.Description)
	}
}

// lastField returns the last step that is no list's item, and the steps before it.
func lastField(steps []step) (last step, before []step) {
	for i, s := range slices.Backward(steps) {
		if s.key != eachItem {
			return s, steps[:i]
		}
	}
	return step{}, nil
}

// kindField returns the field that may say that a name is a ConfigMap's or
// Secret's, and the word with which it says so.
func kindField(name step) (field, word string) {
	subject, isName := strings.CutSuffix(name.key, "Name")
	fields := []string{subject + "Kind", subject + "Type"}
	if name.key == "name" {
		fields = []string{"kind", "type"}
	} else if !isName {
		return "", ""
	}
	for _, field := range fields {
		schema := node.Get(name.from, "properties", field)
		for _, word := range append([]string{node.Text(schema, "default")}, texts(schema, "enum")...) {
			if refs.KindNamed(word) != "" {
				return field, word
			}
		}
	}
	return "", ""
}

func kindDescribed(description string) string {
	sentence := firstSentence(description)
	if lower := strings.ToLower(sentence); !strings.Contains(lower, "secret") && !strings.Contains(lower, "map") {
		return ""
	}
	return refs.KindMentioned(strings.ReplaceAll(strings.ToLower(saysReference().FindString(sentence)), "config map", "configmap"))
}

func firstSentence(text string) string {
	sentence, _, cut := strings.Cut(strings.Join(strings.Fields(text), " "), ". ")
	if cut {
		sentence += "."
	}
	return sentence
}

// isOnlyReference reports whether an object's fields do nothing but point at another.
func isOnlyReference(schema *yaml.Node) bool {
	for key := range node.Fields(node.Get(schema, "properties")) {
		if key != "name" && !refs.StandsBesideName(key) {
			return false
		}
	}
	return true
}

func isKeySelector(schema *yaml.Node) bool {
	for key := range node.Fields(node.Get(schema, "properties")) {
		if !refs.IsSelectorField(key) {
			return false
		}
	}
	return isString(node.Get(schema, "properties", "key"))
}
