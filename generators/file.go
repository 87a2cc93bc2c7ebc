package generators

import (
	"fmt"

	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/text"
)

func init() { implement(fileEntry) }

func fileEntry(f *spec.File) entry {
	return entry{outside: true, resolve: single(func(t *task) (value, error) {
		data, err := t.readOpened(f.Path)
		if err == nil && f.Passthrough {
			encoded, unread := text.Decode(data)
			if data, err = spec.DecodeBase64(encoded); unread != nil || err != nil {
				err = fmt.Errorf("%q is not in base64; encode it, or use mode: raw", f.Path)
			}
		}
		return plain(data), err
	})}
}
