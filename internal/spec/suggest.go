package spec

import (
	"strings"

	"mintage.dev/mintage/internal/spelling"
)

// suggest says what to write in place of an unknown word, without repeating it.
func suggest(word string, known []string) string {
	if meant := spelling.Nearest(word, known); meant != "" {
		return `did you mean "` + meant + `"?`
	}
	return choices(known)
}

func choices(known []string) string {
	if len(known) == 1 {
		return "use " + known[0]
	}
	return "use one of " + strings.Join(known, ", ")
}
