package bench

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
	"time"

	"mintage.dev/mintage/internal/testenv"
)

const (
	// bundleSize is that of about ten certificates.
	bundleSize = 16 << 10
	// distributionTimeout ends a controller that never finishes.
	distributionTimeout = 15 * time.Minute
)

// BenchmarkDistribute times a running controller from the command that changes a
// source until its last copy is written.
func BenchmarkDistribute(b *testing.B) {
	namespaces := scaled(500)
	w := testenv.NewWorkspace(b).WithEnv("KUBECONFIG=" + testenv.ControlPlane(b))
	inEachTeam := func(manifest func(namespace string) string) string {
		var all strings.Builder
		for i := range namespaces {
			all.WriteString(manifest(fmt.Sprint("team-", i)) + "\n---\n")
		}
		return all.String()
	}
	w.WithStdin(inEachTeam(func(namespace string) string {
		return "apiVersion: v1\nkind: Namespace\nmetadata: {name: " + namespace + ", labels: {team: a}}"
	})).Run("kubectl", "create", "-f", "-")
	// The controller manager is busy until it has furnished the last namespace.
	w.Run("kubectl", "wait", "--for=create", "--timeout=5m", "configmap/kube-root-ca.crt", fmt.Sprint("--namespace=team-", namespaces-1))

	awaitCopies := startDistributor(b, w)
	ourVersion, theirVersion := 0, 0
	distribute := func() cost {
		ourVersion++
		w.Write("source.yaml", bundleManifest("default", "ours", "mintage.dev/distribute-selector: team", ourVersion))
		return timed(func() {
			w.Run("kubectl", "apply", "-f", "source.yaml")
			awaitCopies(namespaces)
		})
	}
	apply := func() cost {
		theirVersion++
		w.Write("copies.yaml", inEachTeam(func(namespace string) string { return bundleManifest(namespace, "theirs", "", theirVersion) }))
		c, _ := measure(b, w.Command("kubectl", "apply", "-f", "copies.yaml"))
		return c
	}
	// The first round creates the copies, and the row is about changing them.
	distribute()
	apply()
	ours, peer := alternate(1, distribute, apply)

	for name, version := range map[string]int{"ours": ourVersion, "theirs": theirVersion} {
		copies := w.Run("kubectl", "get", "configmaps", "--all-namespaces", "--field-selector=metadata.namespace!=default,metadata.name="+name,
			`--output=jsonpath={.items[*].data.ca\.crt}`)
		if current := strings.Count(copies, bundle(version)); current != namespaces {
			b.Fatalf("%d of %d copies named %s are up to date", current, namespaces, name)
		}
	}
	row{fmt.Sprintf("a changed bundle reaches %d namespaces", namespaces), "kubectl apply of the same copies", ours.wall, peer.wall}.atMost(1)
}

// startDistributor returns a function that waits until the controller has written n more copies.
func startDistributor(b *testing.B, w *testenv.Workspace) (awaitCopies func(n int)) {
	b.Helper()
	controller := w.Command("kubectl-mintage", "controller", "--source-namespace=default")
	stderr, err := controller.StderrPipe()
	check(b, err)
	check(b, controller.Start())
	watchdog := time.AfterFunc(distributionTimeout, func() { _ = controller.Process.Kill() })
	b.Cleanup(func() {
		watchdog.Stop()
		_ = controller.Process.Kill()
		_ = controller.Wait()
	})
	log := bufio.NewScanner(stderr)
	return func(n int) {
		for last := ""; n > 0; last = log.Text() {
			if !log.Scan() {
				b.Fatalf("the controller ended with %d copies to go: %s", n, last)
			}
			if strings.Contains(log.Text(), ` a copy" object=configmap/ours `) {
				n--
			}
		}
	}
}

func bundle(version int) string {
	return fmt.Sprintf("version-%d-%s", version, strings.Repeat("x", bundleSize))
}

func bundleManifest(namespace, name, annotations string, version int) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: %s, name: %s, annotations: {%s}}\ndata: {ca.crt: %s}",
		namespace, name, annotations, bundle(version))
}
