package shell

import "strings"

// Word returns a text as one word of a command that a message suggests.
func Word(text string) string {
	if text != "" && !strings.ContainsAny(text, " \t\n'\"`$&|;<>()*?[]{}#~!\\") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
