package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// inlineScalar writes a scalar on one line: in its own style if that keeps the
// value exactly, else in double quotes, which can hold anything.
func (w *writer) inlineScalar(n *yaml.Node, inFlow bool) {
	switch style := n.Style &^ yaml.TaggedStyle; {
	case style == 0 && n.Value == "" && n.ShortTag() == yaml.NodeTagNull:
		w.write("null")
	case style == 0 && fitsPlain(n.Value, inFlow) && !needsQuotes(n):
		w.write(n.Value)
	case style == yaml.SingleQuotedStyle && isPrintable(n.Value, ""):
		w.write("'", strings.ReplaceAll(n.Value, "'", "''"), "'")
	default:
		w.doubleQuoted(n.Value)
	}
}

func (w *writer) doubleQuoted(s string) {
	if !utf8.ValidString(s) {
		w.err = errNotText
	}
	// Go's escapes are all YAML's too, and cover every unprintable character.
	w.out = strconv.AppendQuote(w.out, s)
}

// needsQuotes reports whether a string would read as something else without.
// What only YAML 1.1 reads otherwise, such as yes, stays as its author wrote it.
func needsQuotes(n *yaml.Node) bool {
	if n.Tag != yaml.NodeTagString || n.Style&yaml.TaggedStyle != 0 {
		return false
	}
	if !mayBeKeyword(n.Value) && !mayBeNumber(n.Value) {
		return false
	}
	untagged := yaml.Node{Kind: yaml.ScalarNode, Value: n.Value}
	return untagged.ShortTag() != yaml.NodeTagString
}

// mayBeNumber and mayBeKeyword spare most strings the parser's slower judgement.
// A number may be hexadecimal, .inf or .nan, or a date with a time.
func mayBeNumber(s string) bool {
	return startsLikeNumber(s) && strings.Trim(s, "+-.,:_ 0123456789abcdefinotxzABCDEFINOTXZ") == ""
}

func startsLikeNumber(s string) bool {
	return '0' <= s[0] && s[0] <= '9' || s[0] == '+' || s[0] == '-' || s[0] == '.'
}

func mayBeKeyword(s string) bool {
	switch s {
	case "", "~", "<<", "null", "Null", "NULL", "true", "True", "TRUE", "false", "False", "FALSE":
		return true
	}
	return false
}

// isWord reports whether s starts with a letter, and has no character that ever needs care.
func isWord(s string) bool {
	for i := range len(s) {
		switch c := s[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
		case i == 0 || c < '-' || c > '9': // "-./" and the digits
			return false
		}
	}
	return s != ""
}

// fitsPlain reports whether s, unquoted, is read as one whole scalar.
func fitsPlain(s string, inFlow bool) bool {
	if isWord(s) {
		return true
	}
	if s == "" || !isPrintable(s, "") || strings.HasPrefix(s, "---") || strings.HasPrefix(s, "...") {
		return false
	}
	switch s[0] {
	case ' ', ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '\'', '"', '%', '@', '`':
		return false
	case '-', '?', ':':
		if len(s) == 1 || s[1] == ' ' || inFlow && s[0] == ':' {
			return false
		}
	}
	last := s[len(s)-1]
	return last != ' ' && last != ':' && !strings.Contains(s, ": ") && !strings.Contains(s, " #") &&
		(!inFlow || !strings.ContainsAny(s, ",[]{}?"))
}

// isPrintable reports whether s needs no escapes, given the control characters
// that its style allows.
func isPrintable(s, controls string) bool {
	for _, r := range s {
		switch {
		case ' ' <= r && r <= '~':
		case r < 0xa0:
			if !strings.ContainsRune(controls, r) {
				return false
			}
		case r == '\u2028', r == '\u2029', r == '\ufeff', utf8.RuneError <= r && r <= 0xffff:
			return false
		}
	}
	return true
}

// isBlockScalar reports whether n is written as lines under "|" or ">". Those
// that begin with white space would not survive a host's own emitter.
func isBlockScalar(n *yaml.Node) bool {
	if n.Kind != yaml.ScalarNode || n.Value == "" || n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return false
	}
	wanted := n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || strings.Contains(n.Value, "\n")
	return wanted && n.Value[0] != '\n' && n.Value[0] != '\t' && isPrintable(n.Value, "\n\t")
}

// blockScalar writes a header and lines, for an entry that stands at column.
func (w *writer) blockScalar(n *yaml.Node, column int, comment string) {
	body := strings.TrimRight(n.Value, "\n")
	breaks := len(n.Value) - len(body)
	if n.Style&yaml.FoldedStyle != 0 && breaks <= 1 && foldsSafely(body) {
		w.write(">")
		body = doubleBreaks(body)
	} else {
		w.write("|")
	}
	if body[0] == ' ' {
		w.write(strconv.Itoa(w.indent))
	}
	switch {
	case breaks == 0:
		w.write("-")
	case breaks > 1:
		w.write("+")
	}
	w.endLine(comment)
	for line := range strings.SplitSeq(body, "\n") {
		if line != "" {
			w.pad(column + w.indent)
		}
		w.write(line, "\n")
	}
	w.write(strings.Repeat("\n", max(breaks-1, 0)))
	w.contentEnd = len(w.out)
}

// foldsSafely reports whether no line is indented; yaml.v3 adds line breaks to
// folded text in which one is.
func foldsSafely(s string) bool {
	return s[0] != ' ' && !strings.Contains(s, "\n ") && !strings.Contains(s, "\n\t")
}

// doubleBreaks adds to each run of line breaks the one that folding takes away.
func doubleBreaks(s string) string {
	var out strings.Builder
	for line := range strings.Lines(s) {
		out.WriteString(line)
		if line != "\n" && strings.HasSuffix(line, "\n") {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// tagText returns a tag as it is written before a value.
func tagText(tag string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:/"
	name := strings.TrimPrefix(strings.TrimPrefix(tag, "!"), "!")
	var escaped strings.Builder
	for _, c := range []byte(name) {
		if strings.IndexByte(safe, c) >= 0 {
			escaped.WriteByte(c)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", c)
		}
	}
	if handle := tag[:len(tag)-len(name)]; handle != "" && name != "" {
		return handle + escaped.String()
	}
	return "!<" + tag[:len(tag)-len(name)] + escaped.String() + ">"
}
