package mention

import (
	"bytes"
	"compress/gzip"
	"slices"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/naming"
)

const name = "app.v1-2456789bcd"

func mentions(text string) (all []Mention) {
	inText(text, func(m Mention) { all = append(all, m) })
	return all
}

func mentionsName(all []Mention, name string) bool {
	return slices.ContainsFunc(all, func(m Mention) bool { return m.Name == name })
}

func TestWholeWords(t *testing.T) {
	for _, suffix := range []string{"", "-prod", "v2", ".eu-1"} {
		testWholeWords(t, name+suffix)
	}
}

func testWholeWords(t *testing.T, name string) {
	t.Helper()
	for want, texts := range map[bool][]string{
		true: {
			"@", "--config=@", "/etc/@/file", "@.yaml", "x.@", "a,@,b", "shop_@__Secret", "${X:-@}", "- @\n", "@ --verbose", "é@é",
			`first\n@\n`, `\u0022@\u0022`, "path%2F@", "other-2456789bcd @",
		},
		false: {"", "x@", "X@", "@x", "@0", "old-@", "old--@", "@-copy", name[1:], name[:len(name)-1]},
	} {
		for _, text := range texts {
			if got := mentionsName(mentions(strings.ReplaceAll(text, "@", name)), name); got != want {
				t.Errorf("%s in %q: found is %t", name, text, got)
			}
		}
	}
}

func TestQualifiedNames(t *testing.T) {
	for text, want := range map[string]string{
		"@": "", "/@": "", "shop/@": "shop", "--from=my-shop/@": "my-shop", "secret://shop/@": "shop", `a\nshop/@`: "shop", "shop /@": "",
	} {
		if all := mentions(strings.ReplaceAll(text, "@", name)); !slices.Contains(all, Mention{Name: name, Namespace: want}) {
			t.Errorf("%q: got %q, want the namespace %q", text, all, want)
		}
	}
}

func TestNoNameIsLostBetweenChunks(t *testing.T) {
	namespace, long := strings.Repeat("n", naming.MaxLabel), strings.Repeat("a", naming.MaxPlainName)+"-2456789bcd"
	for offset := chunkSize - chunkOverlap - 2; offset <= chunkSize; offset += 3 {
		var packed bytes.Buffer
		compressor := gzip.NewWriter(&packed)
		if _, err := compressor.Write([]byte(strings.Repeat(" ", offset) + namespace + "/" + long + " ")); err != nil || compressor.Close() != nil {
			t.Fatal("compressing failed")
		}
		found := false
		eachInflated(packed.Bytes(), func(text string) {
			found = found || slices.Contains(mentions(text), Mention{Name: long, Namespace: namespace})
		})
		if !found {
			t.Errorf("lost at offset %d", offset)
		}
	}
}

// Whatever stands around a name, it is found if spaces set it off.
func FuzzInText(f *testing.F) {
	f.Add("", "")
	f.Add("a-2456789bcd/", "-")
	f.Add(`\u00`, "%2")
	f.Add(strings.Repeat("a.", 200), strings.Repeat("-", 300))
	f.Fuzz(func(t *testing.T, before, after string) {
		if !mentionsName(mentions(before+" "+name+" "+after), name) {
			t.Error("not found")
		}
		for _, m := range mentions(before + after) {
			if len(m.Name) <= naming.SuffixLength || len(m.Name) > naming.MaxName || !strings.Contains(before+after, m.Name) {
				t.Errorf("%q is no name in the text", m.Name)
			}
		}
	})
}
