package spec

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/report"
)

const (
	recipient = "age1nuhra33xmhuyvg7dg65y6lse6chmuqj635tmwtezgdzjnmyhg39qw7nja0"

	fullMintage = `apiVersion: mintage.dev/v1
kind: Mintage
metadata: {name: shop, namespace: shop, labels: {not: passed-on}}
annotateProvenance: false
retainProvenance: true
hashing: self
store: package
storeId: prod
createStore: true
frozen: true
recipients: [` + recipient + `]
seal: {recipients: [` + recipient + `]}
references: [{group: example.com, kind: Widget, path: "spec.sources[].config", target: ConfigMap}]
configMapGenerator:
  - name: app
    namespace: web
    behavior: merge
    envFormat: raw
    env: app.env
    options: {labels: {tier: "2"}, disableNameSuffixHash: false, keepOnPrune: false, deepMerge: true}
  - name: ca
    distribute: {namespaces: [a, b, a], keys: [ca.crt], selector: team, live: true}
secretGenerator:
  - name: db
    type: kubernetes.io/basic-auth
    validate: false
    immutable: false
    passwd: {password: ~}
    rotate: {password: june}
    maxAge: 90d
generatorOptions:
  labels: {team: shop, tier: "1"}
  annotations: {note: ~}
  immutable: true
  keepOnPrune: true
  restartOnChange: true
`

	fullLok8s = `apiVersion: secrets.lok8s.dev/v1
kind: Secret
metadata:
  name: db
  labels: {a: b}
  annotations:
    example.com/owner: storage
    config.kubernetes.io/function: "exec: {path: mintage}"
    internal.config.kubernetes.io/path: db.yaml
    config.k8s.io/id: "1"
    internal.kpt.dev/upstream-identifier: x
    kustomize.config.k8s.io/id: x
immutable: true
`
)

// validConfigs use every field between them.
func validConfigs() []string {
	all := []string{fullMintage, fullLok8s, aSecret + "decrypt: true\nseal: {format: sealed-secrets, cert: c.pem, scope: strict}", aConfigMap + "immutable: true\ndistribute: {name: b, namespaces: [a]}"}
	for _, c := range sourceCases {
		all = append(all, aSecret+c.body)
	}
	return all
}

func TestMintage(t *testing.T) {
	shared := Options{
		Labels: map[string]string{"team": "shop", "tier": "1"}, Annotations: map[string]string{"note": ""},
		Immutable: new(true), KeepOnPrune: true, RestartOnChange: true,
	}
	app, ca, db := shared, shared, shared
	app.Labels = map[string]string{"team": "shop", "tier": "2"}
	app.DisableNameSuffixHash, app.KeepOnPrune, app.DeepMerge = new(false), false, true
	ca.DisableNameSuffixHash = new(true)
	db.Immutable = new(false)

	wantEqual(t, mustDecode(t, fullMintage), &Config{
		Kind: KindMintage, Name: "shop", Namespace: "shop",
		Settings: Settings{
			AnnotateProvenance: new(false), RetainProvenance: new(true), Hashing: HashingSelf,
			Store: StorePackage, StoreID: "prod", CreateStore: true, Frozen: true,
			Recipients: []string{recipient}, Seal: &Seal{Format: FormatSOPS, Recipients: []string{recipient}},
			References: []Reference{{Group: "example.com", Kind: "Widget", Path: "spec.sources[].config", Target: KindConfigMap}},
		},
		Generators: []*Generator{{
			Kind: KindConfigMap, Name: "app", Namespace: "web", Options: app, Behavior: BehaviorMerge, EnvFormat: EnvFormatRaw,
			Sources: Sources{Envs: []EnvFile{{Path: "app.env"}}},
		}, {
			Kind: KindConfigMap, Name: "ca", Namespace: "shop", Options: ca, Behavior: BehaviorCreate, EnvFormat: EnvFormatAuto,
			Distribute: &Distribute{Name: "ca", Namespaces: []string{"a", "b"}, Keys: []string{"ca.crt"}, Selector: "team", Live: true},
		}, {
			Kind: KindSecret, Name: "db", Namespace: "shop", Options: db, Behavior: BehaviorCreate, EnvFormat: EnvFormatAuto,
			Type: "kubernetes.io/basic-auth", SkipValidation: true, MaxAge: 90 * 24 * time.Hour,
			Sources: Sources{Passwd: []Passwd{{key("password"), defaultPassword}}}, Rotate: []Rotation{{key("password"), "june"}},
		}},
	})
}

