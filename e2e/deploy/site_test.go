package deploy

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mintage.dev/mintage/internal/testenv"
)

// site is a workspace, and after useCluster a namespace in a real API server.
type site struct {
	*testenv.Workspace
	t         *testing.T
	namespace string
}

func newSite(t *testing.T) *site { return &site{Workspace: testenv.NewWorkspace(t), t: t} }

func (s *site) useCluster() { s.namespace = s.UseCluster() }

func (s *site) kubeconfig() string { return filepath.Join(s.Home, "kubeconfig") }

func (s *site) apply(manifests string) {
	s.t.Helper()
	s.WithStdin(manifests).Run("kubectl", "apply", "--server-side", "-f", "-")
}

// field returns a JSONPath of an object, or "" if there is none.
func (s *site) field(object, path string, flags ...string) string {
	s.t.Helper()
	return s.Run("kubectl", append([]string{"get", object, "--ignore-not-found", "-o", "jsonpath=" + path}, flags...)...)
}

func (s *site) passwordIn(secret string, flags ...string) string {
	s.t.Helper()
	value, _ := base64.StdEncoding.DecodeString(s.field("secret/"+secret, "{.data.PASSWORD}", flags...))
	return string(value)
}

// secretOf returns the Secret that a workload takes its variables from.
func (s *site) secretOf(workload string) string {
	s.t.Helper()
	return s.field(workload, "{.spec..envFrom[0].secretRef.name}")
}

func (s *site) edit(file, old, next string) {
	s.t.Helper()
	s.mentions(s.Read(file), old)
	s.Write(file, strings.Replace(s.Read(file), old, next, 1))
}

func (s *site) want(what, got, want string) {
	s.t.Helper()
	if got != want {
		s.t.Fatalf("%s: got %q, want %q", what, got, want)
	}
}

func (s *site) mentions(text string, words ...string) {
	s.t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			s.t.Fatalf("%q is not in:\n%s", word, text)
		}
	}
}

// await returns what read gives once that contains a text.
func (s *site) await(text string, read func() string) string {
	s.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(700 * time.Millisecond) {
		got := read()
		if got != "" && strings.Contains(got, text) {
			return got
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("waited in vain for %q; the last answer was %q", text, got)
		}
	}
}

// finishHook does a kubelet's part for the Pod of a hook. It returns the password that
// the Pod could read while it ran.
func (s *site) finishHook() (password string) {
	s.t.Helper()
	pod := "pod/" + s.await("", func() string {
		return s.field("pods", "{.items[*].metadata.name}", "-l", "role=hook", "--field-selector", "status.phase=Pending")
	})
	password = s.passwordIn(s.secretOf(pod))
	s.Run("kubectl", "patch", pod, "--subresource=status", "--type=merge", "-p", `{"status": {"phase": "Succeeded"}}`)
	return password
}

// serve runs a server until the test ends, and shows the end of its log after a failure.
func (s *site) serve(w *testenv.Workspace, program string, args ...string) {
	s.t.Helper()
	log, err := os.CreateTemp(s.Home, "log")
	if err != nil {
		s.t.Fatal(err)
	}
	cmd := w.Command(program, args...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() {
		_ = cmd.Wait() // it was killed
		_ = log.Close()
		if text := s.Read(log.Name()); s.t.Failed() {
			s.t.Logf("%s %s:\n%s", program, args, text[max(0, len(text)-2500):])
		}
	})
}

// workload has no Pods, so that it is healthy without a kubelet.
func workload(metadata, secret string) string {
	return `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ` + metadata + `}
spec:
  replicas: 0
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers: [{name: app, image: app, envFrom: [{secretRef: {name: ` + secret + `}}]}]
`
}

const config = `apiVersion: mintage.dev/v1
kind: Mintage
metadata: {name: shop}
generatorOptions: {keepOnPrune: true}
secretGenerator:
  - name: db
    passwd: {PASSWORD: 32}
`

const rotation = "    rotate: {PASSWORD: next}\n"
