package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"mintage.dev/mintage/internal/manifest/syntax"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/text"
)

const (
	maxInputBytes = 256 << 20
	// maxExpansion is how many times the input's size its aliases may stand for.
	maxExpansion = 10
)

var errTooLarge = errors.New("the input is over the limit of 256 MiB; render it in parts")

// ReadAll reads a stream up to the limit on input.
func ReadAll(r io.Reader) ([]byte, error) {
	// A buffer that doubles would take four times the limit to find a stream too large.
	read := io.ReadAll
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			if info.Size() > maxInputBytes {
				return nil, errTooLarge
			}
			read = func(r io.Reader) ([]byte, error) {
				data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
				_, err := data.ReadFrom(r)
				return data.Bytes(), err
			}
		}
	}
	data, err := read(io.LimitReader(r, maxInputBytes+1))
	switch {
	case err != nil:
		return nil, cannot("read it", err)
	case len(data) > maxInputBytes:
		return nil, errTooLarge
	}
	return data, nil
}

// parse reads documents in any encoding and with any line endings.
func parse(data []byte) ([]syntax.Document, error) { return parseWith(syntax.Parse, data) }

func parseWith(parser func(string) ([]syntax.Document, error), data []byte) ([]syntax.Document, error) {
	decoded, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	return parser(text.UnixLines(decoded))
}

// aliasBudget is how many bytes the input's aliases may still stand for.
type aliasBudget int64

func budgetFor(inputBytes int) aliasBudget { return aliasBudget(inputBytes) * maxExpansion }

// spend takes what docs need, or nothing if that is too much.
func (b *aliasBudget) spend(docs []syntax.Document) error {
	left := *b
	for _, doc := range docs {
		if left -= aliasBudget(doc.Expansion); left < 0 {
			return &syntax.Error{
				Line:    doc.Root.Line,
				Message: "alias expansion is over the limit of ten times the input's size; write the values out",
			}
		}
	}
	*b = left
	return nil
}

// problem places an error in a file, on its line if it has one.
func problem(file string, err error) report.Problem {
	at := report.Place{File: file}
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		at.Line = fault.Line
	}
	return report.Problem{Severity: report.Error, At: at, Message: err.Error()}
}

// cannot words a file system's error without its path, which the caller gives
// in the user's terms.
func cannot(action string, err error) error {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		err = fault.Err
	}
	advice := ""
	switch {
	case errors.Is(err, fs.ErrNotExist):
		advice = "; check the path"
	case errors.Is(err, fs.ErrPermission):
		advice = "; check the permissions"
	}
	return fmt.Errorf("cannot %s: %w%s", action, err, advice)
}
