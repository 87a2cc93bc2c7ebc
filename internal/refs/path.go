package refs

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// A path leads from the top of a resource to a field.
type path []step

// A step is a map key, or an index into a list.
type step struct {
	key   string
	index int
	// entry is the position at which a walk met the key in its mapping. It
	// spares a search, unless the mapping has changed since.
	entry int
}

// The values of step.index that are no position.
const (
	byKey    = -1
	eachItem = -2
)

func keyStep(key string) step { return step{key: key, index: byKey} }

// needQuotes are the characters that a key may hold only inside ["..."].
const needQuotes = `.[]"/ `

// CheckPath reports what is wrong with the path of a user's row.
func CheckPath(text string) error {
	_, err := parseRowPath(text)
	return err
}

func parseRowPath(text string) (path, error) {
	p, err := parsePath(text)
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(p, func(s step) bool { return s.index >= 0 }):
		return nil, errors.New("the path has an index; write [] for every item of a list")
	case p[0] == keyStep("$"), slices.Contains(p, anyKey), slices.Contains(p, anyDepth):
		return nil, errors.New("the path has a wildcard or a '$'; name each field, as in spec.sources[].config")
	}
	return p, nil
}

func parsePath(text string) (path, error) {
	if text == "" {
		return nil, errors.New("the path is empty; name a field, as in spec.sources[].config")
	}
	var p path
	for rest := text; rest != ""; {
		var (
			next step
			err  error
		)
		switch {
		case rest[0] == '[':
			next, rest, err = cutBrackets(rest[1:])
		case len(p) == 0:
			next, rest, err = cutField(rest)
		case rest[0] == '.':
			next, rest, err = cutField(rest[1:])
		default:
			err = errors.New("the path lacks a dot after ']'; write it as in spec.sources[].config")
		}
		if err != nil {
			return nil, err
		}
		p = append(p, next)
	}
	if p[0].index != byKey {
		return nil, errors.New("the path starts with a list; start it with a field, such as spec")
	}
	return p, nil
}

func cutField(text string) (field step, rest string, err error) {
	end := strings.IndexAny(text, ".[")
	if end < 0 {
		end = len(text)
	}
	switch key := text[:end]; {
	case key == "":
		return step{}, "", errors.New("the path has a dot without a field on each side; write it as in spec.sources[].config")
	case strings.ContainsAny(key, needQuotes):
		return step{}, "", errors.New(`the path has a slash, space, quote or ']' in a field; put dots between fields, and write such a key as ["example.com/key"]`)
	default:
		return keyStep(key), text[end:], nil
	}
}

// cutBrackets reads what follows an opening bracket.
func cutBrackets(text string) (inside step, rest string, err error) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil && quoted[0] == '"' {
		key, err := strconv.Unquote(quoted)
		if rest, closed := strings.CutPrefix(text[len(quoted):], "]"); closed && err == nil {
			return keyStep(key), rest, nil
		}
	}
	if digits, rest, closed := strings.Cut(text, "]"); closed {
		if digits == "" {
			return step{index: eachItem}, rest, nil
		}
		if index, err := strconv.ParseUint(digits, 10, 31); err == nil {
			return step{index: int(index)}, rest, nil
		}
	}
	return step{}, "", errors.New(`the path has bad brackets; write [] for every item of a list, or ["example.com/key"] for a key`)
}

// String writes the path as report.Place does.
func (p path) String() string {
	text := make([]byte, 0, 128)
	for _, s := range p {
		switch {
		case s.index == eachItem:
			text = append(text, "[]"...)
		case s.index >= 0:
			text = append(strconv.AppendInt(append(text, '['), int64(s.index), 10), ']')
		case s.key == "" || strings.ContainsAny(s.key, needQuotes):
			text = append(strconv.AppendQuote(append(text, '['), s.key), ']')
		case len(text) == 0:
			text = append(text, s.key...)
		default:
			text = append(append(text, '.'), s.key...)
		}
	}
	return string(text)
}

// general returns the path with every item in place of each index.
func (p path) general() path {
	p = slices.Clone(p)
	for i := range p {
		if p[i].index >= 0 {
			p[i].index = eachItem
		}
	}
	return p
}

func (p path) pointer() string {
	var text strings.Builder
	for _, s := range p {
		text.WriteByte('/')
		if s.index == byKey {
			text.WriteString(strings.ReplaceAll(strings.ReplaceAll(s.key, "~", "~0"), "/", "~1"))
		} else {
			text.WriteString(strconv.Itoa(s.index))
		}
	}
	return text.String()
}

// lastKeys returns the last field of the path and the one before it.
func (p path) lastKeys() (field, holder string) {
	for _, s := range p {
		if s.index == byKey {
			field, holder = s.key, field
		}
	}
	return field, holder
}

// below returns a longer path that shares no memory with p.
func (p path) below(steps ...step) path { return slices.Concat(p, steps) }
