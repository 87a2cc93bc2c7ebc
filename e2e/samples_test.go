package e2e

import (
	"strings"
	"testing"
)

// testdata/package1 stands for the packages that users have rendered and
// committed: its marks, notes, store and sealed Secret are never written again.
func TestPackageOfTheFirstReleaseStillRenders(t *testing.T) {
	p := newKptPackage(t).renderedBy("mintage", "render", "--in-place", ".")
	p.Copy("e2e/testdata/package1")
	p.renderChanges()
	p.withIdentity().renderChanges()
	password := p.stored("PASSWORD")
	if got := p.opened("secret_db.yaml")["URL"]; got != "postgres://app:"+password+"@db" {
		t.Errorf("the sealed URL is %q", got)
	}

	old := p.resource("configmap_app.yaml").GetName()
	p.edit("mintage.yaml", "LEVEL=info", "LEVEL=debug")
	p.edit("mintage.yaml", "NOTE: public", "NOTE: edited")
	p.renderTwice()
	p.holds("secret_legacy.yaml", map[string]string{"NOTE": "edited"})
	p.mentions(p.Read("job.yaml"), "--config="+p.resource("configmap_app.yaml").GetName())
	p.omits(p.Read("job.yaml"), old)
}

// testdata/package2 has the record of a sealed copy, and entries that were moved, lost,
// imported, omitted, and read by a removed recipient. It is never written again either.
func TestAStoreKeepsWhatItsRecordsSay(t *testing.T) {
	p := newKptPackage(t).renderedBy("mintage", "render", "--in-place", ".")
	p.Copy("e2e/testdata/package2")
	p.renderChanges()
	p = p.withEnv("SOPS_AGE_KEY=" + p.Read("identity.txt"))
	p.renderChanges()
	if got := p.unseal(p.Read("secret_pull_blog.yaml"))["token"]; got != p.Run("mintage", "store", "get", "pull/shop", "token") {
		t.Errorf("the sealed copy has the token %q", got)
	}
	audit := p.Run("mintage", "audit")
	p.mentions(audit, "a removed recipient could read it")
	p.mentions(audit, "2 values, 1 due.")

	declare := func(generator string) {
		p.Write("other.yaml", "{apiVersion: mintage.dev/v1, kind: Mintage, metadata: {name: other}, secretGenerator: ["+generator+"]}")
	}
	for _, c := range []struct{ generator, command, want string }{
		{"{name: old, passwd: {password: 5}}", "render", "was moved to mail/default/password"},
		{"{name: api, passwd: {admin: 16}}", "render", "was not in the imported Secret"},
		{"{name: api, passwd: {key: 8}}", "audit -o json", `"created": "2020-02-03T04:05:06Z"`},
		{"{name: mail, supplied: [password]}", "audit -o json", `"reason": "recipient"`},
	} {
		declare(c.generator)
		result := p.Try("mintage", append(strings.Fields(c.command), "other.yaml")...)
		p.mentions(result.Stdout+result.Stderr, c.want)
	}

	// The next change of recipients must know whom each file was encrypted to, and keep the mark that withholds a value in Vault.
	p.Run("age-keygen", "-o", "next.key")
	p.Run("mintage", "store", "rekey", "--recipient", strings.TrimSpace(p.Run("age-keygen", "-y", "next.key")))
	p.mentions(p.Run("mintage", "audit", "mintage.yaml"), "2 values, 2 due.")
	p.mentions(p.Read(".mintage/store/.mintage/records/secret.pull.shop.inner.rec"), `"private":true`)
}
