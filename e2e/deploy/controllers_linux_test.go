//go:build full

package deploy

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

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

// blocksOf returns the code blocks in one language of a page of the manual.
func (s *site) blocksOf(page, language string) (blocks []string) {
	markdown := s.Read(filepath.Join(testenv.Root(s.t), "docs", page))
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(markdown, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// The test runs the guide's own commands. It stands in for source-controller, by
// serving the repository's archive and saying so in the GitRepository's status.
func TestFluxDeploysTheRecipe(t *testing.T) {
	t.Parallel()
	program := controller(t, "kustomize-controller")
	testenv.NewWorkspace(t).Need("mintage", "flux", "sops", "age-keygen", "kube-apiserver")
	testenv.Isolated(t, func() {
		s := newSite(t)
		s.useCluster()
		for doc := range strings.SplitSeq(s.Run("flux", "install", "--export"), "\n---\n") {
			if strings.Contains(doc, "\nkind: CustomResourceDefinition\n") {
				s.apply(doc)
			}
		}
		s.Run("kubectl", "wait", "--for=condition=Established", "crd", "--all")
		s.Run("kubectl", "create", "namespace", "flux-system")
		s.Run("kubectl", "create", "namespace", "shop")
		s.Run("kubectl", "config", "set-context", "--current", "--namespace", "shop")

		steps := s.blocksOf("flux.md", "sh")
		s.Run("bash", "-euo", "pipefail", "-c", steps[0]+steps[1])
		s.Run("kubectl", "create", "secret", "generic", "sops-age", "-n", "flux-system", "--from-file=age.agekey="+s.Home+"/flux.key")
		s.apply(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system, namespace: flux-system}, spec: {interval: 1h, url: "https://git.test/shop"}}`)
		s.apply(s.blocksOf("flux.md", "yaml")[0])
		archives := httptest.NewServer(http.FileServer(http.Dir(s.Dir)))
		defer archives.Close()
		s.serve(s.WithEnv("RUNTIME_NAMESPACE=flux-system"), program, "--metrics-addr=127.0.0.1:8080", "--health-addr=127.0.0.1:9440")

		repo := s.In("shop")
		sync := func() (secret string) {
			s.Run("tar", "-czf", "repo.tar.gz", "-C", "shop", ".")
			digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(s.Read("repo.tar.gz"))))
			s.Run("kubectl", "patch", "-n", "flux-system", "gitrepository", "flux-system", "--subresource=status", "--type=merge", "-p", fmt.Sprintf(
				`{"status": {"artifact": {"url": "%s/repo.tar.gz", "path": "repo.tar.gz", "revision": "main@%s", "digest": "%[2]s", "lastUpdateTime": "2026-01-01T00:00:00Z"}}}`,
				archives.URL, digest))
			s.await("Applied revision: main@"+digest, func() string { return s.field("kustomization/shop", "{..message}", "-n", "flux-system") })

			secret = s.field("helmrelease/shop", "{.spec.valuesFrom[0].name}")
			s.mentions(secret, "db-")
			stored := repo.WithEnv("MINTAGE_AGE_KEY_FILE="+s.Home+"/flux.key").Run("mintage", "store", "get", "db", "PASSWORD", "--root", "src")
			s.want("the password", s.passwordIn(secret), stored)
			return secret
		}
		first := sync()
		password := s.passwordIn(first)
		repo.WithEnv("MINTAGE_AGE_KEY_FILE="+s.Home+"/flux.key").Run("bash", "-euo", "pipefail", "-c", steps[2])
		if sync() == first {
			t.Error("the rotation kept the name")
		}
		s.want("the old generation's password", s.passwordIn(first), password)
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

func TestArgoCDDeploysCommittedSealedSecrets(t *testing.T) {
	program := controller(t, "sealed-secrets-controller")
	needArgo(t)
	testenv.Isolated(t, func() {
		a := startArgo(t)
		a.apply(sealedSecretCRD)
		a.Run("kubectl", "wait", "--for=condition=Established", "crd", "--all")
		a.serve(a.inCluster(), program, "--key-size=2048", "--listen-addr=127.0.0.1:8090", "--listen-metrics-addr=127.0.0.1:8091")
		a.Write("src/cert.pem", a.await("CERTIFICATE", func() string {
			return a.field("secrets", `{range .items[*]}{.data.tls\.crt}{end}`, "-n", "kube-system", "-o",
				`go-template={{range .items}}{{with index .data "tls.crt"}}{{base64decode .}}{{end}}{{end}}`)
		}))
		a.Run("mintage", "store", "init", "--root", "src")
		a.Write("src/web.yaml", workload("web", "db"))

		deploy := func(generators string, hasHook bool) (secret string) {
			a.Write("src/mintage.yaml", generators+"seal: {format: sealed-secrets, cert: cert.pem}\n")
			a.Run("mintage", "render", "src", "-n", a.namespace, "--strict", "--output-dir", "shop")
			commit, stored := a.deploy("shop", ""), a.Run("mintage", "store", "get", "db", "PASSWORD", "--root", "src")
			if hasHook {
				a.await(stored, func() string {
					return a.passwordIn(a.await("db-", func() string { return a.secretOf("job/migrate") }))
				})
				a.want("the hook's password", a.finishHook(), stored)
			}
			a.awaitSync("shop", commit)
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
