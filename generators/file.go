package generators

import (
	"encoding/base64"
	"fmt"
	"strings"

	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/text"
)

func init() { implement(fileEntry) }

func fileEntry(f *spec.File) entry {
	return entry{outside: true, resolve: single(func(t *task) (value, error) {
		data, err := t.read(f.Path)
		if err == nil && f.Passthrough {
			if data, err = decodeBase64(data); err != nil {
				err = fmt.Errorf("%q is not in base64; encode it, or use mode: raw", f.Path)
			}
		}
		return plain(data), err
	})}
}

func decodeBase64(data []byte) ([]byte, error) {
	encoded, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	return base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
}
