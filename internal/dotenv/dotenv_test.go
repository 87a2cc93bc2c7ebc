package dotenv

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func pairs(entries []Entry) []string {
	var flat []string
	for _, entry := range entries {
		flat = append(flat, entry.Key, entry.Value)
	}
	return flat
}

var readable = []struct {
	name, text string
	want       []string
}{
	{"nothing", "", nil},
	{"comments and blank lines", "# one\n\n \t# two=2\nA=1", []string{"A", "1"}},
	{"any line ending", "A=1\r\nB=2\rC=3\n", []string{"A", "1", "B", "2", "C", "3"}},
	{"export", "export A=1\nexport\tB=2\nexport=3\nexported=4", []string{"A", "1", "B", "2", "export", "3", "exported", "4"}},
	{"spaces", "  A  =  one two  \nB\t=\t2\t", []string{"A", "one two", "B", "2"}},
	{"empty values", "A=\nB= # none\nC=''\nD=\"\"", []string{"A", "", "B", "", "C", "", "D", ""}},
	{"a hash needs a space to start a comment", "A=a#b # c\nB=#fff", []string{"A", "a#b", "B", "#fff"}},
	{"dollars stay", "A=$HOME\nB=\"${A}$$\"", []string{"A", "$HOME", "B", "${A}$$"}},
	{"equals signs and inner quotes stay", `A=a=b=="c"`, []string{"A", `a=b=="c"`}},
	{"single quotes are literal", `A=' \n "#\' # c`, []string{"A", ` \n "#\`}},
	{"the shell's apostrophes", `A='it'\''s'` + "\n" + `B='it'"'"'s' # c` + "\n" + `C=''\'\''x'\'`, []string{"A", "it's", "B", "it's", "C", "''x'"}},
	{"escapes", `A="\n\r\t\"\\ \x \$"`, []string{"A", "\n\r\t\"\\ \\x \\$"}},
	{"several lines", "A='1\r\n# 2'\nB=\"3\n\nC=4\"", []string{"A", "1\n# 2", "B", "3\n\nC=4"}},
	{"joined files", "A=1\n\ufeffB=2", []string{"A", "1", "B", "2"}},
}

func TestParse(t *testing.T) {
	for _, c := range readable {
		if entries, err := Parse(c.text); err != nil || !slices.Equal(pairs(entries), c.want) {
			t.Errorf("%s: got %q, %v; want %q", c.name, pairs(entries), err, c.want)
		}
	}
}

func TestErrorsGiveTheLineNumberAndNeverTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"A=1\nhunter2":                `line 2: there is no "="`,
		"A='1\n2'\r\rhunter2\n":       `line 4: there is no "="`,
		"hunter2=1\n\nhunter2=2":      "line 3: the key of line 1 is repeated",
		"A=1\nB=\"hunter2\n":          "line 2: a quote is never closed",
		"A=\"hunter2\\\"":             "line 1: a quote is never closed",
		"A='x'hunter2":                "line 1: there is text after the closing quote",
		"A='it''s hunter2'":           "line 1: there is text after the closing quote",
		`A='it'\''hunter2`:            "line 1: a quote is never closed",
		"A='x'#hunter2":               "line 1: there is text after the closing quote",
		"A=\"open\nB=\"hunter2\"":     "line 2: there is text after the quote that closes the one on line 1",
		"hunter2/hunter2+hunter2==\n": "line 1: what stands before",
		"=hunter2":                    "line 1: what stands before",
		"set hunter2 now=1":           "line 1: what stands before",
	} {
		_, err := Parse(text)
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestParseRawKeepsAllAfterTheFirstEquals(t *testing.T) {
	entries, err := ParseRaw("# c\n  A=\"1\" # c \r\nB= 2\nC\n")
	if want := []string{"A", `"1" # c `, "B", " 2", "C", ""}; err != nil || !slices.Equal(pairs(entries), want) {
		t.Errorf("got %q, %v", pairs(entries), err)
	}
}

func TestParseRawRefusesLinesEndedByCR(t *testing.T) {
	if _, err := ParseRaw("A=1\rB=2\r"); err == nil || !strings.Contains(err.Error(), "CR alone") {
		t.Errorf("got %v", err)
	}
}

func TestWrappedLines(t *testing.T) {
	full := strings.Repeat("aB3/", 16)
	for text, want := range map[string][]int{
		"A=" + full + "\nxY7kQw==":              {2},
		"B=1\nA=" + full + "abcdEFGH1234\nxY7=": {3},
		"A=" + full + "\nFOO=":                  nil,
		"A=" + full + "\napiKey=1":              nil,
		"A=" + full + "\n\nxY7=":                nil,
		"A=abcd\nxY7=":                          nil,
	} {
		if entries, err := Parse(text); err != nil || !slices.Equal(WrappedLines(entries), want) {
			t.Errorf("%q: got %v, %v", text, WrappedLines(entries), err)
		}
	}
}

func TestDifferentWhenRaw(t *testing.T) {
	text := "SAME=a#b\r\nQUOTED='a'\nCOMMENTED=a #b\nPADDED=a \nexport REFUSED_THERE=a\n"
	entries, _ := Parse(text)
	if got := DifferentWhenRaw(text, entries); !slices.Equal(got, []string{"QUOTED", "COMMENTED", "PADDED"}) {
		t.Errorf("got %q", got)
	}
}

func quote(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", `\r`).Replace(value) + `"`
}

func TestAnyValueSurvivesDoubleQuotes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text string
		var want []string
		for i, value := range rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a é$#='\"\\nt\n\r\t\x00")))).Draw(t, "values") {
			key := fmt.Sprint("K", i)
			text += key + rapid.SampledFrom([]string{"=", " = "}).Draw(t, "equals") + quote(value) +
				rapid.SampledFrom([]string{"\n", "\r\n", " # it's\n"}).Draw(t, "end")
			want = append(want, key, value)
		}
		if entries, err := Parse(text); err != nil || !slices.Equal(pairs(entries), want) {
			t.Fatalf("got %q, %v", pairs(entries), err)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, c := range readable {
		f.Add(c.text)
	}
	f.Add("A=\"\\")
	f.Add("A='1' B='2'\nA")
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Count(text, "\n") + strings.Count(text, "\r") + 1
		for _, parse := range []func(string) ([]Entry, error){Parse, ParseRaw} {
			entries, err := parse(text)
			if bad, ok := errors.AsType[*Error](err); err != nil && (!ok || bad.Line < 1 || bad.Line > lines) {
				t.Fatalf("the error names no line of the file: %v", err)
			}
			var rewritten strings.Builder
			for _, entry := range entries {
				rewritten.WriteString(entry.Key + "=" + quote(entry.Value) + "\n")
			}
			if again, err := Parse(rewritten.String()); err != nil || !slices.Equal(pairs(again), pairs(entries)) {
				t.Fatalf("%q, written again, reads as %q, %v", pairs(entries), pairs(again), err)
			}
		}
	})
}

func TestBackslashesThatAShellWouldDrop(t *testing.T) {
	for value, want := range map[string]bool{
		`"pa\$s"`: true, "\"\\`\"": true, "\"a\\\nb\"": true, `a\ b`: true, `C:\dir`: true,
		`'pa\$s'`: false, `"\\$"`: false, `"\x\n\""`: false, `a # \b`: false, `'it'\''s'`: false,
	} {
		if entries, err := Parse("A=" + value); err != nil || entries[0].KeepsBackslash != want {
			t.Errorf("%s: got %v, %v", value, entries, err)
		}
	}
}
