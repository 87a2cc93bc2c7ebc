package vault

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

func TestErrorsByCauseNeverMint(t *testing.T) {
	// instead answers the requests for the Secret's values in Vault's place.
	instead := func(s site, answer http.HandlerFunc) site {
		return s.with("VAULT_ADDR=" + s.server.Proxy(s.t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/shop/db") {
				server = answer
			}
			server.ServeHTTP(w, r)
		}))
	}
	for words, prepare := range map[string]func(site) site{
		"has no mount sekret/":   func(s site) site { return s.with("MINTAGE_STORE=vault://sekret/shop") },
		"there is no store at":   func(s site) site { return s.with("MINTAGE_STORE=" + s.store() + "-typo") },
		"write vault://MOUNT/":   func(s site) site { return s.with("MINTAGE_STORE=vault://user:hvs.x@example.com/secret/shop") },
		"set VAULT_ADDR":         func(s site) site { return s.with("VAULT_ADDR=") },
		"is not an address":      func(s site) site { return s.with("VAULT_ADDR=hvs.mixed-up") },
		"there is no token":      func(s site) site { return s.with("VAULT_TOKEN=") },
		"doesn't know the token": func(s site) site { return s.with("VAULT_TOKEN=hvs.unknown") },
		"is unreachable":         func(s site) site { return s.with("VAULT_ADDR=unix://" + s.Home + "/none") },
		"not KV version 2": func(s site) site {
			s.server.Call(s.t, "POST", "sys/mounts/old", `{"type": "kv"}`, nil)
			return s.with("MINTAGE_STORE=vault://old/shop")
		},
		"doesn't let the token in VAULT_TOKEN read secret/data/": func(s site) site {
			return s.as(`path "secret/data/shop/prod/_mintage/*" { capabilities = ["create", "read", "update"] }`)
		},
		"is soft-deleted": func(s site) site {
			s.put("shop/db", `{"password": "live"}`)
			s.server.Call(s.t, "DELETE", s.route("data", "shop/db"), "", nil)
			return s
		},
		"destroyed": func(s site) site {
			s.put("shop/db", `{"password": "live"}`)
			s.server.Call(s.t, "POST", s.route("destroy", "shop/db"), `{"versions": [1]}`, nil)
			return s
		},
		"is sealed": func(s site) site {
			own := testenv.OwnVault(s.t)
			own.Call(s.t, "PUT", "sys/seal", "", nil)
			return s.with(own.Env()...)
		},
		"timed out": func(s site) site {
			return instead(s, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }).with("VAULT_CLIENT_TIMEOUT=2")
		},
		"answered 404": func(s site) site {
			return instead(s, func(w http.ResponseWriter, r *http.Request) { http.Error(w, fmt.Sprint(r.Header), http.StatusNotFound) })
		},
		"not Vault's": func(s site) site {
			return instead(s, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data": {}}`) })
		},
		"name its CA in VAULT_CACERT": func(s site) site {
			server := httptest.NewTLSServer(http.NotFoundHandler())
			s.t.Cleanup(server.Close)
			return s.with("VAULT_ADDR=" + server.URL)
		},
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, "createStore: true\n"+oneDB).withStore()
			t.Log(prepare(s).fails(words, "render"))
			equal(t, "stored fields", len(s.fields("shop/db")), 0)
			equal(t, "files", len(s.Files(".")), 1)
		})
	}
}
