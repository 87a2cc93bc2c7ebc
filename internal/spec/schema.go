package spec

import (
	"encoding/json"
	"regexp"
)

// schema is the part of JSON Schema draft 7, which most editors know, that
// shapes need.
type schema struct {
	Dialect              string             `json:"$schema,omitempty"`
	Ref                  string             `json:"$ref,omitempty"`
	Title                string             `json:"title,omitempty"`
	Description          string             `json:"description,omitempty"`
	Type                 []string           `json:"type,omitempty"`
	Enum                 []any              `json:"enum,omitempty"`
	Pattern              string             `json:"pattern,omitempty"`
	Minimum              int                `json:"minimum,omitempty"`
	Maximum              int                `json:"maximum,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	MinItems             int                `json:"minItems,omitempty"`
	Required             []string           `json:"required,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	AdditionalProperties any                `json:"additionalProperties,omitempty"` // false or *schema
	AnyOf                []*schema          `json:"anyOf,omitempty"`
	Definitions          definitions        `json:"definitions,omitempty"`
}

type definitions map[string]*schema

// scalarTypes are what counts as text, since a value is its text as written.
func scalarTypes() []string { return []string{"string", "number", "boolean"} }

// Schema returns a JSON Schema of the config kinds, for editors. It knows every
// field, type, choice and limit. Rules about the text of a value, or that span
// fields, are Decode's alone.
func Schema() []byte {
	root := schema{
		Dialect:     "http://json-schema.org/draft-07/schema#",
		Title:       "Mintage config",
		Description: "Generates Kubernetes ConfigMaps and Secrets.",
		Definitions: definitions{},
	}
	for _, k := range kinds() {
		root.AnyOf = append(root.AnyOf, k.shape().named(k.name).describe(root.Definitions))
	}
	encoded, _ := json.MarshalIndent(root, "", "  ") // only strings, numbers and false.
	return append(encoded, '\n')
}

// unwrapped joins the lines of each paragraph, since editors wrap a description
// themselves. An indented line, which is part of an example, stays a line.
func unwrapped(doc string) string {
	return regexp.MustCompile(`(\S)\n(\S)`).ReplaceAllString(doc, "$1 $2")
}
