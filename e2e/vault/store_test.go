package vault

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

func encoded(value string) string { return base64.StdEncoding.EncodeToString([]byte(value)) }

func (s site) keysOf(path string) string {
	return strings.Join(slices.Sorted(maps.Keys(s.fields(path))), " ")
}

const stack = `secretGenerator:
  - {name: db, namespace: shop, passwd: {password: 32, admin: 32}, key: {signing: {algorithm: ed25519, publicKey: signing.pub}}, omit: [admin, signing]}
  - {name: ca, cert: {ca: true}}
  - {name: auth, htpasswd: {auth: {}}}
`

func (s site) checkLayout() {
	s.t.Helper()
	equal(s.t, "public fields", s.keysOf("shop/db")+", "+s.keysOf("default/ca")+", "+s.keysOf("default/auth"), "password, ca.crt, auth.bcrypt")
}

func TestOnlyWhatASecretHoldsIsPublic(t *testing.T) {
	s := newSite(t, stack)
	s.put("shop/db", `{"password": "was-there-before-and-is-32-long!", "admin": "also-there-before-and-is-32-long"}`)
	s = s.withStore()
	output := s.Run("mintage", "render")
	equal(t, "the value that was there is used", strings.Contains(output, encoded("was-there-before-and-is-32-long!")), true)
	equal(t, "omitted value", s.Run("mintage", "store", "get", "db/shop", "admin"), "also-there-before-and-is-32-long")
	s.checkLayout()

	s.Write("elsewhere/README", "no config says here what is private")
	for _, command := range [][]string{{"rotate", "db/shop"}, {"restore", "db/shop"}, {"move", "db/shop", "other"}, {"move", "other/shop", "db"}} {
		s.In("elsewhere").Run("mintage", append([]string{"store"}, command...)...)
	}
	s.checkLayout()
	equal(t, "output", s.Run("mintage", "render"), output)

	for _, step := range []string{"trust", "sign", "retire"} {
		s.Run("mintage", "store", "rotate-ca", "ca", "--step", step)
		s.checkLayout()
	}
}

func TestARenameIsNoticed(t *testing.T) {
	s := newSite(t, strings.ReplaceAll(oneDB, "db", "prod-db")).withStore()
	s.put("shop/db", `{"password": "was there before, with no record"}`)
	s.fails("store move db/shop prod-db/shop", "render", "--strict")
}

func TestCommandsFindTheStoreThatAConfigNames(t *testing.T) {
	s := newSite(t, "store: vault://PATH\n"+oneDB)
	s.Run("mintage", "allow", "--yes")
	s.Run("mintage", "store", "init")
	s.Run("git", "init", "--quiet")
	s.Run("git", "add", ".")
	s.Run("git", "commit", "--quiet", "--message", "Start")
	s.Run("mintage", "render")
	s.Run("mintage", "plan", "--base", "HEAD", "--exit-code")
	s.with("MINTAGE_STORE="+s.store()).Run("mintage", "plan", "--base", "HEAD", "--exit-code")

	s.Write("below/README", "")
	equal(t, "from below", s.In("below").Run("mintage", "store", "get", "db/shop", "password"), s.fields("shop/db")["password"])
	s.put("shop/old", `{"key": "value"}`)
	equal(t, "from above", s.In("..").Run("mintage", "store", "prune", s.Dir), "unneeded old/shop/key\n")
	s.Run("mintage", "store", "init", "../other")
	s.fails("name theirs with --store", "store", "prune", ".", "--store", "../other")
}

