package spec

import (
	"slices"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
)

const repeatedKey = "given twice in one mapping; remove one"

// grow adds an empty item to a list and returns it.
func grow[T any](list *[]T) *T {
	*list = append(*list, *new(T))
	return &(*list)[len(*list)-1]
}

// listOf is a list.
func listOf[T any](item shape[T]) shape[[]T] {
	return shape[[]T]{
		read: func(v value, into *[]T) {
			items := v.items()
			*into = slices.Grow(*into, len(items))
			for _, child := range items {
				item.read(child, grow(into))
			}
		},
		describe: func(defs definitions) *schema {
			return &schema{Type: []string{"array", "null"}, Items: item.describe(defs)}
		},
	}
}

// setOf is a list in which saying an item again changes nothing.
func setOf[T comparable](item shape[T]) shape[[]T] {
	return listOf(item).then(func(_ value, list *[]T) { *list = distinct(*list) })
}

// distinct drops repeats, and keeps the order.
func distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(list, func(item T) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}

// hasEntry is a pointer to a struct that embeds Entry.
type hasEntry[T any] interface {
	*T
	entry() *Entry
}

func (e *Entry) entry() *Entry { return e }

// entriesOf is a source: a mapping from data keys to what fills them.
func entriesOf[T any, P hasEntry[T]](item shape[T]) shape[[]T] {
	return mappingOf[T, P](naming.CheckKey, item)
}

// mappingOf is a mapping whose keys users choose, in the order written.
func mappingOf[T any, P hasEntry[T]](checkKey func(string) error, item shape[T]) shape[[]T] {
	return shape[[]T]{
		read: func(v value, into *[]T) {
			for _, p := range v.pairs() {
				if err := checkKey(p.key); err != nil {
					v.nameless(p).errorf("entry %d: %v", p.number, err)
				} else if child := v.child(p); p.repeated {
					child.errorf(repeatedKey)
				} else {
					added := grow(into)
					*P(added).entry() = Entry{p.key, child.at}
					item.read(child, added)
				}
			}
		},
		describe: func(defs definitions) *schema {
			return &schema{Type: []string{"object", "null"}, AdditionalProperties: item.describe(defs)}
		},
	}
}

// uncut refuses a mapping of free text in which a comma has cut a value short.
// YAML reads {a: b,c} as a: b and an empty c, and c may be half of a password.
func uncut[T any](s shape[T]) shape[T] {
	read := s.read
	s.read = func(v value, into *T) {
		for i := 2; v.is(yaml.MappingNode) && v.node.Style&yaml.FlowStyle != 0 && i+1 < len(v.node.Content); i += 2 {
			if key := v.node.Content[i]; lacksColon(key, v.node.Content[i+1]) {
				v.errorAt(v.at.OnLine(key.Line), "entry %d has no colon; quote a value that holds a comma", i/2+1)
				return
			}
		}
		read(v, into)
	}
	return s
}

// lacksColon tells by the positions: between braces, a missing value is placed
// at the next comma or brace, and ": " would have to fit before that.
func lacksColon(key, val *yaml.Node) bool {
	gap := val.Column - key.Column - utf8.RuneCountInString(key.Value)
	return val.Tag == yaml.NodeTagNull && val.Value == "" && key.Line > 0 && val.Line == key.Line && gap < len(": ")
}

// textMap is a mapping of text, such as labels, in which null is empty.
func textMap(checkKey func(string) error, checkValue func(string) error) shape[map[string]string] {
	item := within(orBlank(literal(checkValue)), func(l *Literal) *string { return &l.Value })
	return converted(uncut(mappingOf(checkKey, item)), func(list []Literal, into *map[string]string) {
		*into = make(map[string]string, len(list))
		for _, l := range list {
			(*into)[l.Key] = l.Value
		}
	})
}
