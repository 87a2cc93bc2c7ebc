package vault

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// watched returns the site behind a proxy, and a function that counts the requests so far.
func (s site) watched() (site, func() int32) {
	var requests atomic.Int32
	return s.with("VAULT_ADDR=" + s.server.Proxy(s.t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		requests.Add(1)
		server.ServeHTTP(w, r)
	})), requests.Load
}

func TestARenderThatNamesNoVaultOpensNoSocket(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.Start()
	defer server.Close()
	s := newSite(t, "createStore: true\n"+oneDB).with("VAULT_ADDR="+server.URL, "VAULT_TOKEN=", "VAULT_ROLE_ID=role")
	s.Run("mintage", "render")
	s.Run("mintage", "store", "list")

	s.configure("store: vault://PATH\nconfigMapGenerator: [{name: app, literals: [a=b]}]\n")
	s.Run("mintage", "render")
	s.configure("store: vault://PATH\nsecretGenerator: [{name: db, passwd: {a: 8}, vault: {b: 'PATH/other#b'}}]\n")
	s.with("MINTAGE_SECRETS=placeholder").Run("mintage", "render")
	s.Run("mintage", "allow", "--yes")
	equal(t, "connections", connections.Load(), 0)

	s.fails("not Vault's", "render")
	equal(t, "a connection would have been seen", connections.Load() > 0, true)
}

func TestARepositoryAloneCannotUseTheToken(t *testing.T) {
	s := newSite(t, "store: vault://PATH\n"+oneDB)
	s.Run("mintage", "store", "init", s.store())
	s, requests := s.watched()
	for _, args := range [][]string{{"render"}, {"plan"}, {"store", "init"}, {"store", "rotate", "db/shop"}, {"store", "prune", ".", "--yes"}} {
		s.fails("mintage allow", args...)
	}
	s.configure("secretGenerator: [{name: mail, vault: {key: 'PATH/shop/db#password'}}]\n")
	s.with("MINTAGE_STORE="+s.store()).fails("mintage allow", "render")

	// kustomize gives a legacy plugin the flags that its config asks for.
	s.configure(oneDB)
	s.with("KUSTOMIZE_PLUGIN_CONFIG_STRING=x").fails("mintage allow", "mintage.yaml", "--store", s.store())
	s.configure("store: vault://vault.example.com:8200/secret/x\n" + oneDB)
	s.fails("give the server in VAULT_ADDR", "render")
	s.configure("secretGenerator: [{name: mail, vault: {key: 'secret/../auth/token/lookup-self#id'}}]\n")
	s.fails("not a path in Vault", "render")
	equal(t, "requests", requests(), 0)

	s.configure("store: vault://PATH\n" + oneDB)
	output := s.Run("mintage", "render", "--store", s.store()) // the user names it too
	equal(t, "allow shows the path", strings.Contains(s.Run("mintage", "allow", "--yes"), s.store()), true)
	equal(t, "output", s.Run("mintage", "render"), output)
	equal(t, "password", s.Run("mintage", "store", "get", "db/shop", "password"), s.fields("shop/db")["password"])

	s.Run("mintage", "store", "init", "../other")
	s.fails("make them agree", "render", "--strict", "--store", "../other")
	s.configure("store: vault://PATH-other\n" + oneDB)
	s.fails("mintage allow", "render")
}

func TestSourceReadsOnEveryRun(t *testing.T) {
	s := newSite(t, "secretGenerator: [{name: mail, vault: {key: 'PATH/mail#key', port: 'PATH/mail#port', first: {path: PATH/mail, field: key, version: 1}}}]\n")
	s.Run("mintage", "allow", "--yes")
	s.fails("there is no secret", "render")
	s.put("mail", `{"key": "one"}`)
	s.fails(`has no field "port"`, "render")
	s.put("mail", `{"key": "two", "port": 587}`)
	output := s.Run("mintage", "render")
	for key, want := range map[string]string{"key": "two", "port": "587", "first": "one"} {
		equal(t, key, strings.Contains(strings.ReplaceAll(output, `"`, ""), key+": "+encoded(want)), true)
	}
	s.put("mail", `{"key": "three", "port": 587}`)
	equal(t, "the new value", strings.Contains(s.Run("mintage", "render"), encoded("three")), true)
	equal(t, "files", len(s.Files(".")), 1)
	s.server.Call(t, "DELETE", s.route("data", "mail"), "", nil)
	s.fails("soft-deleted", "render")
}

