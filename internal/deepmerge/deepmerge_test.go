package deepmerge_test

import (
	"encoding/json"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/deepmerge"
)

func TestMerge(t *testing.T) {
	tests := []struct{ about, name, base, patch, want string }{
		{"maps merge", "a.yaml", "# why\na:\n  b: 1\n  c: 2\n", "a: {c: 3, d: 4}", "# why\na:\n  b: 1\n  c: 3\n  d: 4\n"},
		{"lists are replaced", "a.yml", "a: [1, 2]\n", "a: [3]", "a: [3]\n"},
		{"null deletes", "a.yaml", "a: 1\nb: 2\n", "a: ~\nc: null\nd: {e: null}", "b: 2\nd: {}\n"},
		{"a map replaces a scalar", "a.yaml", "a: 1\n", "a: {b: 2}", "a: {b: 2}\n"},
		{"an alias keeps its value", "a.yaml", "a: &x {v: 1}\nb: *x\n", "a: {v: 2}", "a: {v: 2}\nb: {v: 1}\n"},
		{"scalars keep their spelling", "a.yaml", "a: 0755\nb: '1.10'\n", "c: 1.10", "a: 0755\nb: '1.10'\nc: 1.10\n"},
		{"an empty patch", "a.yaml", "a: 1\n", "", "a: 1\n"},
		{"an empty base", "a.yaml", "", "a: 1", "a: 1\n"},
		{
			"JSON keeps order and numbers", "a.JSON", `{"z": 12345678901234567890, "a": {"b": "<1>", "c": true}, "n": null}`, `{"a": {"c": null, "d": ["2"]}}`,
			"{\n  \"z\": 12345678901234567890,\n  \"a\": {\n    \"b\": \"<1>\",\n    \"d\": [\n      \"2\"\n    ]\n  },\n  \"n\": null\n}\n",
		},
		{
			"properties keep their lines", "a.properties", "# top\na=${x}\nb = one \\\n  two\nc: 3\nd=caf\xe9", "b=2\nc=null\ne=5",
			"# top\na=${x}\nb=2\nd=caf\xe9\ne=5\n",
		},
		{"properties with CRLF", "a.properties", "a=1\\\r\n 2\r\nb=3\r\n", "a=4\r\n", "a=4\r\nb=3\r\n"},
		{"properties with CR alone", "a.properties", "a=1\rb=2\r", "a=4", "a=4\nb=2\n"},
		{"properties in UTF-16", "a.properties", "a=1\nb=2\n", "\xff\xfeb\x00=\x003\x00", "a=1\nb=3\n"},
		{"a Latin-1 base stays so", "a.properties", "a=caf\xe9\n", "b=Zürich €", "a=caf\xe9\nb=Z\xfcrich \\u20ac\n"},
		{"a UTF-8 base stays so", "a.properties", "a=café\n", "b=Z\xfcrich", "a=café\nb=Zürich\n"},
		{"a UTF-16 base stays so", "a.properties", "\xff\xfea\x00\n\x00", "b=\xfc", "\xff\xfea\x00\n\x00b\x00=\x00\xfc\x00\n\x00"},
		{"an ASCII base takes any bytes", "a.properties", "a=1\n", "b=\x80\xfc", "a=1\nb=\x80\xfc\n"},
		{"a key may be escaped", "a.properties", "\\u00fc=1\n", "ü=2", "ü=2\n"},
		{"JSON in UTF-16", "a.json", "\xff\xfe[\x00]\x00", "", "[]\n"},
		{"lists keep their indentation", "a.yaml", "a:\n  - 1\n", "b: 2", "a:\n  - 1\nb: 2\n"},
		{"other names are replaced", "a.txt", "a: 1", "b: 2", "b: 2"},
	}
	for _, tt := range tests {
		t.Run(tt.about, func(t *testing.T) {
			got, err := deepmerge.Merge(tt.name, []byte(tt.base), []byte(tt.patch))
			if err != nil || string(got) != tt.want {
				t.Errorf("got %q, %v; want %q", got, err, tt.want)
			}
		})
	}
}

func TestErrorsWithholdTheContent(t *testing.T) {
	for name, bad := range map[string]string{
		"a.yaml": "hunter2: [", "b.yaml": "hunter2: 1\n---\nb: 2", "a.json": "hunter2: 1", "a.properties": `hunter2=\u12`,
	} {
		for _, sides := range [][2]string{{bad, ""}, {"", bad}} {
			if _, err := deepmerge.Merge(name, []byte(sides[0]), []byte(sides[1])); err == nil || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func FuzzMerge(f *testing.F) {
	f.Add(`{"a": {"b": 1}}`, `{"a": {"b": null}}`)
	f.Add("a=1\\\n2", "a: &x [*x]")
	f.Fuzz(func(t *testing.T, base, patch string) {
		for _, name := range []string{"a.yaml", "a.json", "a.properties"} {
			merged, err := deepmerge.Merge(name, []byte(base), []byte(patch))
			if err != nil {
				continue
			}
			if name == "a.json" && len(merged) > 0 && !json.Valid(merged) {
				t.Errorf("not JSON: %q", merged)
			}
			if _, err := deepmerge.Merge(name, merged, nil); err != nil && name != "a.properties" {
				t.Errorf("%s: the result %q doesn't parse", name, merged)
			}
		}
	})
}
