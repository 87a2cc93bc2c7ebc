package syntax

import (
	"bytes"
	"strings"
)

func (w *writer) write(parts ...string) {
	for _, part := range parts {
		w.out = append(w.out, part...)
	}
}

// pad indents a new line.
func (w *writer) pad(column int) {
	if w.afterDash {
		w.afterDash = false
		return
	}
	out := w.out
	for range column {
		out = append(out, ' ')
	}
	w.out = out
}

func (w *writer) separate(index int) {
	if index > 0 {
		w.write(", ")
	}
}

// endLine ends a line of content, with its comment if it has one.
func (w *writer) endLine(comment string) {
	if comment != "" {
		w.write(" ", commentLine(strings.ReplaceAll(comment, "\n", " ")))
	}
	w.write("\n")
	w.contentEnd = len(w.out)
}

// breakLine ends a line on which a space was left for a value.
func (w *writer) breakLine(comment string) {
	w.out = bytes.TrimSuffix(w.out, []byte(" "))
	w.endLine(comment)
}

// comment writes a comment that has lines of its own.
func (w *writer) comment(comment string, column int) {
	if comment != "" { // this much is inlined, and most nodes have none
		w.commentLines(comment, column)
	}
}

func (w *writer) commentLines(comment string, column int) {
	for line := range strings.Lines(comment) {
		if line = strings.TrimSpace(line); line != "" {
			w.pad(column)
			w.write(commentLine(line))
		} else if len(w.out) == w.contentEnd || w.afterDash {
			continue // a block scalar above would take the blank line for its own
		}
		w.write("\n")
	}
}

func joinComments(first, second string) string {
	if first == "" {
		return strings.TrimSpace(second)
	}
	return strings.TrimSpace(first + " " + second)
}

func commentLine(line string) string {
	if strings.HasPrefix(line, "#") {
		return line
	}
	return "# " + line
}
