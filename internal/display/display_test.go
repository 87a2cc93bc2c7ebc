package display_test

import (
	"testing"

	"mintage.dev/mintage/internal/display"
)

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct{ name, got, want string }{
		{"plain", display.Line("größe\t= 'a' \\n"), "größe\t= 'a' \\n"},
		{"escape sequence", display.Line("a\x1b[2Jb\u009b"), `a\x1b[2Jb\u009b`},
		{"line breaks", display.Line("a\r\nb\u2028"), `a\r\nb\u2028`},
		{"reordering", display.Line("a\u202eb"), `a\u202eb`},
		{"colour", display.Terminal{Coloured: true}.Line(display.Red, "\x1b"), "\x1b[31m\\x1b\x1b[0m\n"},
		{"no colour", display.Terminal{}.Line(display.Red, "a"), "a\n"},
		{"span", display.Code("@all <b>"), "`@all <b>`"},
		{"span with backticks", display.Code("`a``"), "``` `a`` ```"},
		{"span with a paragraph", display.Code("a\n\n# b"), "`a\\n\\n# b`"},
		{"cell", display.Cell("a|b"), "`a\\|b`"},
		{"block with a fence", display.Block("diff", " ````\n+a\r\n"), "`````diff\n ````\n+a\\r\n`````\n"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, c.got, c.want)
		}
	}
}
