package kustomization

import (
	"errors"
	"regexp"
	"strings"
)

// dumps are the places where kustomize's errors go on to print whole resources
// or a generator's values, and what to say in their place.
var dumps = []struct{ pattern, instead string }{
	{`\n\*+ Too many possible referral`, ""},
	{" with config: `", ""},
	{`literal sources? `, "a literal is not KEY=value"},
	{` bytes : `, ""},
	{`nodes unequal|map\[string\]interface|apiVersion: \S+\n|\{"apiVersion"`, "(content left out)"},
}

// explain returns kustomize's error in terms of the user's own files, and
// without the content of any, which may be secret.
func explain(err error) error {
	message := withoutDetours(err.Error())
	for _, dump := range dumps {
		if at := regexp.MustCompile(dump.pattern).FindStringIndex(message); at != nil {
			message = message[:at[0]] + dump.instead
		}
	}
	return errors.New(strings.TrimSpace(message))
}