func TestCopyBetweenAllKinds(t *testing.T) {
	s := newSite(t, "storeId: prod\n"+stack)
	s.Run("age-keygen", "-o", s.Home+"/key")
	s.Run("mintage", "store", "init", "--id", "prod", "--recipient", strings.TrimSpace(s.Run("age-keygen", "-y", s.Home+"/key")))
	output := s.Run("mintage", "render")

	s.fails("no identity", "store", "copy", ".mintage/store", s.store())
	s.Run("mintage", "store", "copy", ".mintage/store", s.store(), "--identity", s.Home+"/key")
	s.checkLayout()
	s.fails("already holds values", "store", "copy", s.store(), s.store())
	s.Write("../package/README", "")
	s.Run("mintage", "store", "copy", s.store(), "../package/store.yaml")
	s.Run("mintage", "store", "copy", "../package/store.yaml", "../backup")
	for _, store := range []string{s.store(), "../backup"} {
		equal(t, "output from "+store, s.Run("mintage", "render", "--frozen", "--store", store), output)
	}
	s.fails("there is no store", "store", "copy", "../absent", "../other")
}

// Each way to render loses a race to another run, and plans again.
func TestTheLoserOfARaceUsesTheWinnersValue(t *testing.T) {
	list := "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n- " + strings.ReplaceAll(web, "\n", "\n  ") +
		"\nfunctionConfig:\n  " + strings.ReplaceAll(header+oneDB, "\n", "\n  ")
	for name, c := range map[string]struct {
		stdin string
		args  []string
	}{
		"function":       {list, nil},
		"standard input": {web, []string{"render", "-", "--config", "mintage.yaml"}},
		"in place":       {"", []string{"render", "--in-place"}},
		"kustomization":  {"", []string{"render", "-k", "."}},
		"mint":           {"", []string{"mint", "--yes", "--in-place"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, oneDB).withStore()
			if s.Write("web.yaml", web); name == "kustomization" {
				s.Write("kustomization.yaml", "resources: [web.yaml]\ngenerators: [mintage.yaml]\n")
			}
			s.Write("../rival/mintage.yaml", header+oneDB)
			var once sync.Once
			var winner string
			loser := s.with("VAULT_ADDR=" + s.server.Proxy(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if r.Method != http.MethodGet {
					once.Do(func() { winner = s.Try("mintage", "render", "../rival").Stdout })
				}
				server.ServeHTTP(w, r)
			}))
			output := loser.WithStdin(c.stdin).Run("mintage", c.args...)
			if slices.Contains(c.args, "--in-place") {
				output = strings.Join(slices.Collect(maps.Values(s.Files("."))), "\n")
			}
			hashed := regexp.MustCompile(`db-[a-z0-9]{10}\b`)
			equal(t, "names", strings.Join(slices.Compact(hashed.FindAllString(output, -1)), " "), hashed.FindString(winner))
			equal(t, "the reference is rewritten", strings.Contains(output, "{name: db}"), false)
			equal(t, "the value is the winner's", strings.Contains(output, encoded(s.fields("shop/db")["password"])), true)
		})
	}
}

func TestRunKilledAtEachRequest(t *testing.T) {
	const config = "secretGenerator: [{name: db, namespace: shop, passwd: {password: 32}, template: {url: {pattern: 'x:{p}', secretRef: {p: password}}}}]\n"
	for fatal := int32(1); ; fatal++ {
		s := newSite(t, config).withStore()
		var requests atomic.Int32
		var passing sync.Mutex
		started := make(chan *exec.Cmd, 1)
		cmd := s.with("VAULT_ADDR="+s.server.Proxy(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			passing.Lock()
			defer passing.Unlock()
			if n := requests.Add(1); n < fatal {
				server.ServeHTTP(w, r)
			} else if n == fatal {
				server.ServeHTTP(httptest.NewRecorder(), r)
				_ = (<-started).Process.Kill()
			}
		})).Command("mintage", "render")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		started <- cmd
		survived := cmd.Wait() == nil

		published := s.fields("shop/db")["password"]
		output, after := s.Run("mintage", "render"), s.fields("shop/db")
		equal(t, "a published value stays", published == "" || published == after["password"], true)
		equal(t, "the output is published", strings.Contains(output, encoded("x:"+after["password"])) && after["url"] == "x:"+after["password"], true)
		if t.Failed() {
			t.Fatalf("killed at request %d, it left %q; then Vault had %q, and the output was\n%s", fatal, published, after, output)
		}
		if survived {
			equal(t, "requests were tried", fatal > 15, true)
			return
		}
	}
}

