package manifest_test

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

func inUTF16(s string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func crlf(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }

// savedAs has the ways in which editors and shells save the same text.
var savedAs = map[string]func(string) string{
	"plain":            func(s string) string { return s },
	"CRLF":             crlf,
	"CR":               func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"BOM":              func(s string) string { return "\ufeff" + s },
	"PowerShell":       func(s string) string { return inUTF16("\ufeff"+crlf(s), binary.LittleEndian) },
	"UTF-16BE":         func(s string) string { return inUTF16("\ufeff"+s, binary.BigEndian) },
	"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	"empty documents":  func(s string) string { return "---\n---\n# none\n---\nnull\n---\n" + s + "...\n---\n\n" },
	"a directive":      func(s string) string { return "%YAML 1.2\n---\n" + s },
}

func TestEverySpellingReadsAlike(t *testing.T) {
	const clean = "apiVersion: v1\nkind: ConfigMap\ndata:\n  text: |\n    é\n    😀\n  \"8080\": \"yes\"\n  url: http://a/b\n"
	const json = `{"apiVersion":"v1","kind":"ConfigMap","data":{"text":"\u00e9\n\ud83d\ude00\n","8080":"yes","url":"http:\/\/a\/b"}}` + "\n"
	for form, text := range map[string]string{
		"YAML":         clean,
		"JSON":         json,
		"JSON in tabs": strings.ReplaceAll(json, `,"`, ",\n\t\""),
		"JSON List":    `{"apiVersion":"v1","kind":"List","items":[` + json + "]}\n",
	} {
		for name, save := range savedAs {
			p, log := loadStream(save(text))
			if got := printed(t, p.Items); got != clean || len(log.Problems()) > 0 {
				t.Errorf("%s, %s: %v\n%s", form, name, log.Problems(), got)
			}
		}
	}
}

func TestWhatCountsAsAResource(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}}"
	for input, want := range map[string]string{
		"{apiVersion: v1, kind: List, items: [" + pod + ", {apiVersion: v1, kind: List, items: [" + pod + "]}]}": "Pod/a Pod/a",
		"{apiVersion: v1, kind: List, items: null}":                                                              "",
		"{apiVersion: v1, kind: PodList, items: [{metadata: {name: a}}]}":                                        "Pod/a",
		"{apiVersion: x.io/v1, kind: AllowList, metadata: {name: l}, items: [" + pod + "]}":                      "AllowList/l",
		"{apiVersion: x.io/v1, kind: AllowList, metadata: {name: l}, items: []}":                                 "AllowList/l",
		"{apiVersion: x.io/v1, kind: List, metadata: {name: l}, items: [a, b]}":                                  "List/l",
		"{apiVersion: x.io/v1, kind: PriceList, spec: {}}":                                                       "PriceList/",
		"{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}":                                     "",
		"{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization}":                                      "Kustomization/",
		"replicas: 3\n---\ntext\n---\n[1]":                                                                       "",
		`{"apiVersion":"v1","kind":"Pod"} {"apiVersion":"v1","kind":"Job"}`:                                      "Pod/ Job/",
		resource("Pod", "a") + "\ufeff---\n\ufeff" + resource("Pod", "b"):                                        "Pod/a Pod/b",
		resource("Pod", "a") + "text: |\n  ---\n  kind: Job\n--- " + pod + "\n--- # comment":                     "Pod/a Pod/a",
	} {
		p, log := loadStream(input)
		if got := names(p.Items); got != want || len(log.Problems()) > 0 {
			t.Errorf("%s\ngot %q, %v; want %q", input, got, log.Problems(), want)
		}
	}
}

