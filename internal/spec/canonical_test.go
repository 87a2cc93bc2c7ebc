package spec

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"
)

func canonical(t *testing.T, source string) string {
	t.Helper()
	return string(mustDecode(t, source).Generators[0].Canonical())
}

// Stores keep digests of these bytes, so the file must never change.
func TestCanonicalIsAsInEarlierReleases(t *testing.T) {
	recorded, err := os.ReadFile("testdata/canonical.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	now := map[string]bool{}
	for _, c := range sourceCases {
		now[canonical(t, aSecret+c.body)] = true
	}
	if len(now) != len(sourceCases) {
		t.Error("two different generators have the same bytes")
	}
	for line := range strings.Lines(string(recorded)) {
		if !now[strings.TrimSpace(line)] {
			t.Errorf("nothing gives %s any more", line)
		}
	}
}

func TestCanonicalDependsOnMeaningAlone(t *testing.T) {
	listed := canonical(t, aMintage+`secretGenerator:
- name: db
  literals: [b=2, a=1]
  envs: [y, x]
  passwd: {p: ~}
  cert: {hosts: [h], caRef: ca}
  template: {t: {pattern: "{x}{y}", fields: {y: {bytes: 1}, x: {bytes: 2}}}}`)
	single := strings.Replace(aSecret, "shop", "default", 1) + `options: {labels: {a: b}}
literals: {a: "1", b: "2"}
envs: [x, y]
passwd: {p: {length: 32, chars: alphanum}}
cert: {hosts: [h], caRef: ca/default}
template: {t: {pattern: "{x}{y}", bytes: {x: 2, y: 1}}}
`
	if got := canonical(t, single); got != listed {
		t.Errorf("got  %s\nwant %s", got, listed)
	}
	for _, change := range []string{"rotate: {p: x}", "envFormat: raw", "decrypt: true"} {
		if canonical(t, single+change) == listed {
			t.Errorf("%s makes no difference", change)
		}
	}
}

func TestCanonicalLeavesTheGeneratorAlone(t *testing.T) {
	for _, c := range sourceCases {
		source := strings.Replace(aSecret, ", namespace: shop", "", 1) + c.body
		config := mustDecode(t, source)
		if config.Generators[0].Canonical(); !reflect.DeepEqual(config, mustDecode(t, source)) {
			t.Errorf("it changed %s", c.body)
		}
	}
}

// A source that the canonical form lacked would leave a sealed Secret stale.
func TestEverySourceIsInTheTableAndTheCanonicalForm(t *testing.T) {
	for field := range reflect.TypeFor[Sources]().Fields() {
		tried := false
		for _, c := range sourceCases {
			g := mustDecode(t, aSecret+c.body).Generators[0]
			entries := reflect.ValueOf(&g.Sources).Elem().FieldByIndex(field.Index)
			if entries.IsZero() || entries.Kind() == reflect.Slice && entries.Len() == 0 {
				continue
			}
			tried = true
			with, count := string(g.Canonical()), len(g.All())
			if entries.SetZero(); string(g.Canonical()) == with || len(g.All()) == count {
				t.Errorf("%s is missing from the canonical form or from the table", field.Name)
			}
		}
		if !tried {
			t.Errorf("%s has no case in sourceCases", field.Name)
		}
	}
}

// Stores keep digests of these bytes too.
func TestBorrowedIsAsInEarlierReleases(t *testing.T) {
	all := mustDecode(t, aMintage+`secretGenerator:
- {name: a, secretRef: {z: b/literal, y: b/ref, x: b/minted, w: b/file}, template: {t: {pattern: "{l}", secretRef: {l: b/literal}}}}
- {name: b, literals: {literal: one}, b64: {raw: AA==}, secretRef: {ref: b/raw}, passwd: {minted: 8}, file: {file: f}, rotate: {minted: t1}}`).Generators
	said := all[0].Borrowed(func(r Ref) []*Generator { return map[Ref][]*Generator{{"b", "default"}: {all[1]}}[r] })
	want := `|t1|{"key":"ref","secret":{"name":"b"},"secretKey":"raw"}{"key":"raw","bytes":"AA=="}|{"key":"literal","value":"one"}`
	if got := string(bytes.Join(said, []byte("|"))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