const anything = `path "secret/*" { capabilities = ["create", "read", "update", "delete", "list"] }`

func TestAddressNamespaceCAAndTokenComeFromTheEnvironment(t *testing.T) {
	s := newSite(t, oneDB).withStore()
	target, _ := url.Parse(s.server.Address)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		equal(t, "namespace", r.Header.Get("X-Vault-Namespace"), "team")
		r.Header.Del("X-Vault-Namespace")
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	defer server.Close()
	s.Write(s.Home+"/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	s.Write(s.Home+"/.vault-token", s.server.Token+"\r\n")
	for _, program := range []string{"VAULT", "BAO"} {
		s.with("VAULT_ADDR=", "VAULT_TOKEN=", program+"_ADDR="+server.URL, program+"_NAMESPACE=team", program+"_CACERT="+s.Home+"/ca.pem").Run("mintage", "render")
	}
}

func TestAppRoleLogin(t *testing.T) {
	s := newSite(t, oneDB).withStore()
	s.server.Call(t, "POST", "sys/auth/approle", `{"type": "approle"}`, nil)
	s.server.Call(t, "POST", "auth/approle/role/ci", `{"secret_id_num_uses": 1, "token_policies": ["`+s.policy(anything)+`"]}`, nil)
	s.server.Call(t, "POST", "auth/approle/role/ci/role-id", `{"role_id": "ci"}`, nil)
	s.server.Call(t, "POST", "auth/approle/role/ci/custom-secret-id", `{"secret_id": "good-for-one-login"}`, nil)
	s = s.with("VAULT_TOKEN=", "VAULT_ROLE_ID=ci", "VAULT_SECRET_ID=good-for-one-login")
	s.Run("mintage", "render")
	equal(t, "the secret id is shown", strings.Contains(s.fails("refuses the login", "render"), "good-for-one-login"), false)
}

// Vault's own auth method checks the token, and asks a stand-in for the API server about it.
func TestKubernetesLogin(t *testing.T) {
	s := newSite(t, oneDB).withStore()
	cluster := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"status": {"authenticated": true, "user": {"username": "system:serviceaccount:argocd:repo", "uid": "1"}}}`)
	}))
	defer cluster.Close()
	s.server.Call(t, "POST", "sys/auth/cluster", `{"type": "kubernetes"}`, nil)
	s.server.Call(t, "POST", "auth/cluster/config", `{"kubernetes_host": "`+cluster.URL+`", "disable_local_ca_jwt": true}`, nil)
	s.server.Call(t, "POST", "auth/cluster/role/argocd",
		`{"bound_service_account_names": "repo", "bound_service_account_namespaces": "argocd", "token_policies": ["`+s.policy(anything)+`"]}`, nil)
	part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	s.Write(s.Home+"/token", part(`{"alg": "RS256"}`)+"."+part(`{"sub": "system:serviceaccount:argocd:repo", `+
		`"kubernetes.io": {"namespace": "argocd", "serviceaccount": {"name": "repo", "uid": "1"}}}`)+"."+part("signature"))

	s = s.with("VAULT_TOKEN=", "VAULT_AUTH_MOUNT=cluster", "VAULT_KUBERNETES_ROLE=argocd", "VAULT_KUBERNETES_TOKEN_FILE="+s.Home+"/token")
	s.Run("mintage", "render")
	s.with("VAULT_KUBERNETES_ROLE=other").fails("refuses the login", "render")
	s.with("VAULT_KUBERNETES_TOKEN_FILE="+s.Home+"/absent").fails("token can't be read", "render")
}
