package deploy

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mintage.dev/mintage/e2e/page"
	"mintage.dev/mintage/internal/testenv"
)

// argo is a Git repository, and Argo CD's own programs watching the site's cluster.
type argo struct{ *site }

func argoCRD(kind, plural string) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`, kind, plural)
}

// Watching every kind of the cluster would take most of the test's time.
const argoSettings = `apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
data:
  resource.inclusions: "[{apiGroups: ['', apps, batch, bitnami.com], kinds: [Namespace, ConfigMap, Secret, Deployment, Job, SealedSecret]}]"
---
apiVersion: v1
kind: Secret
metadata: {name: argocd-secret, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
stringData: {server.secretkey: for-this-test}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default, namespace: argocd}
spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}], clusterResourceWhitelist: [{group: "*", kind: "*"}]}
`

func needArgo(t *testing.T) {
	t.Parallel()
	testenv.NewWorkspace(t).Need("mintage", "argocd", "redis-server", "age-keygen", "kube-apiserver")
}

// startArgo needs testenv.Isolated, since the controller listens on every address. The
// plugin has the definition and the variables of the sidecar, and the identity ~/key.
func startArgo(t *testing.T) argo {
	a := argo{newSite(t)}
	a.useCluster()
	a.Run("git", "init")
	a.Run("kubectl", "create", "namespace", "argocd")
	a.apply(argoCRD("Application", "applications") + argoCRD("AppProject", "appprojects"))
	a.AwaitCRDs()
	a.apply(argoSettings)

	state, err := os.MkdirTemp("", "argo") // the path of a socket must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(state) })
	plugin := a.Read(filepath.Join(testenv.Root(t), "deploy", "argocd", "plugin.yaml"))
	a.Write(filepath.Join(state, "plugin.yaml"), strings.Replace(plugin, "/mintage", testenv.Binary(t, "mintage"), 1))

	w := a.In(state).WithEnv("ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false", "HOSTNAME=controller-0", "ARGOCD_SYNC_WAVE_DELAY=0",
		"ARGOCD_PLUGINSOCKFILEPATH="+state, "ARGOCD_ASK_PASS_SOCK="+state+"/askpass", "ARGOCD_TLS_DATA_PATH="+state,
		"ARGOCD_SSH_DATA_PATH="+state, "ARGOCD_APP_CONF_PATH="+state)
	as := func(name string) *testenv.Workspace { return w.WithEnv("ARGOCD_BINARY_NAME=argocd-" + name) }
	a.serve(w, "redis-server", "--bind", "127.0.0.1", "--save", "")
	a.serve(as("cmp-server").WithEnv("MINTAGE_IN_IMAGE=1", "MINTAGE_AGE_KEY_FILE="+a.Home+"/key"), "argocd", "--config-dir-path", state)
	a.serve(as("repo-server"), "argocd", "--address", "127.0.0.1", "--metrics-address", "127.0.0.1", "--redis", "127.0.0.1:6379", "--disable-tls")
	a.await("mintage.sock", func() string { return w.Run("ls") })
	a.await("listening", func() string {
		conn, err := net.Dial("tcp", "127.0.0.1:8081")
		if err != nil {
			return err.Error()
		}
		_ = conn.Close()
		return "listening"
	})
	a.serve(as("application-controller"), "argocd", "-n", "argocd", "--kubeconfig", a.kubeconfig(),
		"--redis", "127.0.0.1:6379", "--repo-server", "127.0.0.1:8081", "--repo-server-plaintext")
	return a
}

// followGuide runs the guide's start and one of its recipes, and checks the password that arrives.
func (a argo) followGuide(recipe string) {
	a.t.Helper()
	var blocks []page.Block
	for _, block := range a.blocksOf("argo-cd.md") {
		if block.Section == "Start" || block.Section == recipe {
			blocks = append(blocks, block)
		}
		if block.Section == recipe && strings.Contains(block.Script, "mintage-identity") { // a kubelet would mount it
			blocks = append(blocks, page.Block{Script: "kubectl get secret -n argocd mintage-identity -o jsonpath={.data.key} | base64 -d > ~/key"})
		}
	}
	reader := a.reader()
	a.follow(reader, blocks)
	stored := reader.In("shop").Run("mintage", "store", "get", "db", "PASSWORD", "--root", "src", "--identity", a.Home+"/team.key")
	secret := a.field("deployment/web", "{..secretRef.name}", "-n", "shop")
	a.await(stored, func() string { return a.passwordIn(secret, "-n", "shop") })
	a.Run("kubectl", "delete", "-n", "argocd", "application", "shop")
}

// deploy commits the repository, and points an Application at a folder of that commit.
func (a argo) deploy(folder, source string) (commit string) {
	a.t.Helper()
	a.Run("git", "add", ".")
	a.Run("git", "commit", "--allow-empty", "--message", "Deploy")
	commit = strings.TrimSpace(a.Run("git", "rev-parse", "HEAD"))
	a.apply(fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]s, namespace: argocd}
spec:
  project: default
  source: {repoURL: "file://%[2]s", targetRevision: "%[3]s", path: %[1]s, %[4]s}
  destination: {name: in-cluster, namespace: %[5]s}
  syncPolicy: {automated: {prune: true}}
`, folder, a.Dir, commit, source, a.namespace))
	return commit
}

