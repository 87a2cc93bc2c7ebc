package controller

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// A tap stands between one controller and the API server. It sees every request,
// even a write that changes nothing, and adds no credentials.
type tap struct {
	kubeconfig string

	mutex    sync.Mutex
	requests []request
	// stallAfter, if positive, is how many writes get through. Later ones hang.
	stallAfter int
	// gate makes writes wait while it is locked.
	gate sync.RWMutex
}

type request struct {
	method, path string
	metadataOnly bool
	status       int
}

func (r request) String() string { return r.method + " " + r.path }

func (r request) isLease() bool { return strings.Contains(r.path, "/leases") }

func (r request) isWrite() bool { return r.method != http.MethodGet && !r.isLease() }

func describe(r *http.Request) request {
	return request{method: r.Method, path: r.URL.Path, metadataOnly: strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata")}
}

func (s *site) newTap(in *installation) *tap {
	s.t.Helper()
	target, err := url.Parse(s.config.Host)
	s.check(err)
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(s.config))
	s.check(err)

	t := &tap{kubeconfig: filepath.Join(s.t.TempDir(), "kubeconfig")}
	quiet := log.New(io.Discard, "", 0)
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: transport, FlushInterval: -1, ErrorLog: quiet,
	}
	server := httptest.NewUnstartedServer(t.around(proxy))
	server.EnableHTTP2, server.Config.ErrorLog = true, quiet
	server.StartTLS()
	s.t.Cleanup(server.Close)

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	s.check(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"tap": {Server: server.URL, CertificateAuthorityData: authority}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"controller": {Token: in.token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "tap", AuthInfo: "controller"}},
		CurrentContext: "test",
	}, t.kubeconfig))
	return t
}

func (t *tap) around(proxy *httputil.ReverseProxy) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		t.mutex.Lock()
		i := len(t.requests)
		t.requests = append(t.requests, describe(r))
		t.mutex.Unlock()
		if describe(r).isWrite() && t.stallAfter > 0 && len(t.writes()) > t.stallAfter {
			<-r.Context().Done()
			return
		}
		if describe(r).isWrite() {
			t.gate.RLock()
			defer t.gate.RUnlock()
		}
		own := *proxy
		own.ModifyResponse = func(response *http.Response) error {
			t.mutex.Lock()
			defer t.mutex.Unlock()
			t.requests[i].status = response.StatusCode
			return nil
		}
		own.ServeHTTP(w, r)
	}
}

// holdWrites keeps the controller's writes back until an action is over.
func (t *tap) holdWrites(action func()) {
	t.gate.Lock()
	defer t.gate.Unlock()
	action()
}

func (t *tap) matching(match func(request) bool) []request {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(t.requests), func(r request) bool { return !match(r) })
}

// writes leaves out those to the Lease.
func (t *tap) writes() []request { return t.matching(request.isWrite) }

func (t *tap) forbidden() []request {
	return t.matching(func(r request) bool { return r.status == http.StatusForbidden })
}
