package kustomization

import (
	"errors"
	"regexp"
	"strings"
)

// rewordings apply to kustomize's errors, in order.
var rewordings = []struct{ pattern, instead string }{
	// It tries each entry as a file first, and says so even if a folder was meant.
	{`accumulation err='accumulating resources from '[^']*': '[^']*' must resolve to a file': `, ""},
	{`recursed accumulation of path '[^']*` + detourPrefix + `\d+': (accumulating resources: )?`, ""},

	// Here it goes on to print whole resources, patches or a generator's values.
	{" with config: `\n.*?\n`", ""},
	{`\n\*+ Too many possible referral.*`, ""},
	{`literal sources? .*`, "a literal is not KEY=value"},
	{`( bytes) : .*`, "$1"},
	{`\[patch: .*`, "an inline patch"},
	{`(nodes unequal|map\[string\]interface|apiVersion: \S+\n|\{"apiVersion").*`, "(content left out)"},
}

// explain returns kustomize's error in terms of the user's own files, and
// without the content of any, which may be secret.
func explain(err error) error {
	message := err.Error()
	for _, r := range rewordings {
		message = regexp.MustCompile("(?s)"+r.pattern).ReplaceAllString(message, r.instead)
	}
	return errors.New(strings.TrimSpace(withoutDetours(message)))
}
