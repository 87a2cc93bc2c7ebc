package manifest

import (
	"encoding/json"
	"errors"
	"io"
	"path"
	"strings"

	"mintage.dev/mintage/internal/text"
)

// isForeignJSON reports whether a file is valid JSON with nothing like a resource
// in it, such as a dashboard or a lock file. Its nodes would take fifty times its
// size, so it is not parsed.
func (f *file) isForeignJSON() bool {
	if !strings.EqualFold(path.Ext(f.path), ".json") {
		return false
	}
	decoded, err := text.Decode(f.data)
	for values := json.NewDecoder(strings.NewReader(decoded)); err == nil; {
		var head jsonHead
		if err = values.Decode(&head); head.likeResource {
			return false
		}
	}
	return errors.Is(err, io.EOF)
}

// jsonHead looks at the top of a JSON value, and keeps nothing of it.
type jsonHead struct{ likeResource bool }

func (h *jsonHead) UnmarshalJSON(value []byte) error {
	var fields [1]struct{ APIVersion, Kind, Metadata present }
	// The value is valid, and one of another shape has none of the fields.
	if value[0] == '[' {
		_ = json.Unmarshal(value, &fields)
	} else {
		_ = json.Unmarshal(value, &fields[0])
	}
	first := fields[0]
	h.likeResource = bool(first.APIVersion && first.Kind || first.Metadata && (first.APIVersion || first.Kind))
	return nil
}

type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}
