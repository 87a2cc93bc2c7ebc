package spec

import (
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Data is a mapping whose shape users choose. Its values are text, whole numbers,
// booleans, and lists and mappings of these.
type Data = map[string]any

// maxDataNodes keeps aliases from multiplying a small document.
const maxDataNodes = 50_000

// data is any mapping. A null in a mapping stays nil.
func data() shape[Data] {
	return shape[Data]{
		read: func(v value, into *Data) {
			if left := maxDataNodes; v.is(yaml.MappingNode) || v.isNull() {
				if *into, _ = v.data(&left).(Data); left < 0 {
					v.errorf("there are more than %s values, counting those of aliases; use fewer", thousands(maxDataNodes))
				}
			} else {
				v.expected("a mapping")
			}
		},
		describe: func(definitions) *schema { return &schema{Type: []string{"object", "null"}} },
	}
}

// data reads any node. Places below it withhold their keys unless these look like names.
func (v value) data(left *int) any {
	switch *left--; {
	case *left < 0 || v.isNull():
		return nil
	case v.is(yaml.MappingNode):
		mapping := Data{}
		for _, p := range v.pairs() {
			child := v.nameless(p)
			if isFieldName(p.key) && !child.isNull() && len(v.at.Field) < 200 {
				child = v.child(p)
			}
			if mapping[p.key] = child.data(left); p.repeated {
				child.errorf(repeatedKey)
			}
		}
		return mapping
	case v.is(yaml.SequenceNode):
		list := []any{}
		for _, item := range v.node.Content {
			list = append(list, v.below(item, v.at.OnLine(item.Line)).data(left))
		}
		return list
	}
	text, _ := v.text()
	if v.hasTag(yaml.NodeTagString) {
		return text
	}
	typed := typedScalar(text)
	if _, isText := typed.(string); isText && !v.verbatim {
		v.errorf("kpt and kustomize may spell this number, date or boolean differently; put it in quotes")
	}
	return typed
}

// typedScalar reads text that has no quotes. Only true, false and plain whole
// numbers are anything but text, so 1.10 and 0755 stay as they are.
func typedScalar(text string) any {
	const exactInJSON = 15 // digits
	if n, err := strconv.Atoi(text); err == nil && strconv.Itoa(n) == text && len(text) <= exactInJSON {
		return n
	}
	switch text {
	case "true", "True", "TRUE":
		return true
	case "false", "False", "FALSE":
		return false
	}
	return text
}