func TestADeniedWriteStoresNothing(t *testing.T) {
	s := newSite(t, oneDB).withStore()
	s.as(`path "sys/capabilities-self" { capabilities = ["update"] }
		path "secret/metadata/shop/prod/*" { capabilities = ["list"] }
		path "secret/data/shop/prod/*" { capabilities = ["read"] }
		path "secret/data/shop/prod/_mintage/*" { capabilities = ["create", "read", "update"] }`).fails("create "+s.route("data", "shop/db"), "render")
	equal(t, "entries", s.Run("mintage", "store", "list", "-o", "json"), "[]\n")
}

// The policies are those of the guide.
func TestLeastPolicies(t *testing.T) {
	guide := testenv.NewWorkspace(t).Read(testenv.Root(t) + "/docs/vault.md")
	policies := regexp.MustCompile("(?s)```hcl\n(.*?)```").FindAllStringSubmatch(guide, -1)
	if len(policies) != 3 {
		t.Fatalf("the guide has %d policies", len(policies))
	}
	s := newSite(t, stack)
	reader, renderer := s.as(policies[0][1]), s.as(policies[1][1])
	minter := s.as(policies[1][1] + policies[2][1]).withStore()
	renderer = renderer.with("MINTAGE_STORE=" + s.store())

	renderer.fails("permission denied", "render")
	renderer.Run("mintage", "plan")
	minter.Run("mintage", "render")
	minter.Run("mintage", "store", "rotate", "db/shop", "password")
	equal(t, "output", minter.Run("mintage", "render"), renderer.Run("mintage", "render"))
	minter.Run("mintage", "store", "prune", ".", "--yes", "--purge")
	equal(t, "journals are left", s.server.Call(t, "GET", s.route("metadata", "_mintage/commits/pending?list=true"), "", nil), false)

	equal(t, "password", reader.Run("vault", "kv", "get", "-field=password", s.path+"/shop/db"), s.fields("shop/db")["password"])
	const caKey = "_mintage/private/Secret.ca.default.ca.key"
	equal(t, "the CA's key is private", strings.Contains(s.fields(caKey)["text"], "PRIVATE KEY"), true)
	equal(t, "and withheld", strings.Contains(reader.Try("vault", "kv", "get", s.path+"/"+caKey).Stderr, "permission denied"), true)
}

func TestAKeyThatIsOmittedLaterIsWithheld(t *testing.T) {
	const config = "secretGenerator: [{name: db, passwd: {minted: 32, kept: 32}, supplied: [typed, found], omit: [%s]}]\n"
	s := newSite(t, fmt.Sprintf(config, "")).withStore()
	s.put("default/db", `{"found": "there before"}`)
	s.WithStdin("by hand").Run("mintage", "store", "set", "db", "typed")
	before := s.Run("mintage", "render")
	equal(t, "fields", len(s.fields("default/db")), 4)

	s.configure(fmt.Sprintf(config, "minted, typed, found"))
	s.fails("move it with `mintage mint", "render", "--frozen", "--strict")
	plan := s.Run("mintage", "plan")
	equal(t, "withheld in "+plan, strings.Count(plan, "withheld from the Secret's fields"), 3)
	equal(t, "what mint says", s.Run("mintage", "mint", "--yes", "--strict"), plan)
	equal(t, "fields", len(s.fields("default/db")), 1)
	equal(t, "the next plan", s.Run("mintage", "plan"), "No changes.\n")
	s.Run("mintage", "render", "--frozen", "--strict")

	s.configure(fmt.Sprintf(config, ""))
	equal(t, "published", strings.Count(s.Run("mintage", "plan", "-o", "json"), `"action": "publish"`), 3)
	equal(t, "output", s.Run("mintage", "render"), before)
	equal(t, "fields", len(s.fields("default/db")), 4)
}
