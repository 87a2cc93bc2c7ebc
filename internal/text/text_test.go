package text_test

import (
	"bytes"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/text"
)

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"":                              "",
		"a\r\n\ufffd":                   "a\r\n\ufffd",
		"\xef\xbb\xbfé":                 "é",
		"\xff\xfea\x00\x3d\xd8\x00\xde": "a😀",
		"\xfe\xff\x00a":                 "a",
		"\xff\xfe\xfd\xff":              "\ufffd",
		"\xff\xfe":                      "",
	} {
		if got, err := text.Decode([]byte(data)); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", data, got, err, want)
		}
	}
}

func TestDecodeNamesTheLineAndTheCause(t *testing.T) {
	const nul = " is not valid UTF-8 text: it has a NUL"
	for name, c := range map[string]struct{ data, want string }{
		"Latin-1":          {"a\ncaf\xe9\n", "line 2 is not valid UTF-8 or UTF-16"},
		"after a mark":     {"\ufeffa\n\xe9", "line 2 is not valid UTF-8 or UTF-16"},
		"cut short":        {"\xff\xfe\n\x00a", "line 2 is not valid UTF-8 or UTF-16"},
		"half a pair":      {"\xff\xfe\x3d\xd8a\x00", "line 1 is not valid UTF-8 or UTF-16"},
		"half at the end":  {"\xff\xfe\x3d\xd8", "line 1 is not valid UTF-8 or UTF-16"},
		"UTF-32":           {"\xff\xfe\x00\x00a\x00\x00\x00", "line 1" + nul},
		"UTF-16LE, no BOM": {"\xe9\x00a\x00", "line 1" + nul},
		"UTF-16BE, no BOM": {"\x00a", "line 1" + nul},
		"a NUL in UTF-8":   {"a\nb=c\x00", "line 2" + nul},
	} {
		if _, err := text.Decode([]byte(c.data)); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestRestoreLinesKeepsMixedEndings(t *testing.T) {
	if got := text.RestoreLines("a\nnew\nb\nnewer\nc", "a\r\ngone\rb\nc"); got != "a\r\nnew\r\nb\nnewer\nc" {
		t.Errorf("got %q", got)
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"a\r\nb\rc\n\n\r", "\xef\xbb\xbfa", "\xff\xfea\x00\r\x00\n\x00", "\xfe\xff\x00a\xd8\x3d\xde\x00"} {
		f.Add([]byte(seed), "a\n\nb\n")
	}
	f.Fuzz(func(t *testing.T, data []byte, edited string) {
		s, err := text.Decode(data)
		if err != nil || s == "" {
			return
		}
		if back := text.EncodeLike(data, text.RestoreLines(text.UnixLines(s), s)); !bytes.Equal(back, data) {
			t.Errorf("untouched, it became %q", back)
		}
		edited = text.UnixLines(edited)
		if got := text.RestoreLines(edited, s); text.UnixLines(got) != edited {
			t.Errorf("the edited lines became %q", got)
		}
	})
}
