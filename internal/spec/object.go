package spec

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/spelling"
)

// field is a named part of an object.
type field[T any] struct {
	name     string
	doc      string
	required bool
	shape[T]
}

func optional[T, F any](name string, s shape[F], part func(*T) *F, doc string) field[T] {
	return field[T]{name: name, doc: doc, shape: within(s, part)}
}

func required[T, F any](name string, s shape[F], part func(*T) *F, doc string) field[T] {
	f := optional(name, s, part, doc)
	f.required = true
	return f
}

func whole[T any](t *T) *T { return t }

// embedded makes the fields of a part those of what holds it.
func embedded[T, Part any](fields []field[Part], part func(*T) *Part) []field[T] {
	lifted := make([]field[T], len(fields))
	for i, f := range fields {
		lifted[i] = field[T]{f.name, f.doc, f.required, within(f.shape, part)}
	}
	return lifted
}

func namesOf[T any](fields []field[T]) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return names
}

// object is a mapping with known fields. Null is an empty one.
type object[T any] struct {
	fields []field[T]
	// elsewhere has the errors for fields that belong in another place.
	elsewhere map[string]string
}

func objectOf[T any](fields ...field[T]) shape[T] { return object[T]{fields: fields}.shape() }

func (o object[T]) shape() shape[T] { return shape[T]{o.read, o.describe} }

func (o object[T]) read(v value, into *T) {
	pairs := v.pairs()
	if !v.is(yaml.MappingNode) && !v.isNull() {
		return
	}
	given := make([]bool, len(o.fields))
	for _, p := range pairs {
		i := o.index(p.key)
		switch {
		case i < 0:
			// A mistyped field is not also a missing one.
			i = o.index(refuseField(v, p, namesOf(o.fields), o.elsewhere))
		case p.repeated:
			v.child(p).errorf(repeatedKey)
		default:
			o.fields[i].read(v.child(p), into)
		}
		if i >= 0 {
			given[i] = true
		}
	}
	for i, f := range o.fields {
		if f.required && !given[i] {
			v.errorAt(v.at.Child(f.name), "missing; add %s", f.name)
		}
	}
}

func (o object[T]) index(name string) int {
	return slices.IndexFunc(o.fields, func(f field[T]) bool { return f.name == name })
}

// refuseField reports an unknown field, and returns the one that was likely meant.
func refuseField(v value, p pair, names []string, elsewhere map[string]string) (meant string) {
	if why, ok := elsewhere[p.key]; ok {
		v.child(p).errorf("%s", why)
		return ""
	}
	meant = spelling.Nearest(p.key, names)
	// In {password: ab,cd} and {password:abcd}, YAML makes a key of the secret.
	if hidden := v.nameless(p); !isFieldName(p.key) || hidden.isNull() && meant == "" {
		hidden.errorf("unknown field in entry %d; put a space after each colon, quote text that holds a comma, and %s",
			p.number, choices(names))
	} else {
		v.child(p).errorf("unknown field; %s", suggest(p.key, names))
	}
	return meant
}

// isFieldName reports whether s could be a mistyped field, and so may be shown.
func isFieldName(s string) bool {
	const longest = 40
	return s != "" && len(s) <= longest && !strings.ContainsFunc(s, func(r rune) bool {
		return ClassOf(r) == Symbol && r != '-' && r != '_'
	})
}

func (o object[T]) describe(defs definitions) *schema {
	s := &schema{Type: []string{"object"}, Properties: map[string]*schema{}, AdditionalProperties: false}
	for _, f := range o.fields {
		s.Properties[f.name] = f.describe(defs)
		s.Properties[f.name].Description = unwrapped(f.doc)
		if f.required {
			s.Required = append(s.Required, f.name)
		}
	}
	if s.Required == nil {
		s.Type = append(s.Type, "null")
	}
	return s
}
