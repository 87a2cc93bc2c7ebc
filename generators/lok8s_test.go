package generators_test

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

func TestAnHtpasswdLineThatLok8sCachedStays(t *testing.T) {
	p := newProject(t)
	hash, err := bcrypt.GenerateFromPassword([]byte(marker), bcrypt.MinCost)
	p.check(err)
	line := "old:" + string(hash)
	p.plant("s/AUTH.username", "old")
	p.plant("s/AUTH.password", marker)
	p.plant("s/AUTH.bcrypt", line)
	before := p.storeFiles()

	p.render(lok8sSecret("s", "htpasswd: {AUTH: {username: old, password: "+marker+"}}")).gives("s/AUTH", line)
	edited := lok8sSecret("s", "htpasswd: {AUTH: {username: new, password: "+marker+"}}")
	p.run(edited).says("warning…AUTH.username…stays as it is").gives("s/AUTH", line)
	if !maps.Equal(before, p.storeFiles()) {
		t.Error("the store changed")
	}

	p.plant("s/AUTH.username", "") // as lok8s leaves one that the config omits
	p.run(lok8sSecret("s", "htpasswd: {AUTH: {password: "+marker+"}}")).says("warning…AUTH.username", "warning…AUTH.bcrypt").gives("s/AUTH", line)

	p.plant("s/AUTH.username", "old")
	if got := p.render(edited + "rotate: {AUTH: a}").data["s/AUTH"]; !strings.HasPrefix(got, "new:") {
		t.Errorf("after a rotation: %q", got)
	}
}

func TestDamageFailsWhereWarningsAreHidden(t *testing.T) {
	p := newProject(t)
	p.warningsHidden = true
	const body = "passwd: {P: 16}\nenv: {E: {passwd: 16}}\ntemplate: {T: {pattern: 'a{p}z', passwd: {p: 16}}}"
	p.render(lok8sSecret("s", body))
	p.run(lok8sSecret("s", strings.Replace(body, "P: 16", "P: 20", 1))).says("warning…not 20 characters")

	for _, key := range []string{"P", "E", "T"} {
		whole := p.stored("s/" + key)
		for _, damaged := range []string{whole[:5], whole + "\n"} {
			p.plant("s/"+key, damaged)
			p.run(lok8sSecret("s", body)).says("error…s/default/" + key + "…may be damaged")
		}
		p.plant("s/"+key, whole)
	}

	p.plant("found/P", marker)
	p.run(lok8sSecret("found", "passwd: {P: 16}")).says("error…may be damaged")
	p.run(lok8sSecret("found", "passwd: {P: 4}")).says("warning…not 4 characters")
}

func TestLok8sReadsVariablesWithoutAStore(t *testing.T) {
	p := newProject(t)
	p.storeless = true
	p.setenv("A=1")
	p.render(lok8sSecret("s", "env: {A: A, B: {default: d}, C: {optional: true}}")).gives("s/A", "1", "s/B", "d")
	p.run(lok8sSecret("s", "env: {D: D}")).says("error…D is not set")
	if files := p.storeFiles(); len(files) > 0 {
		t.Errorf("it stored %q", files)
	}
}

func TestLok8sSpellings(t *testing.T) {
	p := newProject(t)
	if got := p.render(lok8sSecret("s", "passwd: {P: {length: 0}}")).data["s/P"]; len(got) != 32 {
		t.Errorf("got %d characters", len(got))
	}
	if ref := p.decode(lok8sSecret("s, namespace: shop", "cert: {hosts: [a.test], caRef: ca/}"))[0].Cert.CARef; ref.Name != "ca" || ref.Namespace != "shop" {
		t.Errorf("got %v", ref)
	}
}

func TestNoGlobMatchesTheStore(t *testing.T) {
	p := newProject(t)
	p.store = p.root + "/secrets"
	p.write("secrets/README", "read me")
	p.plant("db/a.yaml", marker)
	p.write("other/.mintage/header", "{}")
	p.write("other/.mintage/earlier/old", marker)
	p.write("other/Secret.db.default.b.yaml", marker)
	p.write("own.yaml", "a: b")
	p.render(configMap("c", `files: ["**/*.yaml", secrets]`)).gives("c/own.yaml", "a: b", "c/README", "read me")
	p.run(configMap("c", `files: ["other/.mintage/earlier/*"]`)).says("error…matches no file")
}
