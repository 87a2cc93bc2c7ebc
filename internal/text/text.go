// Package text reads files in the encodings that editors and shells save them
// in, and writes them back the same way.
package text

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns UTF-8, or UTF-16 with its byte order mark, as UTF-8 without a
// mark. Bytes that spell no character are an error, which holds none of the
// data: replacing them would change a password in silence.
func Decode(data []byte) (string, error) {
	s, err := Decode8Bit(data)
	if err == nil && !utf8.ValidString(s) {
		return "", invalid(s)
	}
	return s, err
}

// Decode8Bit is Decode for a format that allows any 8-bit encoding. Bytes that
// are not UTF-8 stay as they are.
func Decode8Bit(data []byte) (string, error) {
	s, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if at := strings.IndexByte(s, 0); at >= 0 {
		return "", fmt.Errorf("line %d is not valid UTF-8 text: it has a NUL byte, as UTF-32 and UTF-16 without a byte order mark do; save the file as UTF-8", lineAt(s, at))
	}
	// x/text puts U+FFFD in the place of broken UTF-16, and reports nothing.
	if err != nil || strings.Contains(s, "\ufffd") && !bytes.Equal(EncodeLike(data, s), data) {
		return "", invalid(s)
	}
	return s, nil
}

// EncodeLike returns s in the encoding of the file that it was decoded from.
func EncodeLike(original []byte, s string) []byte {
	as := encoding.Nop
	switch {
	case bytes.HasPrefix(original, []byte("\xff\xfe")):
		as = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(original, []byte("\xfe\xff")):
		as = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(original, []byte("\ufeff")):
		as = unicode.UTF8BOM
	}
	data, _ := as.NewEncoder().Bytes([]byte(s)) // These encodings have every character.
	return data
}

func invalid(s string) error {
	return fmt.Errorf("line %d is not valid UTF-8 or UTF-16 text; save the file as UTF-8", lineAt(s, strings.IndexRune(s, utf8.RuneError)))
}

func lineAt(s string, offset int) int { return strings.Count(s[:max(offset, 0)], "\n") + 1 }
