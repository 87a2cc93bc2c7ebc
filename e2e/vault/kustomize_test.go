package vault

import (
	"net/http"
	"strings"
	"sync/atomic"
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

func TestAStoreAmongTheFlagsOrVariablesOfARepositoryNeedsApproval(t *testing.T) {
	build := []string{"kustomize", "build", "--enable-alpha-plugins", "--enable-exec", "app"}
	for name, c := range map[string]struct {
		function, step string
		command        []string
	}{
		"args":      {function: "exec: {path: mintage, args: [--store, NAME]}", command: build},
		"envs":      {function: "exec: {path: mintage, envs: [MINTAGE_STORE=NAME]}", command: build},
		"-k":        {function: "exec: {path: mintage, args: [--store=NAME]}", command: []string{"mintage", "render", "--enable-exec", "-k", "app"}},
		"container": {function: "container: {image: mintage, envs: [PATH_SECRETS=NAME]}", command: []string{"mintage", "render", "-k", "app"}},
		"Kptfile":   {step: `mintage --store "NAME"`, command: []string{"kpt", "fn", "render", "--allow-exec", "--truncate-output=false", "app"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "")
			s.Run("mintage", "store", "init", s.store())
			write := func(file, content string) { s.Write("app/"+file, strings.ReplaceAll(content, "NAME", s.store())) }
			approve := []string{"allow", "--yes", "-k", "app"}
			if c.step == "" {
				write("kustomization.yaml", "generators: [mintage.yaml]\n")
				write("mintage.yaml", annotated(c.function)+oneDB)
			} else {
				write("Kptfile", "{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: app}, pipeline: {mutators: [{exec: '"+c.step+"', configPath: mintage.yaml}]}}")
				write("mintage.yaml", header+oneDB)
				approve = []string{"allow", "--yes", "app"}
			}
			watched, requests := s.watched()
			refused := watched.Try(c.command[0], c.command[1:]...)
			equal(t, "refused: "+refused.Stderr, refused.Code != 0 && strings.Contains(refused.Stderr, "mintage allow"), true)
			equal(t, "requests", requests(), 0)

			s.Run("mintage", approve...)
			s.Run(c.command[0], c.command[1:]...)
			equal(t, "the password's length", len(s.fields("shop/db")["password"]), 32)
		})
	}
}

func annotated(function string) string {
	return strings.Replace(header, "name: shop", `name: shop, annotations: {config.kubernetes.io/function: "`+function+`"}`, 1)
}

func TestAnAnnotationCannotNameTheServer(t *testing.T) {
	s := newSite(t, "").withStore()
	var requests atomic.Int32
	other := s.server.Proxy(t, func(http.ResponseWriter, *http.Request, http.Handler) { requests.Add(1) })
	s.Write("kustomization.yaml", "generators: [mintage.yaml]\n")
	s.Write("mintage.yaml", annotated("exec: {path: mintage, envs: ['VAULT_ADDR="+other+"']}")+oneDB)
	s.fails("the repository sets VAULT_ADDR", "render", "--enable-exec", "-k", ".")
	built := s.Try("kustomize", "build", "--enable-alpha-plugins", "--enable-exec")
	equal(t, "refused: "+built.Stderr, built.Code != 0 && strings.Contains(built.Stderr, "the repository sets VAULT_ADDR"), true)
	equal(t, "requests", requests.Load(), 0)

	// The user's own store needs no approval, although the annotation names it too.
	s.Write("mintage.yaml", annotated("exec: {path: mintage, args: [--store, '"+s.store()+"']}")+oneDB)
	s.Run("kustomize", "build", "--enable-alpha-plugins", "--enable-exec")
}
