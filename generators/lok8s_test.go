package generators_test

import (
	"crypto/x509"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"mintage.dev/mintage/internal/mint"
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
		// Cut after a "z", T would still fit its pattern.
		for _, damaged := range []string{strings.TrimRight(whole[:5], "z"), whole + "\n"} {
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

func TestLok8sExpandsAScriptsPath(t *testing.T) {
	p := newProject(t)
	base := t.TempDir()
	p.write(base+"/gen.sh", "echo above")
	p.write("sub/gen.sh", "echo inside")
	p.write(p.home+"/private", marker)
	p.setenv("PATH_BASE="+base, "SUB=sub", "SECRET="+marker)
	c := lok8sSecret("s", `bash: {A: {file: "${PATH_BASE}/gen.sh"}, B: {file: $SUB/gen.sh}}`)
	p.run(c).says("error…mintage allow", "error…mintage allow")
	p.render(p.approved(c)).gives("s/A", "above", "s/B", "inside")
	if got := p.stored("s/B"); got != "inside" || !slices.Contains(slices.Collect(maps.Values(p.storeFiles())), pin("file:$SUB/gen.sh")) {
		t.Errorf("stored %q", p.storeFiles())
	}

	p.run(lok8sSecret("t", `bash: {A: {file: "${HOME}/private"}}`)).says("error…outside the root")
	p.run(lok8sSecret("t", `bash: {A: {file: "${SECRET}"}}`)).says("error…not found")
	p.run(secret("t", `bash: {A: {file: $SUB/gen.sh}}`)).says("error…not found")
}

func TestHostsMayBeURIsAndEmailAddresses(t *testing.T) {
	p := newProject(t)
	c := lok8sSecret("s", `cert: {hosts: [a.test, me@a.test, "spiffe://a.test/Web", "https://b.test"], caRef: ca}`)
	first := p.render(c)
	p.render(c).changes(first)
	chain, err := mint.ParseCerts([]byte(first.data["s/tls.crt"]))
	p.check(err)
	if got := fmt.Sprint(chain[0].DNSNames, chain[0].EmailAddresses, chain[0].URIs); got != "[a.test] [me@a.test] [spiffe://a.test/Web https://b.test]" ||
		!slices.Equal(chain[0].ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageEmailProtection}) {
		t.Errorf("got %s for %v", got, chain[0].ExtKeyUsage)
	}
}