func TestASingleGeneratorTakesItsMetadataLessTheHosts(t *testing.T) {
	want := &Config{Kind: KindSecret, Name: "db", Lok8s: true, Generators: []*Generator{{
		Kind: KindSecret, Name: "db", Lok8s: true, Behavior: BehaviorCreate, EnvFormat: EnvFormatAuto,
		Options: Options{
			Labels: map[string]string{"a": "b"}, Annotations: map[string]string{"example.com/owner": "storage"}, Immutable: new(true),
		},
	}}}
	wantEqual(t, mustDecode(t, fullLok8s), want)

	want.Kind, want.Lok8s, want.Generators[0].Lok8s = KindSecretGenerator, false, false
	moved := strings.NewReplacer(Lok8sAPIVersion, APIVersion, "kind: Secret", "kind: SecretGenerator").Replace(fullLok8s)
	wantEqual(t, mustDecode(t, moved), want)
}

func TestIsConfig(t *testing.T) {
	for doc, want := range map[string]bool{
		"{apiVersion: mintage.dev/v1, kind: Mintage}":      true,
		"{apiVersion: mintage.dev/v9, kind: Typo}":         true,
		"{apiVersion: mintage.dev}":                        true,
		"{apiVersion: secrets.lok8s.dev/v1, kind: Secret}": true,
		"{apiVersion: secrets.lok8s.dev/v1, kind: Other}":  false,
		"{apiVersion: mintage.dev/v1, kind: Store}":        false,
		"{apiVersion: not.mintage.dev/v1, kind: Mintage}":  false,
		"{apiVersion: v1, kind: Secret}":                   false,
		"[]":                                               false,
	} {
		if got := IsConfig(parse(t, doc)); got != want {
			t.Errorf("IsConfig(%s) = %v", doc, got)
		}
	}
}

func TestEverythingHasAPlaceAndLinesOnlyWhereTheyAreKnown(t *testing.T) {
	for _, source := range validConfigs() {
		for _, line := range []int{0, 1} {
			config := Decode(parse(t, source), report.Place{File: "c.yaml", Line: line}, &report.Log{})
			eachPlace(reflect.ValueOf(config), func(at *report.Place) {
				if at.File != "c.yaml" || at.Resource.Name != config.Name || (at.Line == 0) != (line == 0) {
					t.Errorf("from line %d, got the place %+v in:\n%s", line, *at, source)
				}
			})
		}
	}
}

func TestUnquotedNumbers(t *testing.T) {
	config := mustDecode(t, aSecret+`literals: {a: 493, b: "493", c: 1.1, d: true}
options: {labels: {h: 1.1}, annotations: {i: 493}}
passwd: {e: 32}
env: {f: {default: 1}}
template: {g: {pattern: "{x}", literals: {x: 1}}}`)
	var got []string
	for _, at := range config.UnquotedNumbers {
		got = append(got, at.Field)
	}
	if want := []string{"literals.a", "literals.c", "options.labels.h", "options.annotations.i", "env.f.default", "template.g.literals.x"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzDecode(f *testing.F) {
	for _, source := range validConfigs() {
		f.Add(source)
	}
	for _, c := range errorCases {
		f.Add(c.config)
	}
	f.Add("&a {<<: *a, apiVersion: mintage.dev/v1, kind: Mintage, metadata: *a, secretGenerator: [*a]}")
	f.Fuzz(func(t *testing.T, source string) {
		var doc yaml.Node
		if yaml.Unmarshal([]byte(source), &doc) != nil {
			return
		}
		var log report.Log
		config := Decode(&doc, report.Place{}, &log)
		if (config == nil) != log.Failed() {
			t.Fatalf("got the config %v with the problems %v", config, log.Problems())
		}
		if config != nil {
			checkPromises(t, config)
		}
	})
}

// checkPromises checks what other packages rely on without looking.
func checkPromises(t *testing.T, config *Config) {
	t.Helper()
	for _, g := range config.Generators {
		var stored []string
		for _, source := range g.All() {
			stored = append(stored, source.Footprint().Stores...)
		}
		parts := append([]string{g.Name, g.Namespace}, stored...)
		g.eachRef(func(r *Ref) { parts = append(parts, r.Name, r.Namespace) })
		for _, r := range g.SecretRef {
			parts = append(parts, r.SecretKey)
		}
		if g.Name == "" || strings.ContainsAny(strings.Join(parts, ""), "/\\\x00") {
			t.Errorf("%q can't all be part of a store's file names", parts)
		}
		if g.Kind == KindConfigMap && len(stored)+len(g.SecretRef) > 0 {
			t.Error("a ConfigMap has secret material")
		}
		for _, p := range g.Passwd {
			if p.Length < max(1, len(p.Require)) || p.Length > maxPasswordLength || p.Alphabet == "" {
				t.Errorf("%+v can't be satisfied", p.Password)
			}
		}
	}
}

func BenchmarkDecode1000Generators(b *testing.B) {
	var source strings.Builder
	source.WriteString(aMintage + "generatorOptions: {labels: {team: shop}}\nsecretGenerator:\n")
	for i := range 1000 {
		fmt.Fprintf(&source, "- {name: s%d, literals: [A=1, B=2], passwd: {C: 32}}\n", i)
	}
	doc := parse(b, source.String())
	for b.Loop() {
		if config, problems := decode(doc); config == nil {
			b.Fatal(problems)
		}
	}
}
