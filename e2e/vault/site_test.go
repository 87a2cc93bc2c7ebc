package vault

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

const (
	header = "apiVersion: mintage.dev/v1\nkind: Mintage\nmetadata: {name: shop}\n"
	oneDB  = "secretGenerator: [{name: db, namespace: shop, passwd: {password: 32}}]\n"
	web    = `apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop}
spec: {containers: [{name: web, image: web, envFrom: [{secretRef: {name: db}}]}]}
`
)

// site is a package, and a path of Vault for its store.
type site struct {
	*testenv.Workspace
	t      *testing.T
	server *testenv.Vault
	path   string // MOUNT/PATH
}

// newSite returns a site whose store is not yet created or named.
func newSite(t *testing.T, config string) site {
	w := testenv.NewWorkspace(t)
	s := site{Workspace: w, t: t, server: w.UseVault()}
	s.path = s.server.NewPath()
	s.configure(config)
	return s
}

func (s site) configure(config string) {
	s.Write("mintage.yaml", header+strings.ReplaceAll(config, "PATH", s.path))
}

// withStore creates the store, and names it in the environment.
func (s site) withStore() site {
	s.Run("mintage", "store", "init", s.store())
	return s.with("MINTAGE_STORE=" + s.store())
}

func (s site) store() string { return "vault://" + s.path }

func (s site) with(variables ...string) site {
	s.Workspace = s.WithEnv(variables...)
	return s
}

// route returns the API's path of a secret under the site's.
func (s site) route(section, path string) string {
	return strings.Replace(s.path, "secret/", "secret/"+section+"/", 1) + "/" + path
}

func (s site) fields(path string) map[string]string {
	var answer struct {
		Data struct{ Data map[string]string }
	}
	s.server.Call(s.t, "GET", s.route("data", path), "", &answer)
	return answer.Data.Data
}

func (s site) put(path, fields string) {
	s.server.Call(s.t, "POST", s.route("data", path), `{"data": `+fields+`}`, nil)
}

// policy stores a policy for the site's path, and returns its name.
func (s site) policy(rules string) string {
	name := strings.ToLower(rand.Text())
	body, _ := json.Marshal(map[string]string{"policy": strings.ReplaceAll(rules, "shop/prod", strings.TrimPrefix(s.path, "secret/"))})
	s.server.Call(s.t, "PUT", "sys/policies/acl/"+name, string(body), nil)
	return name
}

// as returns the site with a token that has only these rules.
func (s site) as(rules string) site {
	var answer struct {
		Auth struct {
			Token string `json:"client_token"`
		}
	}
	s.server.Call(s.t, "POST", "auth/token/create", `{"no_default_policy": true, "policies": ["`+s.policy(rules)+`"]}`, &answer)
	return s.with("VAULT_TOKEN=" + answer.Auth.Token)
}

// fails runs mintage, which must fail with these words, print no output, and show no token.
func (s site) fails(words string, args ...string) string {
	s.t.Helper()
	result := s.Try("mintage", args...)
	if result.Code != 1 || result.Stdout != "" || !strings.Contains(result.Stderr, words) {
		s.t.Errorf("mintage %v: status %d, want 1 and %q\n%s%s", args, result.Code, words, result.Stdout, result.Stderr)
	}
	if strings.Contains(result.Stderr, s.server.Token) || strings.Contains(result.Stderr, "hvs.") {
		s.t.Errorf("a token is shown: %s", result.Stderr)
	}
	return result.Stderr
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
