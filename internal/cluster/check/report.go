package check

import (
	"cmp"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/report"
)

// Problem is one thing that is wrong with an object.
type Problem struct {
	Severity report.Severity `json:"severity"`
	Object   cluster.ID      `json:"object"`
	// Absence says what is missing. For a change to an immutable
	// object, its Target is that object.
	Absence
	Message string `json:"message"`
}

// Report is the outcome of a check.
type Report struct {
	// Checked counts the objects that need a ConfigMap or Secret.
	Checked  int       `json:"checked"`
	Problems []Problem `json:"items"`
	// Warnings tell what could not be read, and so was not checked.
	Warnings []string `json:"warnings,omitempty"`
}

// Count returns how many problems have a severity.
func (r *Report) Count(severity report.Severity) int {
	n := 0
	for _, p := range r.Problems {
		if p.Severity == severity {
			n++
		}
	}
	return n
}

func (r *Report) sort() {
	slices.SortStableFunc(r.Problems, func(a, b Problem) int {
		return cmp.Or(strings.Compare(string(a.Severity), string(b.Severity)), a.Object.Compare(b.Object))
	})
	r.Problems = slices.Compact(r.Problems)
	slices.Sort(r.Warnings)
}