func (a argo) awaitStatus(app, text string) string {
	a.t.Helper()
	return a.await(text, func() string {
		return a.field("application/"+app, "{.status.sync.revision} {.status.sync.status} {.status.health.status} "+
			"{.status.operationState.phase} {.status.operationState.message} {.status.conditions[*].message}", "-n", "argocd")
	})
}

func (a argo) awaitSync(app, commit string) {
	a.t.Helper()
	a.awaitStatus(app, commit+" Synced Healthy Succeeded")
}

const (
	byPlugin   = "plugin: {name: mintage}"
	preSyncJob = `apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {argocd.argoproj.io/hook: PreSync}}
spec:
  template:
    metadata: {labels: {role: hook}}
    spec:
      restartPolicy: Never
      containers: [{name: app, image: app, envFrom: [{secretRef: {name: db}}]}]
`
)

func TestArgoCDRunsThePlugin(t *testing.T) {
	needArgo(t)
	testenv.Isolated(t, func() {
		a := startArgo(t)
		a.followGuide("Run the plugin")

		developer := a.WithEnv("MINTAGE_AGE_KEY_FILE=" + a.Home + "/key")
		for _, folder := range []string{"app", "prod"} {
			developer.Run("mintage", "store", "init", "--root", folder)
			developer.Run("mintage", "store", "encrypt", "--root", folder, "--recipient", strings.TrimSpace(a.Run("age-keygen", "-y", a.Home+"/key")))
		}
		stored := func(folder string) string {
			return developer.Run("mintage", "store", "get", "db", "PASSWORD", "--root", folder)
		}

		a.Write("base/kustomization.yaml", "resources: [web.yaml]\n")
		a.Write("base/web.yaml", workload("web", "db"))
		a.Write("prod/kustomization.yaml", "namePrefix: prod-\nresources: [../base]\ngenerators: [mintage.yaml]\n")
		a.Write("prod/mintage.yaml", config)
		developer.Run("mintage", "mint", "-k", "prod", "--yes")
		overlay := a.deploy("prod", byPlugin)

		a.Write("app/mintage.yaml", config)
		a.Write("app/hook.yaml", preSyncJob)
		a.Write("app/web.yaml", workload("web", "db")+workload("api, namespace: "+a.namespace, "db"))
		a.deploy("app", byPlugin)
		a.mentions(a.awaitStatus("app", "would have to be minted"), "mintage mint app")

		deploy := func() (secret string) {
			developer.Run("mintage", "mint", "app", "-n", a.namespace, "--yes")
			commit := a.deploy("app", byPlugin)
			a.want("the hook's password", a.finishHook(), stored("app"))
			a.awaitSync("app", commit)
			secret = a.secretOf("deployment/web")
			a.want("the workload's password", a.passwordIn(secret), stored("app"))
			return secret
		}
		first, password := deploy(), stored("app")
		a.Write("app/mintage.yaml", config+rotation)
		if deploy() == first {
			t.Error("the rotation kept the name")
		}
		a.want("the old generation's password", a.passwordIn(first), password)

		a.awaitSync("prod", overlay)
		secret := a.secretOf("deployment/prod-web")
		a.mentions(secret, "prod-db-")
		a.want("the overlay's password", a.passwordIn(secret), stored("prod"))

		// Prune=false doesn't hold against deleting the application.
		a.Run("kubectl", "patch", "-n", "argocd", "application", "app", "--type=merge", "-p", `{"metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"]}}`)
		a.Run("kubectl", "delete", "-n", "argocd", "application", "app", "--timeout=3m")
		a.want("the old generation after deleting the application", a.passwordIn(first), "")
	})
}
