//go:build full

package deploy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"mintage.dev/mintage/e2e/page"
	"mintage.dev/mintage/internal/testenv"
)

func controller(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(testenv.Root(t), ".tools", "controllers", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; run `make test-full`", err)
	}
	return path
}

// sourceController stands in for Flux's: whenever the GitRepository changes, it
// puts the remote's archive into the served folder, and says so in the status.
const sourceController = `
kubectl get gitrepositories -n flux-system --watch \
  -o jsonpath='{.metadata.generation} {.metadata.annotations.reconcile\.fluxcd\.io/requestedAt}{"\n"}' |
while read -r generation request; do
  commit=$(git -C "$REMOTE" rev-parse main)
  git -C "$REMOTE" archive -o "$SERVED/$commit.tar.gz" main
  kubectl patch gitrepository shop -n flux-system --subresource=status --type=merge -p "status:
    observedGeneration: $generation
    lastHandledReconcileAt: '$request'
    conditions: [{type: Ready, status: 'True', reason: Succeeded, message: stored, observedGeneration: $generation, lastTransitionTime: '2026-01-01T00:00:00Z'}]
    artifact:
      url: $SERVER/$commit.tar.gz
      path: $commit.tar.gz
      revision: main@sha1:$commit
      digest: sha256:$(sha256sum <"$SERVED/$commit.tar.gz" | cut -d' ' -f1)
      lastUpdateTime: '2026-01-01T00:00:00Z'"
done &
`

// storedPasswordArrived checks the Secret that the HelmRelease names.
const storedPasswordArrived = `
secret=$(kubectl get helmrelease shop -n shop -o jsonpath='{.spec.valuesFrom[0].name}')
kubectl get secret "$secret" -n shop -o jsonpath='{.data.PASSWORD}' | base64 -d > ~/deployed
mintage store get db PASSWORD --root src | cmp - ~/deployed
`

func TestFluxDeploysTheRecipe(t *testing.T) {
	t.Parallel()
	program := controller(t, "kustomize-controller")
	testenv.NewWorkspace(t).Need("mintage", "flux", "age-keygen", "kube-apiserver")
	testenv.Isolated(t, func() {
		s := newSite(t)
		s.useCluster()
		for doc := range strings.SplitSeq(s.Run("flux", "install", "--export"), "\n---\n") {
			if strings.Contains(doc, "\nkind: CustomResourceDefinition\n") {
				s.apply(doc)
			}
		}
		s.AwaitCRDs()
		s.Run("kubectl", "create", "namespace", "flux-system")
		s.serve(s.WithEnv("RUNTIME_NAMESPACE=flux-system"), program, "--metrics-addr=127.0.0.1:8080", "--health-addr=127.0.0.1:9440")
		archives := httptest.NewServer(http.FileServer(http.Dir(s.Dir)))
		defer archives.Close()

		const repo = "https://git.test/shop" // Flux takes no file URL
		s.Run("git", "config", "--global", "url."+s.remote()+".insteadOf", repo)
		blocks := []page.Block{{Script: sourceController}}
		for _, block := range s.blocksOf("flux.md") {
			if blocks = append(blocks, block); block.NeedsDeployer {
				blocks = append(blocks, page.Block{Line: block.Line, Script: storedPasswordArrived})
			}
		}
		s.follow(s.reader().WithEnv("REPO="+repo, "REMOTE="+s.remote(), "SERVED="+s.Dir, "SERVER="+archives.URL), blocks)
	})
}

// inCluster returns a workspace in which a program finds the site's cluster as a Pod
// would. The mount hides the machine's own /var/run, from this isolated test alone.
func (s *site) inCluster() *testenv.Workspace {
	cluster := func(path string) string { return s.Run("kubectl", "config", "view", "--raw", "-o", "jsonpath="+path) }
	if err := syscall.Mount("tmpfs", "/var/run", "tmpfs", 0, ""); err != nil {
		s.t.Fatal(err)
	}
	const account = "/var/run/secrets/kubernetes.io/serviceaccount/"
	s.Write(account+"token", cluster("{..token}"))
	s.Write(account+"ca.crt", s.Read(cluster("{..certificate-authority}")))
	server, err := url.Parse(cluster("{..server}"))
	if err != nil {
		s.t.Fatal(err)
	}
	return s.WithEnv("KUBERNETES_SERVICE_HOST="+server.Hostname(), "KUBERNETES_SERVICE_PORT="+server.Port(), "POD_NAMESPACE=kube-system")
}

const sealedSecretCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sealedsecrets.bitnami.com}
spec:
  group: bitnami.com
  scope: Namespaced
  names: {kind: SealedSecret, plural: sealedsecrets}
  versions: [{name: v1alpha1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

// A Pod without a node gets no Endpoints, so they are written here.
const sealedSecretsService = `apiVersion: v1
kind: Pod
metadata: {name: sealed-secrets-controller, namespace: kube-system}
spec: {containers: [{name: controller, image: none}]}
---
apiVersion: v1
kind: Service
metadata: {name: sealed-secrets-controller, namespace: kube-system}
spec: {ports: [{name: http, port: 8090}]}
---
apiVersion: v1
kind: Endpoints
metadata: {name: sealed-secrets-controller, namespace: kube-system}
subsets:
  - addresses: [{ip: %s, targetRef: {kind: Pod, name: sealed-secrets-controller, namespace: kube-system}}]
    ports: [{name: http, port: 8090}]
`

// serveSealedSecrets runs the controller behind its usual Service, through which kubeseal asks
// for the certificate. A Pod can't have a loopback address, so this isolated network gets another.
func (s *site) serveSealedSecrets(program string) {
	const address = "192.0.2.1"
	s.Run("ip", "address", "add", address, "dev", "lo")
	s.serve(s.inCluster(), program, "--key-size=2048", "--listen-addr="+address+":8090", "--listen-metrics-addr=127.0.0.1:8091")
	s.Run("kubectl", "wait", "-n", "kube-system", "--for=create", "serviceaccount/default")
	s.apply(fmt.Sprintf(sealedSecretsService, address))
	s.Run("kubectl", "patch", "-n", "kube-system", "pod/sealed-secrets-controller", "--subresource=status", "-p",
		fmt.Sprintf(`{"status": {"podIP": %q, "podIPs": [{"ip": %[1]q}]}}`, address))
	s.await("CERTIFICATE", func() string {
		answer := s.Try("kubeseal", "--fetch-cert")
		return answer.Stdout + answer.Stderr
	})
}

func TestArgoCDDeploysCommittedSealedSecrets(t *testing.T) {
	program := controller(t, "sealed-secrets-controller")
	needArgo(t)
	testenv.NewWorkspace(t).Need("kubeseal", "ip")
	testenv.Isolated(t, func() {
		a := startArgo(t)
		a.apply(sealedSecretCRD)
		a.AwaitCRDs()
		a.serveSealedSecrets(program)
		a.followGuide("Commit SealedSecrets")

		a.Write("src/cert.pem", a.Run("kubeseal", "--fetch-cert"))
		a.Run("mintage", "store", "init", "--root", "src")
		a.Write("src/web.yaml", workload("web", "db"))

		deploy := func(generators string, hasHook bool) (secret string) {
			a.Write("src/mintage.yaml", generators+"seal: {format: sealed-secrets, cert: cert.pem}\n")
			a.Run("mintage", "render", "src", "-n", a.namespace, "--strict", "--output-dir", "app")
			commit, stored := a.deploy("app", ""), a.Run("mintage", "store", "get", "db", "PASSWORD", "--root", "src")
			if hasHook {
				a.await(stored, func() string {
					return a.passwordIn(a.await("db-", func() string { return a.secretOf("job/migrate") }))
				})
				a.want("the hook's password", a.finishHook(), stored)
			}
			a.awaitSync("app", commit)
			secret = a.secretOf("deployment/web")
			a.await(stored, func() string { return a.passwordIn(secret) })
			return secret
		}
		first := deploy(config, false)
		password := a.passwordIn(first)
		if deploy(config+rotation, false) == first {
			t.Error("the rotation kept the name")
		}
		a.Write("src/hook.yaml", preSyncJob)
		deploy(config+strings.Replace(rotation, "next", "third", 1), true)
		a.want("the old generation's password", a.passwordIn(first), password)
	})
}
