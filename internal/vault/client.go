// Package vault reads and writes the KV version 2 secrets of a Vault or OpenBao
// server. The server and the login come from the user's environment alone, and
// no error holds a token or a value.
package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/openbao/openbao/api/v2"
	"golang.org/x/sync/errgroup"

	"mintage.dev/mintage/internal/system"
)

// concurrentRequests hides the round trips to a distant server.
const concurrentRequests = 16

// Client talks to one server.
type Client struct {
	api     *api.Client
	server  string // for messages
	timeout time.Duration
	login   login

	mu      sync.Mutex
	renewAt time.Time // when to log in again; zero before the first time
	mounts  []string  // those known to be KV version 2, each with its slash
}

// clients has a Client for each environment, so that a process logs in once: an
// AppRole's secret id may be good for one login only.
var clients sync.Map

// Connect returns the client of the server that the environment names. It opens
// no socket yet.
func Connect(sys system.System) (*Client, error) {
	if i := slices.IndexFunc(sys.Foreign, steersLogin); i >= 0 {
		return nil, fmt.Errorf("the repository sets %s, in a function's annotation or a Kptfile, and only your own environment may say how to reach Vault; "+
			"remove it there, or to hand yours to a container, write the name without a value", sys.Foreign[i])
	}
	connect, _ := clients.LoadOrStore(sys.Dir+"\x00"+strings.Join(sys.Environ, "\x00"),
		sync.OnceValues(func() (*Client, error) { return newClient(environment{sys}) }))
	return connect.(func() (*Client, error))()
}

// steersLogin reports whether a variable decides where a token goes, which one it
// is, or which approvals count.
func steersLogin(name string) bool {
	name = strings.ToUpper(name)
	return strings.HasPrefix(name, "VAULT_") || strings.HasPrefix(name, "BAO_") ||
		slices.Contains([]string{"HTTP_PROXY", "HTTPS_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "HOME", "USERPROFILE", "XDG_CONFIG_HOME", "APPDATA"}, name)
}

// IsNamed reports whether the environment names a server.
func IsNamed(sys system.System) bool { return environment{sys}.address() != "" }

// environment reads the variables of the vault and bao programs.
type environment struct{ sys system.System }

// get returns BAO_name, or else VAULT_name.
func (e environment) get(name string) string {
	return strings.TrimSpace(cmp.Or(e.sys.Getenv("BAO_"+name), e.sys.Getenv("VAULT_"+name)))
}

func (e environment) address() string { return cmp.Or(e.get("AGENT_ADDR"), e.get("ADDR")) }

func (e environment) path(name string) string {
	if e.get(name) == "" {
		return ""
	}
	return e.sys.Abs(e.get(name))
}

func newClient(env environment) (*Client, error) {
	config, err := configure(env)
	if err != nil {
		return nil, err
	}
	server, err := url.Parse(config.Address)
	if err != nil || server.Scheme != "unix" && (server.Host == "" || server.Scheme != "http" && server.Scheme != "https") {
		return nil, errors.New("VAULT_ADDR is not an address; write it like https://vault.example.com:8200")
	}
	c := &Client{server: "the Vault at " + server.Redacted(), timeout: config.Timeout}
	if c.login, err = findLogin(env); err != nil {
		return nil, err
	}
	if c.api, err = api.NewClient(config); err != nil {
		return nil, err
	}
	c.api.SetToken(c.login.token)
	c.api.SetNamespace(env.get("NAMESPACE"))
	return c, nil
}

// configure does what the library does with the process's environment, but has
// no default address.
func configure(env environment) (*api.Config, error) {
	config := api.NewConfig()
	if config.Address = env.address(); config.Address == "" {
		return nil, errors.New("no Vault is named; set VAULT_ADDR or BAO_ADDR, as for the vault and bao programs")
	}
	config.MinRetryWait, config.MaxRetryWait = 200*time.Millisecond, 600*time.Millisecond
	transport := config.HttpClient.Transport.(*http.Transport)
	transport.MaxIdleConnsPerHost = concurrentRequests
	tls := &api.TLSConfig{
		CACert: env.path("CACERT"), CACertBytes: []byte(env.get("CACERT_BYTES")), CAPath: env.path("CAPATH"),
		ClientCert: env.path("CLIENT_CERT"), ClientKey: env.path("CLIENT_KEY"), TLSServerName: env.get("TLS_SERVER_NAME"),
	}
	for name, set := range map[string]func(string) error{
		"SKIP_VERIFY": func(text string) (err error) { tls.Insecure, err = strconv.ParseBool(text); return err },
		"MAX_RETRIES": func(text string) (err error) { config.MaxRetries, err = strconv.Atoi(text); return err },
		"CLIENT_TIMEOUT": func(text string) (err error) {
			if _, err := strconv.Atoi(text); err == nil {
				text += "s"
			}
			timeout, err := time.ParseDuration(text)
			config.Timeout = cmp.Or(timeout, config.Timeout)
			return err
		},
		"PROXY_ADDR": func(text string) error {
			proxy, err := url.Parse(text)
			transport.Proxy = http.ProxyURL(proxy)
			return err
		},
	} {
		if text := env.get(name); text != "" && set(text) != nil {
			return nil, fmt.Errorf("VAULT_%s can't be read; write it as for the vault program", name)
		}
	}
	if err := config.ConfigureTLS(tls); err != nil {
		return nil, fmt.Errorf("the certificates for Vault can't be read: %w; check VAULT_CACERT and VAULT_CLIENT_CERT", err)
	}
	return config, config.Error
}

// Each calls do for all items, several at a time, and stops at the first error.
func Each[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(concurrentRequests)
	for _, item := range items {
		if running.Err() == nil {
			group.Go(func() error { return do(running, item) })
		}
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
