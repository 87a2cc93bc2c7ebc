package e2e

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/testenv"
)

// sourceSample is an entry for the Secret db, and a key that it gives.
type sourceSample struct {
	name, entry, key string
	follows          bool // the key is made from PASSWORD
}

var everySource = []sourceSample{
	{"literals", "{USER: app, OMITTED: x}", "USER", false},
	{"files", "[note.txt]", "note.txt", false},
	{"envs", "[app.env]", "FROM_ENV_FILE", false},
	{"file", "{NOTE: note.txt}", "NOTE", false},
	{"b64", "{RAW: AAEC}", "RAW", false},
	{"caCert", "{trust.pem: ca}", "trust.pem", false},
	{"passwd", "{PASSWORD: 32}", "PASSWORD", true},
	{"env", "{REGION: {default: eu}}", "REGION", false},
	{"vault", "{MAIL: 'secret/every-source#key'}", "MAIL", false},
	{"secretRef", "{COPY: db/PASSWORD}", "COPY", true},
	{"key", "{wg.key: {algorithm: x25519, encoding: wireguard, publicKey: wg.pub}}", "wg.pub", false},
	{"htpasswd", "{auth: {username: admin}}", "auth", false},
	{"template", `{DSN: {pattern: "db://{p}", secretRef: {p: PASSWORD}}}`, "DSN", true},
	{"bash", `{SUM: {exec: 'echo $P | cksum', secretRef: {P: PASSWORD}}}`, "SUM", true},
	{"cert", "{hosts: [db.test], caRef: ca}", "tls.crt", false},
	{"keystore", "{key.p12: {cert: db, password: PASSWORD}}", "key.p12", true},
	{"supplied", "[VENDOR]", "VENDOR", false},
	{"random", "{ID: uuid}", "ID", false},
	{"hash", "{HASH: {of: PASSWORD, algorithm: scram-sha-256}}", "HASH", true},
	{"jwt", "{TOKEN: {key: PASSWORD, claims: {role: anon, level: 1}, duration: 365d}}", "TOKEN", true},
	{"registry", "{registry.test: {username: bot, password: PASSWORD}}", ".dockerconfigjson", true},
	{"compose", `{URL: 'https://u:{{ secret "PASSWORD" }}@{{ .domain }}/{{ .path }}'}`, "URL", true},
}

// writeEverySource writes mintage.yaml, with these settings, and what it reads.
func (p kptPackage) writeEverySource(settings string) {
	p.t.Helper()
	config := settings + "vars: {path: app}\nvarsFiles: [shop.vars]\nsecretGenerator:\n  - {name: ca, cert: {ca: true}}\n  - name: db\n    omit: [OMITTED]\n"
	for _, source := range everySource {
		config += "    " + source.name + ": " + source.entry + "\n"
	}
	p.UseVault().Call(p.t, "POST", "secret/data/every-source", `{"data": {"key": "from Vault"}}`, nil)
	p.writeConfig(config)
	p.writeUser("web", "secret/db")
	p.Write("shop.vars", "domain: shop.test\n")
	p.Write("note.txt", "a note")
	p.Write("app.env", "FROM_ENV_FILE=1\n")
	p.Run("mintage", "allow", "--yes")
}

// wantEverySource checks that each source gave its key, and that of two renders
// around a rotation of PASSWORD, exactly the keys that are made from it differ.
func wantEverySource(t *testing.T, before, after map[string]string) {
	t.Helper()
	for _, source := range everySource {
		if before[source.key] == "" || (before[source.key] != after[source.key]) != source.follows {
			t.Errorf("%s: %s was %q and is %q", source.name, source.key, before[source.key], after[source.key])
		}
	}
	if want := "https://u:" + after["PASSWORD"] + "@shop.test/app"; after["URL"] != want || after["OMITTED"] != "" {
		t.Errorf("got %q, want the URL %s and nothing omitted", after, want)
	}
}

func TestEverySourceIsTriedAndInTheSchema(t *testing.T) {
	t.Parallel()
	var schema struct {
		Definitions map[string]struct{ Properties map[string]any }
	}
	if err := json.Unmarshal([]byte(testenv.NewWorkspace(t).Run("mintage", "schema")), &schema); err != nil {
		t.Fatal(err)
	}
	for field := range reflect.TypeFor[spec.Sources]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if schema.Definitions["SecretGenerator"].Properties[name] == nil {
			t.Errorf("the schema lacks %s", name)
		}
		// pin needs a chart's Secret to merge onto, so the tests of Helm and Argo CD try it.
		if name != "pin" && !slices.ContainsFunc(everySource, func(s sourceSample) bool { return s.name == name }) {
			t.Errorf("everySource lacks %s", name)
		}
	}
}

func TestEverySourceInAnEncryptedStoreUnderEveryHost(t *testing.T) {
	top := newKptPackage(t).withIdentity()
	top.UseVault()
	p := top.in("render")
	p.writeEverySource("")
	p.Run("mintage", "store", "init")
	p.Run("mintage", "store", "encrypt", "--recipient", sampleRecipient)
	p.WithStdin("from a vendor").Run("mintage", "store", "set", "db", "VENDOR")
	render := func() built { return parseBuilt(t, p.Try("mintage", "render", "--strict")) }

	files, plan := p.Files("."), p.Run("mintage", "plan")
	p.mentions(plan, "PASSWORD", "HASH", "TOKEN", "SUM", "ID", "wg.key")
	if !maps.Equal(files, p.Files(".")) {
		t.Error("the plan wrote something")
	}
	before := render().one("Secret", "db-").values()
	p.Run("mintage", "store", "rotate", "db", "PASSWORD")
	p.mentions(p.Run("mintage", "plan"), "PASSWORD", "HASH", "TOKEN", "SUM")
	want := render()
	wantEverySource(t, before, want.one("Secret", "db-").values())
	want.one("Secret", "db-").want("type", "kubernetes.io/dockerconfigjson")

	stream := p.WithStdin(p.Read("web.yaml")).Try("mintage", "render", "-", "--config", "mintage.yaml", "--strict")
	parseBuilt(t, stream).wantSameAs(want)
	for host, render := range map[string]func(kptPackage, string) built{"kpt": renderWithKpt, "kustomize": renderWithKustomize} {
		top.Run("cp", "-a", "render", host)
		top.Run("mintage", "allow", "--yes", host)
		render(top.in(host), "").wantSameAs(want)
	}
	parseBuilt(t, top.Try("mintage", "render", "-k", "kustomize", "--strict")).wantSameAs(want)
}

func TestEverySourceSealed(t *testing.T) {
	p := newKptPackage(t)
	p.writeKptfile("shop", mintageStep)
	p.writeEverySource(sealedTo(sampleRecipient))
	p.Run("mintage", "store", "init", "--package")
	p.WithStdin("from a vendor").Run("mintage", "store", "set", "db", "VENDOR")
	p.withIdentity().render()
	before := p.opened("secret_db.yaml")

	// Without an identity, it warns only of what comes from files, variables and commands.
	p.mentions(p.renderChanges(), "changes to FROM_ENV_FILE, MAIL, NOTE, REGION, SUM, note.txt can't be seen")
	p.Write("shop.vars", "domain: another.test\n")
	p.renderFails("identity")
	p.Write("shop.vars", "domain: shop.test\n")

	p.storeCommand("rotate", "db", "PASSWORD")
	p.withIdentity().reseals("secret_db.yaml", "web.yaml")
	wantEverySource(t, before, p.opened("secret_db.yaml"))
}
