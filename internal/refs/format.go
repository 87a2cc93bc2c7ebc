package refs

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// A format finds the names in a value that is more than one name.
type format func(value string) []mention

// A mention is a name at an offset in a value, and what else the value says of it.
type mention struct {
	name                 string
	offset               int
	kind, namespace, key string
	optional             bool
}

// qualifiedName reads NAME or NAMESPACE/NAME.
func qualifiedName(value string) []mention {
	if namespace, name, ok := strings.Cut(value, "/"); ok {
		return []mention{{name: name, offset: len(namespace) + 1, namespace: namespace}}
	}
	return []mention{{name: value}}
}

// commaSeparated reads names with commas, and perhaps spaces, between them.
func commaSeparated(value string) []mention {
	var names []mention
	offset := 0
	for entry := range strings.SplitSeq(value, ",") {
		spaces := len(entry) - len(strings.TrimLeftFunc(entry, unicode.IsSpace))
		names = append(names, mention{name: strings.TrimSpace(entry), offset: offset + spaces})
		offset += len(entry) + 1
	}
	return names
}

// dependencies reads a list of GROUP/namespaces/NAMESPACE/KIND/NAME.
func dependencies(value string) []mention {
	var names []mention
	for _, entry := range commaSeparated(value) {
		parts := strings.Split(entry.name, "/")
		if len(parts) == 5 && parts[0] == "" && parts[1] == "namespaces" && isTarget(parts[3]) {
			offset := entry.offset + len(entry.name) - len(parts[4])
			names = append(names, mention{name: parts[4], offset: offset, kind: parts[3], namespace: parts[2]})
		}
	}
	return names
}

// secretURN reads Traefik's urn:k8s:secret:NAME:KEY.
func secretURN(value string) []mention {
	const prefix = "urn:k8s:secret:"
	rest, ok := strings.CutPrefix(value, prefix)
	if !ok {
		return nil
	}
	name, key, _ := strings.Cut(rest, ":")
	return []mention{{name: name, offset: len(prefix), key: key}}
}

// configProviders reads each ${secrets:NAMESPACE/NAME:KEY} and
// ${configmaps:NAMESPACE/NAME:KEY} of a Kafka setting. The namespace may be left out.
func configProviders(value string) []mention {
	var names []mention
	offset := 0
	for part := range strings.SplitSeq(value, "${") {
		inside, _, closed := strings.Cut(part, "}")
		provider, rest, _ := strings.Cut(inside, ":")
		if kind := KindNamed(strings.TrimSuffix(provider, "s")); kind != "" && closed && offset > 0 {
			object, _, _ := strings.Cut(rest, ":") // The key may be a pattern.
			m := qualifiedName(object)[0]
			m.kind, m.offset = kind, offset+len(provider)+1+m.offset
			names = append(names, m)
		}
		offset += len(part) + len("${")
	}
	return names
}

// istioCredential reads a Secret's name, or configmap://NAMESPACE/NAME.
func istioCredential(value string) []mention {
	const scheme = "configmap://"
	rest, ok := strings.CutPrefix(value, scheme)
	if !ok {
		return []mention{{name: value}}
	}
	names := qualifiedName(rest)
	names[0].kind, names[0].offset = naming.ConfigMap, names[0].offset+len(scheme)
	return names
}

// embeddedYAML reads a string that holds a resource or a part of a pod spec.
func embeddedYAML(value string) []mention {
	var parsed yaml.Node
	if yaml.Unmarshal([]byte(value), &parsed) != nil || len(parsed.Content) == 0 || node.HasAlias(&parsed) {
		return nil
	}
	doc := node.Resolve(&parsed)
	id, namespace := kindOf(doc), node.Text(doc, "metadata", "namespace")
	if id.kind == "" {
		id = shapedPodSpec
	}
	table := &builtinOnly
	lines := lineOffsets(value)

	var names []mention
	for _, ref := range table.find(doc, id, cursor{row: table.start(id), shapes: isCustom(id.group)}).Refs {
		if ref.Output || ref.ReadOnly || ref.Several || ref.Name != ref.value {
			continue
		}
		scalar, _ := ref.path.lookUp(doc)
		m := mention{name: ref.Name, offset: offsetOf(scalar, value, lines), kind: ref.Kind, namespace: namespace, optional: ref.Optional}
		if ref.Scope == Named {
			m.namespace = ref.Namespace
		}
		if strings.HasPrefix(value[m.offset:], m.name) {
			names = append(names, m)
		}
	}
	return names
}

func lineOffsets(text string) []int {
	offsets := []int{0}
	for line := range strings.Lines(text) {
		offsets = append(offsets, offsets[len(offsets)-1]+len(line))
	}
	return offsets
}

// offsetOf returns where a scalar's text starts, after any quote.
func offsetOf(scalar *yaml.Node, text string, lines []int) int {
	offset := lines[min(scalar.Line, len(lines))-1]
	for range scalar.Column - 1 {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	if scalar.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		offset++
	}
	return min(offset, len(text))
}

// eitherKind reads a name that means a ConfigMap and a Secret alike.
func eitherKind(value string) []mention {
	return []mention{{name: value, kind: naming.ConfigMap}, {name: value, kind: naming.Secret}}
}
