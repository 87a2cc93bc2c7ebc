package report

import (
	"fmt"
	"io"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Print writes each problem on a line.
func (l *Log) Print(w io.Writer) {
	for _, p := range l.problems {
		fmt.Fprintln(w, p)
	}
}

// Result is an entry of a ResourceList's results. It has the form of kyaml's
// framework.Result, whose package the program does not link: that would add a
// schema validator, and a sixth to the time of a small run.
type Result struct {
	Message     string                   `yaml:"message,omitempty"`
	Severity    string                   `yaml:"severity,omitempty"`
	ResourceRef *yaml.ResourceIdentifier `yaml:"resourceRef,omitempty"`
	Field       *ResultField             `yaml:"field,omitempty"`
	File        *ResultFile              `yaml:"file,omitempty"`
	Tags        map[string]string        `yaml:"tags,omitempty"`
}

// ResultField is the field that a result is about. Only other functions give values.
type ResultField struct {
	Path          string `yaml:"path,omitempty"`
	CurrentValue  any    `yaml:"currentValue,omitempty"`
	ProposedValue any    `yaml:"proposedValue,omitempty"`
}

// ResultFile is the file that a result is about.
type ResultFile struct {
	Path  string `yaml:"path,omitempty"`
	Index int    `yaml:"index,omitempty"`
}

// Results returns the problems as the results of a KRM function.
func (l *Log) Results() []*Result {
	var results []*Result
	for _, p := range l.problems {
		result := &Result{Message: p.Message, Severity: string(p.Severity)}
		if r := p.At.Resource; r != (Resource{}) {
			result.ResourceRef = &yaml.ResourceIdentifier{
				TypeMeta: yaml.TypeMeta{APIVersion: r.APIVersion, Kind: r.Kind},
				NameMeta: yaml.NameMeta{Name: r.Name, Namespace: r.Namespace},
			}
		}
		if p.At.Field != "" {
			result.Field = &ResultField{Path: p.At.Field}
		}
		if p.At.File != "" {
			result.File = &ResultFile{Path: p.At.File}
		}
		results = append(results, result)
	}
	return results
}
