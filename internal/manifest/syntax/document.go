// Package syntax turns YAML and JSON text into nodes and back. It reads YAML
// with yaml.v3 but writes it itself, because yaml.v3's emitter is slow and
// changes some values: folded scalars, and blocks that begin with a tab or a
// line break.
package syntax

import (
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/parallel"
)

// Document is one piece of a stream. The markers and texts of all pieces add
// up to the stream, byte for byte.
type Document struct {
	Marker string     // the "---" or "..." before Text, if any
	Text   string     // nodes' columns count from its start
	Line   int        // the line of the stream on which Text begins
	Root   *yaml.Node // nil if Text is only comments and space
	JSON   bool
	// Expansion is about how many bytes its aliases stand for.
	Expansion int
}

// Parse reads a stream of YAML documents or JSON values whose lines end in LF.
// Its error is always an *Error.
func Parse(stream string) ([]Document, error) {
	pieces, err := split(stream)
	if err != nil {
		return nil, err
	}
	parsed := make([][]Document, len(pieces))
	err = parallel.Each(len(pieces), func(i int) (err error) {
		parsed[i], err = parsePiece(pieces[i])
		return err
	})
	return slices.Concat(parsed...), err
}

// split cuts a stream at its markers, which YAML allows nowhere else at the
// start of a line.
func split(stream string) ([]Document, error) {
	var pieces []Document
	piece, start, resources := Document{Line: 1}, 0, 0
	finish := func(end int) {
		piece.Text = stream[start:end]
		pieces = append(pieces, piece)
		if strings.Contains(piece.Text, "kind") {
			resources++
		}
	}
	offset, number := 0, 1
	for line := range strings.Lines(stream) {
		if size := markerSize(line); size > 0 {
			if isBlank(stream[start:offset]) && offset > 0 {
				// A run of empty documents is one long marker, and costs no memory.
				piece.Marker = stream[start-len(piece.Marker) : offset+size]
			} else {
				finish(offset)
				piece.Marker = line[:size]
			}
			start, piece.Line = offset+size, number+strings.Count(line[:size], "\n")
		}
		if resources > MaxResources {
			return nil, TooManyResources()
		}
		offset, number = offset+len(line), number+1
	}
	finish(len(stream))
	return pieces, nil
}

// markerSize returns how much of a line is a document marker and its comment.
// Files joined with cat bring their byte order marks along; those count too.
func markerSize(line string) int {
	unmarked := strings.TrimPrefix(line, byteOrderMark)
	if !strings.HasPrefix(unmarked, "---") && !strings.HasPrefix(unmarked, "...") {
		return 0
	}
	after := unmarked[len("---"):]
	content := strings.TrimLeft(after, " \t\n")
	switch {
	case content == "":
		return len(line)
	case content == after:
		return 0
	case content[0] == '#':
		return len(line)
	default:
		return len(line) - len(content)
	}
}

const byteOrderMark = "\ufeff"

func parsePiece(piece Document) ([]Document, error) {
	if rest, found := strings.CutPrefix(piece.Text, byteOrderMark); found {
		piece.Marker, piece.Text = piece.Marker+byteOrderMark, rest
	}
	if !hasContent(piece.Text) {
		return []Document{piece}, nil
	}
	docs, err := parseEither(piece)
	if err != nil {
		return nil, err
	}
	for i := range docs {
		if docs[i].Expansion, err = check(docs[i].Root, 0); err != nil {
			return nil, err
		}
	}
	return docs, nil
}

// parseEither tries JSON first, since yaml.v3 refuses some of it.
func parseEither(piece Document) ([]Document, error) {
	var jsonErr error
	if opening := strings.TrimLeft(piece.Text, " \t\n"); opening[0] == '{' || opening[0] == '[' {
		docs, err := parseJSON(piece)
		fault, mayBeYAML := errors.AsType[notJSON](err)
		if !mayBeYAML {
			return docs, err
		}
		if strings.HasPrefix(strings.TrimLeft(opening, "{[ \t\n"), `"`) {
			jsonErr = fault.error // it was meant to be JSON
		}
	}
	var err error
	if piece.Root, err = parseYAML(piece.Text, piece.Line); err != nil && jsonErr != nil {
		err = jsonErr
	}
	return []Document{piece}, err
}

// hasContent reports whether text is more than comments and a version directive.
func hasContent(text string) bool {
	for line := range strings.Lines(text) {
		if !isBlankOrComment(line) && !strings.HasPrefix(line, "%YAML ") {
			return true
		}
	}
	return false
}

func isBlankOrComment(line string) bool {
	line = strings.TrimLeft(line, " \t\n")
	return line == "" || line[0] == '#'
}

func isBlank(s string) bool { return strings.TrimLeft(s, " \t\n") == "" }
