package manifest_test

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/report"
)

func TestAStraySeparatorEarnsAWarning(t *testing.T) {
	const config = "apiVersion: mintage.dev/v1\nkind: SecretGenerator\nmetadata: {name: a}\n"
	pod := resource("Pod", "a")
	for input, want := range map[string]bool{
		pod + "---\nspec: {a: b}\n":                                 true,
		pod + "---\nstringData: {a: b}\n":                           true,
		pod + "---\n  namespace: shop\n":                            true,
		pod + "spec:\n  volumes:\n  - name: a\n---\n  - name: b\n":  true,
		"apiVersion: v1\nkind: Pod\n---\nmetadata: {name: a}\n":     true,
		"metadata: {name: a}\n---\napiVersion: v1\nkind: Pod\n":     true,
		config + "---\npasswd: {a: 8}\n":                            true,
		pod + "---\nreplicas: 3\n":                                  false,
		config + "---\n{}\n---\n# nothing\n":                        false,
		"---\ndata: {the values of a chart, alone in their file}\n": false,
	} {
		_, log := loadStream(input)
		got := slices.ContainsFunc(log.Problems(), func(p report.Problem) bool { return strings.Contains(p.Message, `stray "---"`) })
		if got != want || log.Failed() {
			t.Errorf("%q: got %v", input, log.Problems())
		}
	}
}

func TestKrmignoreHidesWhatItHidesFromKpt(t *testing.T) {
	contents := files{
		".krmignore":     "# fixtures\r\ntests/\r\n*.tpl.yaml\r\n!keep.tpl.yaml\r\n/top.yaml\r\n",
		"sub/Kptfile":    "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: sub}\n",
		"sub/.krmignore": "own.yaml\n",
		"dir/.krmignore": "*\n",
	}
	for _, name := range strings.Fields("a tests/a dir/tests/a a.tpl keep.tpl top dir/top sub/own sub/a.tpl own") {
		contents[name+".yaml"] = resource("Pod", name)
	}
	dir := folderWith(t, contents)
	theirs, err := kio.LocalPackageReader{
		PackagePath: dir, PackageFileName: "Kptfile", IncludeSubpackages: true, MatchFilesGlob: []string{"*.yaml", "Kptfile"},
	}.Read()
	must(t, err)
	const want = "Pod/a Pod/dir/top Pod/keep.tpl Pod/own Kptfile/sub Pod/sub/a.tpl"
	p := load(t, dir)
	if got := names(p.Items); got != want || names(theirs) != want {
		t.Errorf("got %s, and kpt's reader %s", got, names(theirs))
	}
	if all := (manifest.Loader{ForAnyHost: true}).Load(dir, dir, new(report.Log)); len(all.Items) != 11 {
		t.Errorf("with the ignored ones: %s", names(all.Items))
	}
	wantError(t, p.Save(append(p.Items, newItem("Secret", "new", "tests/new.yaml")), nil), ".krmignore would hide it")
}

func TestKrmignoreWithEmptyPatterns(t *testing.T) {
	dir := folderWith(t, files{".krmignore": "\ufeffb.yaml\n!\n/\n[\n", "a.yaml": resource("Pod", "a"), "b.yaml": "["})
	if p := load(t, dir); names(p.Items) != "Pod/a" || len(p.Broken) > 0 {
		t.Errorf("got %s, %v", names(p.Items), p.Broken)
	}
}

func TestNoStoreIsReadAsManifests(t *testing.T) {
	const value = "Secret.db.default.kubeconfig.yaml"
	dir := folderWith(t, files{
		"in-use/" + value: resource("Config", "in-use"), "in-use/Secret.db.default.a.json": "{", "in-use/a.yaml": resource("Pod", "a"),
		"other/" + value: resource("Config", "other"), "other/.mintage/header": "{}",
		"plain/" + value: resource("Secret", "no-store"),
	})
	link(t, filepath.Join("in-use", value), filepath.Join(dir, "link.yaml"))
	p := manifest.Loader{Store: filepath.Join(dir, "in-use")}.Load(dir, dir, new(report.Log))
	if got := names(p.Items); got != "Pod/a Secret/no-store" || len(p.Broken) > 0 {
		t.Errorf("got %s, %v", got, p.Broken)
	}
}

func TestForeignJSONIsNotParsed(t *testing.T) {
	rows := strings.Repeat(`{"kind":"a","n":[1,2,3]},`, 20_000) + "{}"
	for _, content := range []string{`{"kind":"table","rows":[` + rows + "]}", "[" + rows + "]", strings.ReplaceAll(rows, "},", "}\n")} {
		dir := folderWith(t, files{"data.json": content})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		p := load(t, dir)
		runtime.ReadMemStats(&after)
		if cost := int(after.TotalAlloc-before.TotalAlloc) / len(content); cost > 30 || len(p.Broken) > 0 {
			t.Errorf("%.20s: it allocated %d times its size, %v", content, cost, p.Broken)
		}
	}
}

func TestJSONThatMayBeMeantForAClusterIsParsed(t *testing.T) {
	const pod = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}`
	p := load(t, folderWith(t, files{"a.json": "{}\n" + pod, "bare.json": "[" + pod + "]", "cut.json": `{"a":`, "half.json": `{"kind":"Pod","metadata":{}}`}))
	if names(p.Items) != "Pod/a" || len(p.Broken) != 3 {
		t.Errorf("got %s, %v", names(p.Items), p.Broken)
	}
}

func TestNothingIsAddedToAnEncryptedFile(t *testing.T) {
	dir := folderWith(t, files{"a.yaml": resource("Pod", "a") + "sops: {mac: ENC}\n"})
	p := manifest.Load(dir, filepath.Join(dir, "a.yaml"), new(report.Log))
	wantError(t, p.Save(append(p.Items, newItem("ConfigMap", "new", "new.yaml")), nil), "break its MAC")
}
