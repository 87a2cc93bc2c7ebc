package naming

import (
	"regexp"
	"strings"
)

// variable is what Flux or envsubst fills in after the render.
var variable = regexp.MustCompile(`\$\{[A-Za-z_]\w*([-:=/#%^,+?][^{}]*)?\}`)

// FilledIn returns s with a letter in the place of each ${VARIABLE}, so that the
// rest of it can be checked.
func FilledIn(s string) string {
	if !strings.Contains(s, "${") {
		return s
	}
	return variable.ReplaceAllLiteralString(s, "x")
}

// CheckNamePart is CheckName for a name that variables, or kustomize's prefix
// and suffix, may yet complete.
func CheckNamePart(name string) error {
	name = FilledIn(name)
	if core := strings.Trim(name, "-."); core != "" && len(name) <= MaxName {
		name = core
	}
	return CheckName(name)
}
