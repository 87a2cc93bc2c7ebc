package e2e

import (
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"

	"mintage.dev/mintage/internal/testenv"
)

func TestComposeAgreesWithHelm(t *testing.T) {
	t.Parallel()
	const (
		mappings = `{{ $a := fromYaml "{on1: true, off1: false, s: '', l: [1], e: [], m: {x: 1, z: 0}, k: {}, t: text, nil: null, gone: 1}" }}` +
			`{{ $b := fromYaml "{on1: false, off1: true, s: b, l: [2], e: [2], m: {x: 2, w: 2, z: 2}, k: 1, t: {a: 1}, nil: 1, gone: null, new: null}" }}`
		names = `{{ range list "HTTPServer" "firstName" "first_name" "first-name" "First Name" "dbURL" "DB_HOST" "oauth2Proxy" "http2xx" "a.bC" }}`
	)
	templates := []string{
		mappings + `{{ merge $a $b (dict "s" "c" "third" 3) | toJson }} {{ $a.s }}`,
		mappings + `{{ mustMergeOverwrite (deepCopy $a) $b | toJson }} {{ toJson $a }}`,
		`{{ define "d" }}<{{ .a }}>{{ end }}{{ tpl "{{ include \"d\" . }} {{ tpl .b . }}" (dict "a" 1 "b" "{{ .a }}") }}`,
		`{{ fromYamlArray "[a, {b: 1}]" | toJson }} {{ fromJsonArray "[1]" | mustToJson }} {{ dict "a" (list 1 (dict "b" "c")) | toYamlPretty | quote }}`,
		names + `{{ snakecase . }} {{ kebabcase . }} {{ camelcase . }} {{ end }}{{ nospace " a b" }}`,
		`{{ seq 3 }} {{ seq 0 2 5 }} {{ untilStep 6 0 -2 }} {{ toDecimal "0755" }} {{ maxf 1 2.5 }} {{ b32enc "a" | b32dec | sha512sum }}`,
	}
	w := testenv.NewWorkspace(t)
	w.Write("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}")
	w.Write("chart/templates/all.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: all}\ndata:\n  all: |-\n    "+strings.Join(templates, "\n    "))
	w.Write("pkg/all.tmpl", strings.Join(templates, "\n"))
	w.Write("pkg/mintage.yaml", "{apiVersion: mintage.dev/v1, kind: ConfigMapGenerator, metadata: {name: all}, compose: {all: {file: all.tmpl}}}")
	value := func(output string) string {
		objects, err := kio.FromBytes([]byte(output))
		if err != nil {
			t.Fatal(err)
		}
		return objects[0].GetDataMap()["all"]
	}
	if got, want := value(w.Run("mintage", "render", "pkg")), value(w.Run("helm", "template", "chart")); got != want {
		t.Errorf("got:\n%s\nHelm gives:\n%s", got, want)
	}
}
