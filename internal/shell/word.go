package shell

import "strings"

// Word returns a text as one word of a command that a message suggests.
func Word(text string) string {
	if text != "" && !strings.ContainsAny(text, " \t\n'\"`$&|;<>()*?[]{}#~!\\") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Join returns a command line that a shell splits into just these words.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Word(word)
	}
	return strings.Join(quoted, " ")
}
