package compose

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

const marker = "hunter2"

var errAbsent = errors.New("is absent")

func inputs() Inputs {
	get := func(name string) ([]byte, error) {
		if name == "known" {
			return []byte(marker + " &"), nil
		}
		return nil, fmt.Errorf("%s %w", name, errAbsent)
	}
	return Inputs{
		Vars:   map[string]any{"domain": "a.test", "debug": false, "hosts": []any{"x", "y"}, "db": map[string]any{"port": 5432, "a": "1", "z": "no"}},
		Secret: get, File: get, Glob: func(string) ([]string, error) { return []string{"known"}, nil },
	}
}

func output(ctx context.Context, text string, in Inputs) (string, error) {
	t, err := Parse(text)
	if err != nil {
		return "", err
	}
	data, err := t.Run(ctx, in)
	return string(data), err
}

func TestOutput(t *testing.T) {
	in := inputs()
	for text, want := range map[string]string{
		``: "",
		`https://u:{{ secret "known" | urlquery }}@{{ .domain }}`:                              "https://u:hunter2+%26@a.test",
		`{{ range glob "*" }}{{ base . }}={{ file . | len }}{{ end }}`:                         "known=9",
		`{{ if .debug }}on{{ else }}off{{ end }} {{ add .db.port 1 }}`:                         "off 5433",
		`{{ join "," .hosts }} {{ keys .db }} {{ values .db }}`:                                "x,y [a port z] [1 5432 no]",
		`db:{{ toYaml .db | nindent 2 }}`:                                                      "db:\n  a: \"1\"\n  port: 5432\n  z: \"no\"",
		`{{ define "d" }}<{{ . }}>{{ end }}{{ include "d" 1 | quote }}{{template "d" 2}}`:      `"<1>"<2>`,
		`{{ index . "absent" | default "d" }}{{ $_ := set . "domain" "b" }}{{ .domain }}`:      "db",
		`{{ range until 5 }}{{ if eq . 2 }}{{ break }}{{ end }}{{ printf "%03d" . }}{{ end }}`: "000001",
		`{{ (fromYaml "a: b").a }}{{ "YQ==" | b64dec }}{{ regexReplaceAll "a(.)" "ab" "$1" }}`: "bab",

		`{{ define "d" }}<{{ . }}>{{ end }}{{ tpl "{{ include \"d\" .domain | upper }}" . }}`:                                        "<A.TEST>",
		`{{ define "d" }}a{{ end }}{{ tpl "{{ define \"d\" }}b{{ end }}{{ include \"d\" . }}" . }}{{ include "d" . }}{{ tpl "" . }}`: "ba",
		`{{ $a := dict }}{{ $b := dict "x" $a "y" $a }}{{ mergeOverwrite $a` + strings.Repeat(" $b", 64) + ` | toJson }}`:            `{"x":{},"y":{}}`,
		`{{ define "d" }}{{ end }}{{ range 200 }}{{ template "d" }}{{ include "d" . }}{{ end }}`:                                     "",
		`{{ tpl "{{ secret .name | len }}" (dict "name" "known") }}`:                                                                 "9",
	} {
		if got, err := output(t.Context(), text, in); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
	if in.Vars["domain"] != "a.test" {
		t.Error("a template changed the variables of others")
	}
}

func TestErrorsNameTheCauseAndNoValue(t *testing.T) {
	const s = `(secret "known")`
	for text, want := range map[string]string{
		"\n{{ .domian }}":                                          "line 2 of the template: there is no variable domian",
		`{{ index . "absent" }}`:                                   "no value to print",
		`{{ index . "absent" | urlquery }}`:                        "no value to print",
		`{{ index . "absent" | printf "%s" }}`:                     "no value to print",
		`{{ index . "absent" | toString }}`:                        "no value to print",
		`{{ secret "typo" }}`:                                      "typo is absent",
		`{{ file (print .domain ".ini") }}`:                        "a.test.ini is absent",
		`{{ secret ` + s + ` }}`:                                   "secret failed for a name that the template computed",
		`{{ file ` + s + ` }}`:                                     "file failed",
		`{{ fail ` + s + ` }}`:                                     "failed on purpose",
		`{{ ` + s + ` }}{{ required "set x" "" }}`:                 "set x",
		`{{ range ` + s + ` }}{{ end }}`:                           "range can't iterate",
		`{{ atoi ` + s + ` }}`:                                     "error calling atoi",
		`{{ b64dec ` + s + ` }}`:                                   "error calling b64dec",
		`{{ fromJson ` + s + ` }}`:                                 "error calling fromJson",
		`{{ include ` + s + ` . }}`:                                "error calling include",
		`{{ regexFind (print "(" ` + s + `) "" }}`:                 "error calling regexFind",
		`{{ upper .db.port }}`:                                     "wrong type for value, expected string",
		`a{{ 1` + marker + ` }}`:                                   "line 1 of the template can't be parsed;",
		`{{ tpl "\n{{ .domian }}" . }}`:                            "line 1 of the template: in the text of tpl, line 2 of the template: there is no variable domian",
		`{{ tpl "{{ now }}" . }}`:                                  "not a function here",
		`{{ tpl (print "{{ ." (trunc 7 ` + s + `) " }}") . }}`:     "may hold a secret",
		`{{ tpl (print "{{ " (trunc 7 ` + s + `) " }}") . }}`:      "may hold a secret",
		`{{ tpl (print "{{ fail " (quote ` + s + `) " }}") . }}`:   "may hold a secret",
		`{{ tpl (print "{{ " (trunc 7 (file "known")) " }}") . }}`: "may hold a secret",
		`{{ tpl "{{ fail . }}" ` + s + ` }}`:                       "failed on purpose",
		`{{ merge .db ` + s + ` }}`:                                "wrong type for value",
		`{{ fromYamlArray ` + s + ` }}`:                            "error calling fromYamlArray",
		`{{ if 1 }}`:                                               "can't be parsed: unexpected EOF",
	} {
		if _, err := output(t.Context(), text, inputs()); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), marker) {
			t.Errorf("%s: got %v; want %q", text, err, want)
		}
	}
	if _, err := output(t.Context(), `{{ secret `+s+` }}`, inputs()); !errors.Is(err, errAbsent) {
		t.Errorf("the cause is lost: %v", err)
	}
}