func TestBadInputIsExplainedAndNeverQuoted(t *testing.T) {
	pod := resource("Pod", "a")
	for input, want := range map[string]string{
		pod + "hunter2: 1\nhunter2: 2\n":            "error: in:6: duplicate key, first set on line 5",
		pod + pod:                                   `put "---" between two resources`,
		`{"hunter2": 1,` + "\n" + `"hunter2": 2}`:   "in:2: duplicate key",
		pod + "---\n" + pod + "x: *hunter2\n":       "in:10: not valid YAML: an alias has no anchor",
		pod + "x: \"hunter2\n":                      "in:5: not valid YAML",
		pod + "x: \"hunter2\\q\"\n":                 "in:5: not valid YAML",
		pod + "x: hunter2: b\ny: c\n":               "in:5: not valid YAML",
		pod + "x:\n\thunter2: b\n":                  "in:6: not valid YAML",
		pod + "x:\u00a0hunter2\ny: 1\n":             "no-break spaces",
		"```yaml\n" + pod + "```\n":                 "Markdown fence",
		pod + "{{- if .hunter2 }}\nx: 1\n":          "Helm template",
		"// hunter2\n" + pod:                        `begin a comment with "#"`,
		pod + "x:\n  \thunter2: 1\n":                "not tabs",
		pod + "x: @hunter2\n":                       "in:5: not valid YAML",
		pod + "x: !hunter2!a b\n":                   "in:5: not valid YAML",
		pod + "x: hunter2\x00\n":                    "line 5 is not valid UTF-8 text: it has a NUL",
		inUTF16(pod, binary.LittleEndian):           "UTF-16 without a byte order mark",
		pod + "x: hunter2\xe9\n":                    "line 5 is not valid UTF-8",
		pod + "x: &hunter2 [*hunter2]\n":            "in:5: an alias is inside its own anchor",
		pod + "x:\n  <<: hunter2\n":                 `in:6: "<<" merges only mappings`,
		pod + "  annotations: [hunter2]\n":          "in:5: metadata.annotations is not a mapping",
		"  a: 1\nhunter2: 2\n":                      "in:2: not valid YAML",
		"{\n\"a\": \"hunter2\"\n\"b\": 1}":          "in:3: not valid JSON",
		`{"a": "hunter2`:                            "it ends too early",
		`{"a": "hunter2\ud800"}`:                    "in:1: not valid JSON",
		"kind: Pod\nmetadata: {name: hunter2}\n":    "warning: in:1: this looks like a resource but has no apiVersion",
		"- {apiVersion: v1, kind: P, x: hunter2}":   "warning: in:1: a bare list of resources",
		"apiVersion: v1\nKind: P\nmetadata: {}\n":   "has no kind",
		"<<<<<<< HEAD\n" + pod + "=======\nhunter2": "merge conflict",
	} {
		p, log := loadStream(input)
		if len(log.Problems()) != 1 || len(p.Items) > 0 {
			t.Errorf("%q: got %v and %d items", input, log.Problems(), len(p.Items))
		} else if got := log.Problems()[0].String(); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q:\n got %s\nwant %s", input, got, want)
		}
	}
}

func TestLoadFindsManifests(t *testing.T) {
	dir := folderWith(t, files{
		"b.yml":              resource("Pod", "b") + "---\nnot: one\n---\n" + resource("Pod", "c"),
		"a/x.JSON":           `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}`,
		"Kptfile":            resource("Kptfile", "k"),
		"kustomization.yaml": "resources: [b.yml]\n",
		"broken.yaml":        "a: b\nc: [\n",
		"notes.txt":          resource("Pod", "no"),
		".git/x.yaml":        resource("Pod", "no"),
	})
	link(t, "b.yml", filepath.Join(dir, "again.yaml"))
	link(t, "..", filepath.Join(dir, "a", "loop"))
	p := load(t, dir)
	var places []string
	for _, item := range p.Items {
		at := node.StringMap(node.Get(item.YNode(), "metadata", "annotations"))
		places = append(places, at["internal.config.kubernetes.io/path"]+"#"+at["internal.config.kubernetes.io/index"])
	}
	if want := []string{"Kptfile#0", "a/x.JSON#0", "b.yml#0", "b.yml#1"}; !slices.Equal(places, want) {
		t.Errorf("got %v, want %v", places, want)
	}
	if len(p.Broken) != 1 || p.Broken[0].At.String() != "broken.yaml:2" ||
		len(p.Kustomizations) != 1 || p.Kustomizations[0].File != "kustomization.yaml" {
		t.Errorf("broken %v, kustomizations %v", p.Broken, p.Kustomizations)
	}
	if out := printed(t, p.Items); strings.Contains(out, "annotations") {
		t.Errorf("locations are printed:\n%s", out)
	}
}

func TestLoadStaysInsideTheRoot(t *testing.T) {
	dir, outside := t.TempDir(), folderWith(t, files{"a.yaml": resource("Pod", "a")})
	link(t, filepath.Join(outside, "a.yaml"), filepath.Join(dir, "file.yaml"))
	link(t, outside, filepath.Join(dir, "folder"))
	var log report.Log
	p := manifest.Load(dir, dir, &log)
	wantError(t, log.Err(), "file.yaml: a link leads outside the root")
	if len(p.Items) > 0 || !log.Has(report.Warning) {
		t.Errorf("got %s, %v", names(p.Items), log.Problems())
	}
}

func TestLoadOfAMissingPath(t *testing.T) {
	var log report.Log
	manifest.Load(".", "nowhere", &log)
	wantError(t, log.Err(), "check the path")
}

func TestDepthLimitIsExact(t *testing.T) {
	for form, head := range map[string]string{"YAML": "{apiVersion: v1, kind: A, x: ", "JSON": `{"apiVersion":"v1","kind":"A","x":`} {
		for depth, refused := range map[int]bool{200: false, 201: true, 20_000: true} {
			_, log := loadStream(head + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}")
			if refused {
				wantError(t, log.Err(), "depth limit of 200")
			} else if log.Failed() {
				t.Errorf("%s at depth %d: %v", form, depth, log.Err())
			}
		}
	}
}

func TestAliasesMayStandForTenTimesTheInput(t *testing.T) {
	withAliases := func(n int) error {
		_, log := loadStream(resource("Pod", "a") + "a: &a " + strings.Repeat("x", 10_000) + "\nb:\n" + strings.Repeat("- *a\n", n))
		return log.Err()
	}
	must(t, withAliases(10))
	wantError(t, withAliases(11), "alias expansion is over the limit")
}
