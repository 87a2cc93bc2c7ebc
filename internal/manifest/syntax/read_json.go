package syntax

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// notJSON is a fault of syntax, as opposed to one in what valid JSON says.
type notJSON struct{ error }

// parseJSON reads one or more JSON values, as nodes that print as block YAML.
func parseJSON(piece Document) ([]Document, error) {
	var docs []Document
	decoder := json.NewDecoder(strings.NewReader(piece.Text))
	doc := Document{Marker: piece.Marker, Line: piece.Line, JSON: true}
	for start := 0; start < len(piece.Text); {
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return nil, notJSON{explainJSON(err, piece)}
		}
		rest := piece.Text[decoder.InputOffset():]
		end := len(piece.Text) - len(strings.TrimLeft(rest, " \t\n"))
		doc.Text = piece.Text[start:end]
		reader := jsonReader{rest: doc.Text, line: doc.Line, column: 1}
		if doc.Root = reader.value(); reader.err != nil {
			return nil, reader.err
		}
		if docs = append(docs, doc); len(docs) > MaxResources {
			return nil, TooManyResources()
		}
		doc, start = Document{Line: doc.Line + strings.Count(doc.Text, "\n"), JSON: true}, end
	}
	return docs, nil
}

// explainJSON keeps only the place of an error: its words quote the input.
func explainJSON(err error, piece Document) error {
	read := strings.TrimRight(piece.Text, "\n")
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		read = read[:min(max(int(fault.Offset)-1, 0), len(read))]
	}
	line := piece.Line + strings.Count(read, "\n")
	switch {
	case strings.Contains(err.Error(), "max depth"):
		return tooDeep(line)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &Error{line, "not valid JSON: it ends too early; check that the file is complete"}
	default:
		return &Error{line, "not valid JSON; check the commas, quotes and brackets there"}
	}
}

// jsonReader builds nodes, with their places, from JSON known to be valid.
type jsonReader struct {
	rest         string
	line, column int
	depth        int
	lastString   string // before a value, its key
	err          error
}

func (r *jsonReader) value() *yaml.Node {
	r.skipSeparators()
	line, column := r.line, r.column
	var n *yaml.Node
	switch r.rest[0] {
	case '{':
		n = &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap, Content: r.members()}
	case '[':
		n = &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq, Content: r.members()}
	case '"':
		r.lastString = r.unquote(r.take(quotedSize(r.rest)))
		n = stringNode(r.lastString)
	default:
		n = &yaml.Node{Kind: yaml.ScalarNode, Value: r.take(r.wordSize())}
		n.Tag = n.ShortTag()
	}
	n.Line, n.Column = line, column
	return n
}

func (r *jsonReader) members() []*yaml.Node {
	var members []*yaml.Node
	isItems := r.take(1) == "[" && r.depth == 1 && r.lastString == "items"
	r.depth++
	for r.skipSeparators(); r.err == nil && r.rest[0] != '}' && r.rest[0] != ']'; r.skipSeparators() {
		if members = append(members, r.value()); isItems && len(members) > MaxResources {
			r.err = TooManyResources()
		}
	}
	if r.depth--; r.err == nil {
		r.take(1)
	}
	return members
}

func (r *jsonReader) skipSeparators() {
	for ; ; r.rest = r.rest[1:] {
		switch r.rest[0] {
		case '\n':
			r.line, r.column = r.line+1, 1
		case ' ', '\t', ',', ':':
			r.column++
		default:
			return
		}
	}
}

func (r *jsonReader) wordSize() int {
	if size := strings.IndexAny(r.rest, ",]} \t\n"); size >= 0 {
		return size
	}
	return len(r.rest)
}

func (r *jsonReader) take(size int) string {
	taken := r.rest[:size]
	r.rest, r.column = r.rest[size:], r.column+utf8.RuneCountInString(taken)
	return taken
}

func (r *jsonReader) unquote(quoted string) string {
	s := quoted[1 : len(quoted)-1]
	if !strings.Contains(s, `\`) {
		return s
	}
	_ = json.Unmarshal([]byte(quoted), &s) // it was validated
	// encoding/json replaces half a surrogate pair in silence.
	const replacement = string(utf8.RuneError)
	if n := strings.Count(s, replacement); n > 0 && n > strings.Count(quoted, replacement)+strings.Count(strings.ToLower(quoted), `\ufffd`) {
		r.err = &Error{r.line, "not valid JSON: an escape is half of a surrogate pair; write the whole character"}
	}
	return s
}

// stringNode quotes a string only where a person writing YAML would.
func stringNode(s string) *yaml.Node {
	n := node.String(s)
	if strings.ContainsAny(s, " /:") && !startsLikeNumber(s) && fitsPlain(s, false) {
		n.Style = 0
	}
	return n
}

// quotedSize returns the length of the quoted scalar that text begins with.
func quotedSize(text string) int {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case quote == '"' && text[i] == '\\', quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return len(text)
}
