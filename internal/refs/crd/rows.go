package crd

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
)

// Rows returns the references field of a config, as YAML, with a row for each
// field that seems to be a reference and that the table doesn't know. What
// needs a person's decision is a comment.
func Rows(definitions []*Definition, table *refs.Table) string {
	var text strings.Builder
	rows := 0
	for _, d := range definitions {
		comment := func(format string, args ...any) {
			fmt.Fprintf(&text, "  # %s\n", printable(fmt.Sprintf(format, args...)))
		}
		fields, known := d.unlisted(table)
		comment("%s (%s): %d to review, %d that Mintage knows already", d.Kind, d.Group, len(fields), known)
		if d.ClusterScoped && len(fields) > 0 {
			comment("This kind has no namespace. A name with no namespace beside it is looked up in default.")
		}
		for _, f := range fields {
			if f.Description != "" {
				comment("%s", f.Description)
			}
			row := fmt.Sprintf("- {group: %s, kind: %s, path: %q, target: %s}", scalar(d.Group), scalar(d.Kind), f.Path, f.Target)
			switch {
			case f.InMap:
				comment("Write this row once for each key that you use in place of the *:")
				comment("%s", row)
			case f.Written:
				comment("The operator seems to write this %s. Use the row only if it just reads it:", f.Target)
				comment("%s", row)
			default:
				fmt.Fprintf(&text, "  %s\n", row)
				rows++
			}
		}
		for _, path := range d.FreeForm {
			comment("The schema doesn't list the fields of %s, which may hold more references.", path)
		}
	}
	if rows == 0 {
		return "references: []\n" + text.String()
	}
	return "references:\n" + text.String()
}

// unlisted returns the references that the table lacks, and counts the others.
func (d *Definition) unlisted(table *refs.Table) (fields []Field, known int) {
	const name = "sample"
	for _, f := range d.Fields {
		if f.Target == "" {
			continue
		}
		found := table.Find(d.Sample(f, name))
		if len(found.Lookalikes) > 0 || slices.ContainsFunc(found.Refs, func(r refs.Ref) bool { return r.Name == name }) {
			known++
		} else {
			fields = append(fields, f)
		}
	}
	return fields, known
}

// scalar quotes a group or kind, unless YAML reads it as it stands.
func scalar(word string) string {
	if node.String(word).Style == 0 && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != '-' }) {
		return word
	}
	return strconv.Quote(word)
}

// printable keeps a schema's text inside its comment, and harmless to a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
