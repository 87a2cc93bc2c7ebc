package refs

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// suspect notes the present scalar, which no row describes, if it could be a
// reference. hint is the kind that the fields above it mention.
func (w *walker) suspect(value, hint string) {
	field, holder := w.path.lastKeys()
	parent := w.up(1)
	isAnnotation := holdsAnnotations(holder)
	switch {
	case holdsValues(field) && strings.Contains(value, ":"), embedsManifest(value),
		isAnnotation && (strings.HasPrefix(value, "{") || strings.HasPrefix(value, "[")):
		if w.id != inText { // Text inside text could take time out of all proportion.
			w.suspectInText(SuspectsIn(value))
		}
	case StandsBesideName(field):
	case isAnnotation:
		w.suspectList(value, hint)
	case (field == "value" || field == "default") && node.Text(parent, "name") != "":
		// A setting whose field is data, as in {name: auth.existingSecret, value: login}.
		if setting := node.Text(parent, "name"); !StandsBesideName(setting) {
			w.suspectList(value, KindMentioned(setting))
			w.markShared()
		}
	case field == "name":
		w.suspectName(value, holder, hint)
	default:
		if own := cmp.Or(kindBeside(parent, field), KindMentioned(field), credentialKind(field)); own != "" {
			w.guess(value, own)
		} else if hint != "" && (isLarge(parent) || !hasName(parent)) {
			w.guess(value, hint)
		}
	}
}

// embedsManifest reports whether a value may be a piece of YAML with a reference
// in it, such as a patch, or a chart's "extraEnv: |". It spares parsing other text.
func embedsManifest(value string) bool {
	if !strings.Contains(value, "\n") {
		return false
	}
	for line := range strings.Lines(value) {
		if strings.Contains(line, ":") && KindMentioned(line) != "" {
			return true
		}
	}
	return false
}

// suspectName judges a field called name, which says nothing itself.
func (w *walker) suspectName(value, holder, hint string) {
	parent := w.up(1)
	if kind := kindBeside(parent, "name"); kind != "" || namesAnotherKind(parent) {
		w.guess(value, kind)
	} else if kind := cmp.Or(KindMentioned(holder), hint, credentialKind(holder)); kind != "" {
		w.guess(value, kind)
	} else if isKeySelector(parent) {
		w.guess(value, naming.Secret)
		w.guess(value, naming.ConfigMap)
	}
}

// suspectList judges a value that may be several names with commas.
func (w *walker) suspectList(value, kind string) {
	if kind == "" || !strings.Contains(value, ",") {
		w.guess(value, kind)
		return
	}
	var names []Ref
	for _, m := range commaSeparated(value) {
		names = append(names, Ref{Kind: kind, Name: qualifiedName(m.name)[0].name})
	}
	w.suspectInText(names)
}

// suspectInText notes names that are only a part of the present scalar.
func (w *walker) suspectInText(names []Ref) {
	for _, name := range names {
		w.found.Suspects = append(w.found.Suspects, Ref{Kind: name.Kind, Name: name.Name, NoRow: true, path: slices.Clone(w.path)})
	}
}

// markShared notes that a row for the present scalar would also apply to its
// neighbours, which mean other things.
func (w *walker) markShared() {
	for i := len(w.found.Suspects) - 1; i >= 0 && slices.Equal(w.found.Suspects[i].path, w.path); i-- {
		w.found.Suspects[i].NoRow = true
	}
}

// guess notes the present scalar as a user's row for it would read it.
func (w *walker) guess(value, kind string) {
	if kind != "" && naming.CheckName(qualifiedName(value)[0].name) == nil {
		w.found.Suspects = plainRule(w.path, kind).read(w, value, w.found.Suspects)
	}
}

// inText stands for the kind of what SuspectsIn reads.
var inText = groupKind{shapeGroup, "Text"}

// SuspectsIn returns the fields that look like references in YAML or JSON text,
// such as a chart's values. Text that doesn't parse has none.
func SuspectsIn(text string) []Ref {
	var parsed yaml.Node
	if yaml.Unmarshal([]byte(text), &parsed) != nil || len(parsed.Content) == 0 {
		return nil
	}
	// An anchor's value is searched where it is written, so no alias can form a cycle.
	visit(&parsed, func(n *yaml.Node) {
		if n.Kind != yaml.AliasNode {
			return
		}
		if n.Alias.Kind == yaml.ScalarNode && len(n.Alias.Value) <= naming.MaxName {
			*n = *node.String(n.Alias.Value)
		} else {
			*n = *node.Mapping()
		}
	})
	return builtinOnly.find(node.Resolve(&parsed), inText, cursor{suspects: true}).Suspects
}

// kindBeside returns the kind that another field of a mapping gives to a name,
// as in {type: configMap, name: a} and {sourceKind: Secret, sourceName: a}.
func kindBeside(mapping *yaml.Node, field string) string {
	subject, isName := strings.CutSuffix(field, "Name")
	isGeneral := field == "name" || field == "ref" || subject == "object" || subject == "resource"
	if !isName && !isGeneral || isLarge(mapping) {
		return ""
	}
	for key, value := range node.Fields(mapping) {
		if hasSuffixFold(key, "kind", "type") && (isGeneral || strings.HasPrefix(key, subject)) {
			if kind := KindNamed(value.Value); kind != "" && inCoreGroup(mapping) {
				return kind
			}
		}
	}
	return ""
}

// namesAnotherKind reports whether a mapping refers to an object of a stated
// kind, given that kindBeside found neither of ours. A kind has a capital.
func namesAnotherKind(mapping *yaml.Node) bool {
	kind := node.Text(mapping, "kind")
	return kind != "" && 'A' <= kind[0] && kind[0] <= 'Z'
}

// isKeySelector reports whether a mapping is just a name and a key.
func isKeySelector(mapping *yaml.Node) bool {
	for key := range node.Fields(mapping) {
		if !IsSelectorField(key) {
			return false
		}
	}
	return node.Text(mapping, "key") != ""
}

// isLarge reports whether a mapping is too large to search again for each of its
// fields. It is then a collection, and no description of one object.
func isLarge(mapping *yaml.Node) bool { return len(mapping.Content) > 2*100 }

// hasName reports whether a mapping has a field for the object's name. Its
// other fields then hold keys and options.
func hasName(mapping *yaml.Node) bool {
	return node.Text(mapping, "name") != "" || node.Text(mapping, "secretName") != "" || node.Text(mapping, "configMapName") != ""
}
