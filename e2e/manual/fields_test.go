package manual

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

const fieldsIntroduction = `# Fields

<!-- "make docs" writes this page. Edit the descriptions in internal/spec instead. -->

These are all the fields of a [config](config.md), as ` + "`mintage schema`" + ` describes them.
`

// schema is the part of JSON Schema that `mintage schema` uses.
type schema struct {
	Ref                  string `json:"$ref"`
	Description          string
	Minimum, Maximum     int
	Required             []string
	Items                *schema
	Properties           fields
	AdditionalProperties json.RawMessage // false, or a schema
	AnyOf                []*schema
	Definitions          fields
}

type fields map[string]*schema

func (f fields) names() []string { return slices.Sorted(maps.Keys(f)) }

// split returns the fields that other has too, and the rest.
func (f fields) split(other fields) (shared, own fields) {
	shared, own = fields{}, fields{}
	for name, field := range f {
		if other[name] != nil && other[name].Description == field.Description {
			shared[name] = field
		} else {
			own[name] = field
		}
	}
	return shared, own
}

// signature is the same for two mappings that have the same fields.
func (f fields) signature() (s string) {
	for _, name := range f.names() {
		s += name + f[name].Description
	}
	return s
}

type fieldWriter struct {
	strings.Builder
	definitions fields
	// homes has, by signature, the field under which a mapping's own fields are listed.
	homes map[string]string
}

func fieldsPage(t *testing.T, w *testenv.Workspace) string {
	t.Helper()
	var root schema
	if err := json.Unmarshal([]byte(w.Run("mintage", "schema")), &root); err != nil {
		t.Fatal(err)
	}
	page := &fieldWriter{definitions: root.Definitions, homes: map[string]string{}}
	config := root.Definitions["Mintage"].Properties
	everyKind, _ := config.split(root.Definitions["SecretGenerator"].Properties)
	_, mintage := config.split(everyKind)
	both, secretOnly := config["secretGenerator"].Items.Properties.split(config["configMapGenerator"].Items.Properties)

	sections := []struct {
		title  string
		fields fields
	}{
		{"At the top of every config", everyKind},
		{"At the top of the kind Mintage", mintage},
		{"In every generator", both},
		{"In a Secret's generator", secretOnly},
	}
	page.WriteString(fieldsIntroduction + tableHead("where", "fields"))
	for _, section := range sections {
		var links []string
		for _, name := range section.fields.names() {
			links = append(links, link(name))
			page.homes[page.mappingIn(section.fields[name]).Properties.signature()] = name
		}
		page.WriteString(tableRow(section.title, strings.Join(links, ", ")))
	}
	for _, section := range sections {
		page.WriteString("\n## " + section.title + "\n")
		for _, name := range section.fields.names() {
			page.field(name, section.fields[name])
		}
	}
	return page.String()
}

func link(name string) string { return fmt.Sprintf("[`%s`](#%s)", name, anchor(name)) }

func (w *fieldWriter) field(name string, s *schema) {
	w.WriteString("\n### " + name + "\n" + paragraphs(s.Description))
	mapping := w.mappingIn(s)
	switch home := w.homes[mapping.Properties.signature()]; {
	case mapping.Properties == nil || strings.HasSuffix(name, "Generator"): // generators have sections of their own
	case home != name:
		w.WriteString("\nIt has the fields of " + link(home) + ".\n")
	default:
		w.WriteString(tableHead("field", "meaning"))
		w.rows("", mapping)
	}
}

func (w *fieldWriter) rows(prefix string, mapping *schema) {
	for _, name := range mapping.Properties.names() {
		field := mapping.Properties[name]
		meaning := markdown(field.Description)
		if slices.Contains(mapping.Required, name) {
			meaning += " It is required."
		}
		if field.Maximum > 0 {
			meaning += fmt.Sprintf(" The range is %d to %d.", field.Minimum, field.Maximum)
		}
		inner := w.mappingIn(field)
		if home := w.homes[inner.Properties.signature()]; inner.Properties != nil && home != "" {
			meaning += " See " + link(home) + "."
			inner = &schema{}
		}
		w.WriteString(tableRow("`"+prefix+name+"`", meaning))
		w.rows(prefix+name+".", inner)
	}
}

// mappingIn returns the mapping with known fields that s is, may be or holds. If
// there is none, the result has no properties.
func (w *fieldWriter) mappingIn(s *schema) *schema {
	if s.Properties != nil {
		return s
	}
	inside := append([]*schema{s.Items, w.definitions[strings.TrimPrefix(s.Ref, "#/definitions/")]}, s.AnyOf...)
	if entry := new(schema); json.Unmarshal(s.AdditionalProperties, entry) == nil {
		inside = append(inside, entry)
	}
	for _, part := range inside {
		if part == nil {
			continue
		}
		if mapping := w.mappingIn(part); mapping.Properties != nil {
			return mapping
		}
	}
	return &schema{}
}