func TestNothingIsRandomOrReadsTheSurroundings(t *testing.T) {
	for name := range strings.FieldsSeq("now date ago durationRound toDate randInt randAlpha uuidv4 env expandenv getHostByName osBase call " + stepFunction) {
		if _, err := Parse("{{ " + name + " }}"); err == nil || !strings.Contains(err.Error(), "not a function here") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for name, function := range pure() {
		if function == nil {
			t.Errorf("sprig has no %s", name)
		}
	}
}

func TestWorkIsBounded(t *testing.T) {
	const big = `{{ $b := repeat 1000000 "x" }}`
	for text, want := range map[string]string{
		`{{ range 1000000000000 }}{{ $_ := repeat 9999 "x" }}{{ end }}`:                             "too many steps",
		big + `{{ range 300 }}{{ $_ := upper $b }}{{ end }}`:                                        "too many steps",
		`{{ range 1000000000000 }}{{ $_ := secret "known" }}{{ end }}`:                              "too many steps",
		`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`:                           "too deep",
		`{{ define "a" }}{{ template "a" . }}{{ end }}{{ template "a" . }}`:                         "too deep",
		`{{ tpl (print (repeat 600 "{{ if 1 }}") (repeat 600 "{{ end }}")) . }}`:                    "nested too deeply",
		`{{ tpl "{{ tpl . . }}" "{{ tpl . . }}" }}`:                                                 "too deep",
		`{{ range 1000000000000 }}{{ tpl "" . }}{{ end }}`:                                          "too many steps",
		`{{ tpl "{{ repeat 99999999999 \"x\" }}" . }}`:                                              "4 MiB",
		`{{ $d := dict }}{{ range 64 }}{{ $_ := mergeOverwrite $d (dict "a" $d "b" $d) }}{{ end }}`: "4 MiB",
		`{{ untilStep 9223372036854775800 9223372036854775807 9 }}`:                                 "4 MiB",
		`{{ seq 999999999 }}`:    "4 MiB",
		big + `{{ $b }}{{ $b }}`: "over 1 MiB",
		`{{ $s := "x" }}{{ range 64 }}{{ $s = print $s $s }}{{ end }}`:   "4 MiB",
		`{{ $l := list 1 }}{{ range 64 }}{{ $l = list $l $l }}{{ end }}`: "4 MiB",
		`{{ $d := dict }}{{ set $d "d" $d }}`:                            "4 MiB",
		`{{ repeat 99999999999999 "x" }}`:                                "4 MiB",
		`{{ until -99999999999999 }}`:                                    "4 MiB",
		`{{ indent 99999999999999 "x" }}`:                                "4 MiB",
		big + `{{ replace "x" $b $b }}`:                                  "4 MiB",
		big + `{{ regexReplaceAll "x" (trunc 9999 $b) $b }}`:             "4 MiB",
		big + `{{ join $b (until 60000) }}`:                              "4 MiB",
		big + `{{ printf (repeat 99999 "%[1]s") $b }}`:                   "4 MiB",
		`{{ printf "%999999d" (until 60000) }}`:                          "4 MiB",
	} {
		if _, err := output(t.Context(), text, inputs()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", text, err, want)
		}
	}
}

func TestALoopThatCallsNothingEnds(t *testing.T) {
	if _, err := output(t.Context(), `{{ range 1000000000000 }}{{ end }}`, Inputs{}); err == nil || !strings.Contains(err.Error(), "check its loops") {
		t.Errorf("got %v", err)
	}
}
