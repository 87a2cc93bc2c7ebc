// Package dotenv reads .env files. It never expands "$", and since any part of
// a line may be secret, an error gives only the line's number.
package dotenv

import (
	"fmt"
	"strings"
	"unicode"

	"mintage.dev/mintage/internal/text"
)

const (
	blanks = " \t"
	// byteOrderMark turns up inside a file that was joined from several.
	byteOrderMark = '\uFEFF'
)

// Entry is one assignment.
type Entry struct {
	Key   string
	Value string
	Line  int
	// KeepsBackslash says that Value has a backslash that a shell would drop.
	KeepsBackslash bool
}

// Error is a line that can't be read.
type Error struct {
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Parse reads a file as people write them: with quotes, comments, "export" and
// any line ending.
func Parse(file string) ([]Entry, error) {
	s := scanner{rest: text.UnixLines(file), line: 1}
	var entries []Entry
	for s.skipToAssignment() {
		entry, err := s.assignment()
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	if err := checkKeys(entries); err != nil {
		return nil, err
	}
	return entries, nil
}

type scanner struct {
	rest string
	line int
}

// take consumes n bytes.
func (s *scanner) take(n int) string {
	taken := s.rest[:n]
	s.rest = s.rest[n:]
	s.line += strings.Count(taken, "\n")
	return taken
}

// restOfLine consumes all before the next line ending.
func (s *scanner) restOfLine() string {
	line, _, _ := strings.Cut(s.rest, "\n")
	return s.take(len(line))
}

func (s *scanner) skipToAssignment() bool {
	for {
		trimmed := strings.TrimLeftFunc(s.rest, func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
		s.take(len(s.rest) - len(trimmed))
		if !strings.HasPrefix(s.rest, "#") {
			return s.rest != ""
		}
		s.restOfLine()
	}
}

func (s *scanner) assignment() (Entry, error) {
	entry := Entry{Line: s.line}
	end := strings.IndexAny(s.rest, "=\n")
	if end < 0 || s.rest[end] != '=' {
		return entry, &Error{s.line, `there is no "="; write KEY=value, and put quotes around a value of several lines`}
	}
	entry.Key = strings.TrimSpace(s.take(end))
	if words := strings.Fields(entry.Key); len(words) == 2 && words[0] == "export" {
		entry.Key = words[1]
	}
	s.take(len("="))

	value := strings.TrimLeft(s.rest, blanks)
	if !strings.HasPrefix(value, `"`) && !strings.HasPrefix(value, `'`) {
		entry.Value = strings.Trim(withoutComment(s.restOfLine()), blanks)
		entry.KeepsBackslash = strings.Contains(entry.Value, `\`)
		return entry, nil
	}
	s.take(len(s.rest) - len(value))
	opened, isSingle := s.line, value[0] == '\''
	var whole strings.Builder
	for more := true; more; {
		kept, err := s.quoted(&whole)
		if err != nil {
			return entry, err
		}
		entry.KeepsBackslash = kept
		more = isSingle && s.apostrophes(&whole) && strings.HasPrefix(s.rest, "'")
	}
	entry.Value = whole.String()
	return entry, s.afterQuote(opened)
}

// quoted consumes text in quotes. It reports whether it kept a backslash that a
// shell would have dropped.
func (s *scanner) quoted(value *strings.Builder) (keepsBackslash bool, err error) {
	quote := s.rest[0]
	for i := 1; i < len(s.rest); i++ {
		c := s.rest[i]
		if c == quote {
			s.take(i + 1)
			return keepsBackslash, nil
		}
		if c == '\\' && quote == '"' && i+1 < len(s.rest) {
			if escape := strings.IndexByte(`nrt"\`, s.rest[i+1]); escape >= 0 {
				c = "\n\r\t\"\\"[escape]
				i++
			} else if strings.IndexByte("$`\n", s.rest[i+1]) >= 0 {
				keepsBackslash = true
			}
		}
		value.WriteByte(c)
	}
	return false, &Error{s.line, "a quote is never closed; close it, or put the whole value in the other kind of quotes"}
}

// apostrophes consumes the shell's two spellings of an apostrophe between single
// quotes, and reports whether there was any.
func (s *scanner) apostrophes(value *strings.Builder) bool {
	for found := false; ; found = true {
		switch {
		case strings.HasPrefix(s.rest, `\'`):
			s.take(len(`\'`))
		case strings.HasPrefix(s.rest, `"'"`):
			s.take(len(`"'"`))
		default:
			return found
		}
		value.WriteByte('\'')
	}
}

func (s *scanner) afterQuote(opened int) error {
	switch {
	case strings.Trim(withoutComment(s.restOfLine()), blanks) == "":
		return nil
	case opened == s.line:
		return &Error{s.line, "there is text after the closing quote; move it inside the quotes"}
	default:
		return &Error{s.line, fmt.Sprintf("there is text after the quote that closes the one on line %d; close that one, or move the text inside", opened)}
	}
}

func withoutComment(line string) string {
	for i := 1; i < len(line); i++ {
		if line[i] == '#' && strings.IndexByte(blanks, line[i-1]) >= 0 {
			return line[:i]
		}
	}
	return line
}
