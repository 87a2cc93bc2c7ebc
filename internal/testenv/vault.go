package testenv

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// Vault is a development server on loopback, with KV version 2 at secret/.
type Vault struct {
	Address, Token string
	// stdin keeps the server running. The system closes it if the test process dies.
	stdin io.Closer
}

// SharedVault returns the server that all tests of a package get. It starts on
// first need and ends with the test process.
func SharedVault(t testing.TB) *Vault {
	t.Helper()
	program := Tool(t, "vault")
	sharedVault.once.Do(func() { sharedVault.vault, sharedVault.err = startVault(program) })
	if sharedVault.err != nil {
		t.Fatal(sharedVault.err)
	}
	return sharedVault.vault
}

var sharedVault struct {
	once  sync.Once
	vault *Vault
	err   error
}

// OwnVault starts a server for one test, which may then seal it.
func OwnVault(t testing.TB) *Vault {
	t.Helper()
	v, err := startVault(Tool(t, "vault"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = v.stdin.Close() })
	return v
}

// startVault tries a few times, since another program may take a free port first.
func startVault(program string) (v *Vault, err error) {
	for range 5 {
		if v, err = tryVault(program); err == nil {
			break
		}
	}
	return v, err
}

func tryVault(program string) (*Vault, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	_ = free.Close()
	v := &Vault{Address: "http://" + free.Addr().String(), Token: "root-" + rand.Text()}
	cmd := exec.Command("sh", "-c", `"$@" 2>&1 & exec >&-; read -r _; kill $!`, "sh", program, "server", "-dev", "-log-level=error",
		"-dev-listen-address="+free.Addr().String(), "-dev-root-token-id="+v.Token, "-dev-no-store-token")
	cmd.Env = []string{"HOME=/nonexistent", "VAULT_ADDR=" + v.Address}
	if v.stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	var output strings.Builder
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if fmt.Fprintln(&output, lines.Text()); strings.Contains(lines.Text(), "Development mode should NOT") {
			go func() {
				_, _ = io.Copy(io.Discard, stdout)
				_ = cmd.Wait()
			}()
			return v, nil
		}
	}
	_ = v.stdin.Close()
	return nil, fmt.Errorf("vault did not start: %w\n%s", cmd.Wait(), &output)
}

// UseVault points the workspace at the shared server, with its root token.
func (w *Workspace) UseVault() *Vault {
	w.t.Helper()
	v := SharedVault(w.t)
	w.setenv(v.Env()...)
	return v
}

// Env returns the variables that name the server and its root token.
func (v *Vault) Env() []string { return []string{"VAULT_ADDR=" + v.Address, "VAULT_TOKEN=" + v.Token} }

// NewPath returns a MOUNT/PATH that no other test has.
func (v *Vault) NewPath() string { return "secret/test/" + strings.ToLower(rand.Text()[:10]) }

// Call makes a request of the API as root, much faster than the vault program
// starts. The answer is decoded into answer, unless that is nil. It reports false for a 404.
func (v *Vault) Call(t testing.TB, method, route, body string, answer any) (found bool) {
	t.Helper()
	request, err := http.NewRequest(method, v.Address+"/v1/"+route, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("X-Vault-Token", v.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	found = response.StatusCode != http.StatusNotFound
	if err != nil || found && (response.StatusCode >= 300 || answer != nil && json.NewDecoder(bytes.NewReader(content)).Decode(answer) != nil) {
		t.Fatalf("%s %s: %s %s %v", method, route, response.Status, content, err)
	}
	return found
}

// Proxy returns the address of a proxy to the server. It gives each request to
// handle, together with the handler that passes it on.
func (v *Vault) Proxy(t testing.TB, handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) (address string) {
	t.Helper()
	target, err := url.Parse(v.Address)
	if err != nil {
		t.Fatal(err)
	}
	server := httputil.NewSingleHostReverseProxy(target)
	server.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, server) }))
	t.Cleanup(proxy.Close)
	return proxy.URL
}
