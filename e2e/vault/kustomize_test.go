package vault

import (
	"strings"
	"testing"
)

// withBase returns a site whose overlay "prod" has no config of its own.
func withBase(t *testing.T, config string) site {
	s := newSite(t, "")
	s.Run("rm", "mintage.yaml")
	s.Write("base/mintage.yaml", header+"store: "+s.store()+"\n"+config)
	s.Write("base/kustomization.yaml", "generators: [mintage.yaml]\n")
	s.Write("prod/kustomization.yaml", "resources: [../base]\nnamePrefix: prod-\n")
	s.Run("mintage", "store", "init", s.store())
	return s
}

func TestStoreCommandsFollowTheStoreThatABaseNames(t *testing.T) {
	s := withBase(t, oneDB)
	// As after "store copy", the old store is still there.
	s.Run("mintage", "store", "init", "prod/.mintage/store")
	watched, requests := s.watched()
	watched.fails("mintage allow", "store", "list", "--root", "prod")
	watched.fails("mintage allow", "store", "prune", "-k", "prod")
	watched.fails("mintage allow", "audit", "-k", "prod")
	equal(t, "requests", requests(), 0)

	s.Run("mintage", "allow", "-k", "prod", "--yes")
	s.Run("mintage", "mint", "-k", "prod", "--yes")
	s.In("prod").WithStdin("typed").Run("mintage", "store", "set", "db/shop", "password")
	equal(t, "the field", s.fields("shop/db")["password"], "typed")
	s.WithStdin("old").Run("mintage", "store", "set", "db/shop", "unused")
	equal(t, "prune", s.Run("mintage", "store", "prune", "-k", "prod"), "unneeded db/shop/unused\n")

	s.Write("stage/mintage.yaml", header+oneDB)
	s.fails("only some configs here name the store", "store", "list")
}

func TestABuildWithholdsWhatNoSecretHolds(t *testing.T) {
	s := withBase(t, `secretGenerator:
  - {name: db, passwd: {password: 32, root: 32}, omit: [root]}
  - {name: ca, cert: {ca: true, algorithm: ecdsa}}
`)
	s.Run("mintage", "allow", "-k", "prod", "--yes")
	for _, command := range []string{
		"mint -k prod --yes",
		"store rotate-ca ca --step trust --root prod", "store rotate-ca ca --step sign --root prod",
		"store restore ca --root prod", "store rotate db --root prod", "render -k prod",
	} {
		s.Run("mintage", strings.Fields(command)...)
		ca := s.fields("default/ca")
		equal(t, "the CA's only field after "+command, len(ca) == 1 && strings.Contains(ca["ca.crt"], "CERTIFICATE"), true)
		equal(t, "the omitted key after "+command, s.fields("default/db")["root"], "")
	}
}
