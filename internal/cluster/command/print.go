package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
)

// format is the value of --output.
type format struct{ json bool }

func (f *format) Type() string { return "format" }

func (f *format) String() string {
	if f.json {
		return "json"
	}
	return "table"
}

func (f *format) Set(text string) error {
	if text != "json" && text != "table" {
		return errors.New("it must be table or json")
	}
	f.json = text == "json"
	return nil
}

// table has the namespace as its first column, which is shown only with -A.
type table struct {
	header []string
	rows   [][]string
}

func newTable(header ...string) *table {
	return &table{header: append([]string{"NAMESPACE"}, header...)}
}

func (t *table) add(namespace string, cells ...string) {
	t.rows = append(t.rows, append([]string{namespace}, cells...))
}

// print writes a result as JSON or as its table, and its warnings to standard error.
func (p *plugin) print(result any, t *table, warnings []string) error {
	defer func() {
		for _, warning := range warnings {
			fmt.Fprintln(p.ErrOut, "warning:", warning)
		}
	}()
	if p.output.json {
		encoder := json.NewEncoder(p.Out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(result)
	}
	if len(t.rows) == 0 {
		return nil
	}
	out := tabwriter.NewWriter(p.Out, 0, 0, 3, ' ', 0)
	for _, cells := range append([][]string{t.header}, t.rows...) {
		if !p.allNamespaces {
			cells = cells[1:]
		}
		for i, cell := range cells {
			if cell == "" {
				cells[i] = "-"
			}
		}
		fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
	return out.Flush()
}

// summarize adds a line for people, outside the table so that pipes don't get it.
func (p *plugin) summarize(format string, args ...any) {
	if !p.output.json {
		fmt.Fprintf(p.ErrOut, format+"\n", args...)
	}
}

func where(namespace string) string {
	if namespace == "" {
		return "any namespace"
	}
	return "namespace " + namespace
}
