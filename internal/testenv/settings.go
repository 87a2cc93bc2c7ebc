package testenv

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// UseCluster points KUBECONFIG at a new namespace of the shared control plane,
// and returns that namespace.
func (w *Workspace) UseCluster() (namespace string) {
	w.t.Helper()
	config, err := os.ReadFile(SharedControlPlane(w.t))
	w.check(err)
	path := filepath.Join(w.Home, "kubeconfig")
	w.check(os.WriteFile(path, config, 0o600))
	w.setenv("KUBECONFIG=" + path)

	namespace = "test-" + strings.ToLower(rand.Text()[:10])
	w.Run("kubectl", "create", "namespace", namespace)
	w.Run("kubectl", "config", "set-context", "--current", "--namespace", namespace)
	// Pods are refused until a controller has made this account.
	w.Run("kubectl", "wait", "--for=create", "--timeout=60s", "serviceaccount/default")
	return namespace
}

// AwaitCRDs waits until clients can discover the kind of every CustomResourceDefinition.
// `kubectl wait` fails on one that has no conditions yet, and discovery lags behind those.
func (w *Workspace) AwaitCRDs() {
	w.t.Helper()
	pending := strings.Fields(w.Run("kubectl", "get", "crd", "-o", "jsonpath={.items[*].metadata.name}"))
	for deadline := time.Now().Add(time.Minute); len(pending) > 0; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("the API server doesn't serve %s", pending)
		}
		served := strings.Fields(w.Try("kubectl", "api-resources", "-o", "name").Stdout)
		pending = slices.DeleteFunc(pending, func(name string) bool { return slices.Contains(served, name) })
	}
}

// UseGo lets the go command in the workspace use the developer's caches, with
// the Makefile's flags, so that it compiles and downloads nothing twice.
func (w *Workspace) UseGo() {
	w.t.Helper()
	cmd := exec.Command(Tool(w.t, "go"), "env", "-json",
		"GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPROXY", "GOSUMDB", "GOTOOLCHAIN")
	output, err := cmd.Output()
	w.check(err)
	var settings map[string]string
	w.check(json.Unmarshal(output, &settings))
	settings["GOFLAGS"] += " -trimpath"
	settings["CGO_ENABLED"] = "0"
	settings["GOBIN"] = filepath.Join(w.Home, "go", "bin")
	for name, value := range settings {
		w.setenv(name + "=" + value)
	}
	w.inherit("SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "NO_PROXY")
	// Telemetry would write to the home folder while it is being removed.
	w.Run("go", "telemetry", "off")
}

// usePodman has kpt and kustomize run their containers with podman.
func (w *Workspace) usePodman() {
	dir := filepath.Join(Root(w.t), "hack", "podman")
	w.prependPath(dir)
	w.setenv("KPT_FN_RUNTIME=podman", "CONTAINERS_CONF="+filepath.Join(dir, "containers.conf"))

	// Rootless podman keeps its images under the real home.
	if home, err := os.UserHomeDir(); err == nil && os.Geteuid() != 0 {
		w.setenv("XDG_DATA_HOME=" + filepath.Join(home, ".local", "share"))
		w.inherit("XDG_DATA_HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")
	}
}

func (w *Workspace) inherit(names ...string) {
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			w.setenv(name + "=" + value)
		}
	}
}
