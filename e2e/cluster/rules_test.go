package cluster

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mintage.dev/mintage/internal/cluster/gc"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/testenv"
)

func TestWhatCountsAsNaming(t *testing.T) {
	s := newSite(t)
	other := s.neighbour()
	annotated := func(annotations string) string {
		return "{apiVersion: v1, kind: ServiceAccount, metadata: {name: CASE, annotations: " + annotations + "}}"
	}
	abroad := func(spec string) string {
		return "{apiVersion: example.com/v1, kind: Widget, metadata: {name: CASE, namespace: OTHER}, spec: " + spec + "}"
	}
	cases := []struct {
		name     string
		kept     bool
		manifest string
	}{
		{"unknown-field", true, widget("CASE", "{deep: [{source: NAME}]}")},
		{"argument", true, widget("CASE", `{run: "app --config=/etc/NAME/app.yaml"}`)},
		{"map-key", true, widget("CASE", "{mounts: {NAME: /etc}}")},
		{"annotation", true, annotated("{note: NAME}")},
		{"config-data", true, `{apiVersion: v1, kind: ConfigMap, metadata: {name: CASE}, data: {pod: "name: NAME"}}`},
		{"secret-data", true, `{apiVersion: v1, kind: Secret, metadata: {name: CASE}, stringData: {values: "existingSecret: NAME"}}`},
		{"cluster-scope", true, "{apiVersion: example.com/v1, kind: Gadget, metadata: {name: HERE}, spec: {source: NAME}}"},
		{"qualified", true, abroad("{source: HERE/NAME}")},
		{"namespace-field", true, abroad("{ref: {name: NAME, namespace: HERE}}")},
		{"table", true, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: CASE, namespace: OTHER,
			annotations: {config.kubernetes.io/depends-on: /namespaces/HERE/Secret/NAME}}}`},
		{"flux-spec", true, "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: CASE}, spec: {decryption: {secretRef: {name: NAME}}}}"},

		{"longer-word", false, widget("CASE", "{a: old-NAME, b: NAMEx, c: NAME-copy}")},
		{"other-namespace", false, abroad("{a: NAME, b: OTHER/NAME, c: {name: NAME, namespace: OTHER}}")},
		{"provenance", false, annotated(`{generated-secret.kustomize.sigs.k8s.io/NAME: ""}`)},
		{"last-applied", false, annotated(`{kubectl.kubernetes.io/last-applied-configuration: '{"name": "NAME"}'}`)},
		{"event", false, "{apiVersion: v1, kind: Event, metadata: {name: CASE}, involvedObject: {kind: Secret, namespace: HERE, name: NAME}}"},
		{"kpt", false, "{apiVersion: kpt.dev/v1, kind: ResourceGroup, metadata: {name: CASE}, spec: {resources: [{name: NAME, namespace: HERE}]}}"},
		{"kpt-legacy", false, `{apiVersion: v1, kind: ConfigMap, metadata: {name: CASE, labels: {cli-utils.sigs.k8s.io/inventory-id: x}}, data: {HERE_NAME__Secret: ""}}`},
		{"flux", false, "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: CASE}, status: {inventory: {entries: [{id: HERE_NAME__Secret}]}}}"},
		{"argo", false, `{apiVersion: argoproj.io/v1, kind: Application, metadata: {name: CASE, namespace: OTHER},
			status: {resources: [{name: NAME, namespace: HERE}], operationState: {syncResult: {resources: [{name: NAME, namespace: HERE}]}}}}`},
	}
	var manifests []string
	for _, c := range cases {
		name := s.put(secret(c.name, "1"))
		manifests = append(manifests, strings.NewReplacer("CASE", c.name, "NAME", name, "HERE", s.namespace, "OTHER", other.namespace).Replace(c.manifest))
	}
	s.apply(manifests...)
	namesake := other.put(secret("longer-word", "1"))

	fates, left := s.collect(), s.existing()
	for _, c := range cases {
		name := secret(c.name, "1").Meta.Name
		if kept := len(without([]string{name}, left)) == 0; kept != c.kept || kept != (fates[name].Action == gc.Keep) {
			t.Errorf("%s: kept is %t, and gc says %s: %s", c.name, kept, fates[name].Action, fates[name].Reason)
		}
	}
	other.wantExactly(namesake)
}

func TestWhatIsACandidate(t *testing.T) {
	s := newSite(t)
	owner := s.put(configMap("", "owner").handWritten("owner"))
	keep, owned, plain, lookalike := configMap("keep", "1"), configMap("owned", "1"), configMap("plain", "1"), configMap("lookalike", "1")
	keep.Meta.Labels[naming.LabelKeep] = "true"
	owned.Meta.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: owner, UID: s.get("ConfigMap", owner).Meta.UID}}
	plain.Meta.Name, lookalike.Meta.Name = "plain", "lookalike-2456789bcd"
	never := []string{owner, s.put(keep), s.put(owned), s.put(plain), s.put(lookalike), s.put(secret("", "1").handWritten("unverified-2456789bcd"))}

	// kustomize hashes what a generator emits, and may have merged into it first.
	merged := configMap("merged", "1")
	merged.Meta.Annotations[naming.AnnotationHash] = "2456789bcd"
	s.put(merged)
	s.Write("kustomization.yaml", fmt.Sprintf("configMapGenerator: [{name: left, literals: [a=b]}]\nsecretGenerator: [{name: over, literals: [a=%s]}]", strings.Repeat(password, 9)))
	s.apply(s.Run("kustomize", "build"))

	s.collect()
	if leftovers := without(s.existing(), never); len(leftovers) != 2 || !strings.HasPrefix(leftovers[0], "left-") || !strings.HasPrefix(leftovers[1], "over-") {
		t.Errorf("want just kustomize's two objects beside those that never go, got %q", leftovers)
	}
	s.collect("--include-kustomize")
	s.wantExactly(never...)
}

func TestNewestGenerationAndItsTiesStay(t *testing.T) {
	s := newSite(t)
	old := s.put(configMap("app", "old"))
	var newest []string
	for attempt := 0; newest == nil; attempt++ {
		testenv.NextSecond()
		a, b := s.put(configMap("app", fmt.Sprint("a", attempt))), s.put(configMap("app", fmt.Sprint("b", attempt)))
		if s.get("ConfigMap", a).Meta.CreationTimestamp == s.get("ConfigMap", b).Meta.CreationTimestamp {
			newest = []string{a, b}
		}
	}
	// Neither a Secret of that name nor a plain name supersedes them.
	testenv.NextSecond()
	plain := configMap("app", "plain")
	plain.Meta.Name = "app"
	others := []string{s.put(secret("app", "1")), s.put(plain)}

	fates := s.gc("--yes", "--grace=0s")
	s.wantFate(fates[old], gc.Delete, "unused")
	s.wantFate(fates[newest[0]], gc.Keep, "newest generation of app")
	s.wantExactly(append(newest, others...)...)
	s.collect()
	s.wantExactly("app")
}

func TestGrace(t *testing.T) {
	s := newSite(t)
	markedAgo := func(plain, mark string) *config {
		c := secret(plain, "1")
		c.Meta.Annotations[naming.AnnotationUnusedSince] = mark
		return c
	}
	ago := func(d time.Duration) string { return time.Now().Add(-d).Format(time.RFC3339) }
	immutable, back := secret("fresh", "1"), markedAgo("back", ago(2*time.Hour))
	immutable.Immutable = true
	fresh, garbled := s.put(immutable), s.put(markedAgo("garbled", "yesterday"))
	waiting, due := s.put(markedAgo("waiting", ago(30*time.Minute))), s.put(markedAgo("due", ago(61*time.Minute)))
	s.roll("Deployment", "web", back)

	versions := func() string {
		return s.kubectl("get", "secrets", "-o", "jsonpath={.items[*].metadata.resourceVersion}")
	}
	before := versions()
	plan := s.plugin(0, "gc", "--orphans")
	s.wantLine(plan.Stdout, "mark", "secret/"+fresh, "goes after 60m")
	s.wantLine(plan.Stdout, "mark", "secret/"+garbled)
	s.wantLine(plan.Stdout, "keep", "secret/"+waiting, "goes in")
	s.wantLine(plan.Stdout, "delete", "secret/"+due, "unused for 61m")
	s.wantLine(plan.Stdout, "unmark", "secret/"+back.Meta.Name, "named by deployment/web")
	s.wantLine(plan.Stderr, "Nothing was changed; add --yes")
	if versions() != before {
		t.Fatal("a plan wrote to the cluster")
	}

	s.gc("--orphans", "--yes")
	s.wantExactly(fresh, garbled, waiting, back.Meta.Name)
	for _, name := range []string{fresh, garbled} {
		if since, err := time.Parse(time.RFC3339, s.get("Secret", name).Meta.Annotations[naming.AnnotationUnusedSince]); err != nil || time.Since(since) > 10*time.Minute {
			t.Errorf("%s is marked %v (%v)", name, since, err)
		}
	}
	if mark, ok := s.get("Secret", back.Meta.Name).Meta.Annotations[naming.AnnotationUnusedSince]; ok {
		t.Errorf("an object in use is still marked %s", mark)
	}

	before = versions()
	s.gc("--orphans", "--yes")
	if versions() != before {
		t.Error("a second pass moved the marks")
	}
	s.gc("--orphans", "--yes", "--grace=1ms")
	s.wantExactly(back.Meta.Name)
}

func TestChainGoesOneLinkAPass(t *testing.T) {
	s := newSite(t)
	tail := s.put(secret("tail", "1"))
	head := configMap("head", "secret: "+tail)
	head.Meta.Annotations["argocd.argoproj.io/tracking-id"] = fmt.Sprintf("app:/ConfigMap:%s/%s", s.namespace, head.Meta.Name)
	s.put(head)

	s.wantFate(s.collect()[tail], gc.Keep, "named by configmap/"+head.Meta.Name)
	s.wantExactly(tail)
	s.collect()
	s.wantExactly()
}

func TestHelmReleasesAreRevisions(t *testing.T) {
	s := newSite(t)
	s.Write("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	s.Write("chart/templates/widget.yaml", "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: app}\nspec:\n  credentials: {{ .Values.secret }}\n")
	var names []string
	for version := range 3 {
		names = append(names, s.put(secret("db", fmt.Sprint(version))))
		s.Run("helm", "upgrade", "--install", "app", "./chart", "--set", "secret="+names[version])
	}

	s.wantFate(s.collect()[names[0]], gc.Keep, "release/app (revision 1)")
	fates := s.collect("--history=1")
	s.wantFate(fates[names[0]], gc.Delete, "beyond --history")
	s.wantFate(fates[names[1]], gc.Keep, "release/app (revision 2)")
}

func TestCompressedBinaryDataIsSearched(t *testing.T) {
	s := newSite(t)
	name := s.put(secret("db", "1"))
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	fmt.Fprintln(compressor, strings.Repeat("filler ", 50000), name)
	s.must(compressor.Close())
	s.apply(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: packed}, binaryData: {a.gz: %s}}", base64.StdEncoding.EncodeToString(packed.Bytes())))
	s.wantFate(s.collect()[name], gc.Keep, "configmap/packed")
}

func TestHistorySparesRevisionsWithPods(t *testing.T) {
	s := newSite(t)
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		name := strings.ToLower(kind)
		idle, running, latest := secret(name, "idle"), secret(name, "running"), secret(name, "latest")
		s.roll(kind, name, idle)
		s.roll(kind, name, running)
		// With no kubelet, its Pod stays Pending and the next rollout can't finish.
		for _, c := range []*config{running, latest} {
			s.put(c)
			s.must(s.tryApply(strings.Replace(workload(kind, name, podSpec(c)), "replicas: 0", "replicas: 1, "+stuck[kind], 1)))
			s.must(s.observed(kind, name))
		}
		s.eventually(func() error {
			if pods := s.kubectl("get", "pods", "-o", "json"); !strings.Contains(pods, running.Meta.Name) {
				return fmt.Errorf("no Pod of %s runs the second revision", name)
			}
			return nil
		})
		s.wantFate(s.collect("--history=1")[idle.Meta.Name], gc.Keep, "revision 1")
		fates := s.collect("--history=0")
		s.wantFate(fates[idle.Meta.Name], gc.Delete, "beyond --history")
		s.wantFate(fates[running.Meta.Name], gc.Keep, name+"/"+name+" (revision 2)")
		s.wantFate(fates[latest.Meta.Name], gc.Keep, name+"/"+name)
	}
}

// stuck has the strategies under which an old Pod stays.
var stuck = map[string]string{
	"Deployment":  "strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}",
	"StatefulSet": "updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}",
}

// Flux's storageNamespace keeps a release's records away from its objects.
func TestHelmRecordInAnotherNamespaceCounts(t *testing.T) {
	s := newSite(t)
	storage := s.neighbour()
	byRelease, byManifest, elsewhere := s.put(secret("release", "1")), s.put(secret("manifest", "1")), s.put(secret("elsewhere", "1"))
	for name, release := range map[string]string{
		byRelease:  `{"manifest": "secretName: NAME\n", "version": 1, "namespace": "HERE"}`,
		byManifest: `{"manifest": "metadata:\n  namespace: \"HERE\"\nspec:\n  secretName: NAME\n", "version": 1, "namespace": "other"}`,
		elsewhere:  `{"manifest": "secretName: NAME\n", "version": 1, "namespace": "HERE-staging"}`,
	} {
		var packed bytes.Buffer
		compressor := gzip.NewWriter(&packed)
		fmt.Fprint(compressor, strings.NewReplacer("NAME", name, "HERE", s.namespace).Replace(release))
		s.must(compressor.Close())
		plain, _, _ := naming.Split(name)
		s.must(storage.tryApply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: helm.sh/release.v1, stringData: {release: %s},
  metadata: {name: sh.helm.release.v1.%s.v1, labels: {owner: helm, name: %[2]s, version: "1", status: superseded}}}`, base64.StdEncoding.EncodeToString(packed.Bytes()), plain)))
	}
	s.wantFate(s.collect()[byRelease], gc.Keep, "release/release in "+storage.namespace+" (revision 1)")
	s.wantExactly(byRelease, byManifest)
}

func TestObjectHeldByAFinalizerIsNotReportedAsDeleted(t *testing.T) {
	s := newSite(t)
	held := secret("db", "1")
	held.Meta.Finalizers = []string{"example.com/hold"}
	name := s.put(held)
	s.wantFate(s.collect()[name], gc.Keep, "its deletion waits for the finalizer example.com/hold")
	s.wantFate(s.collect()[name], gc.Keep, "is being deleted already")
	s.kubectl("patch", "secret", name, "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	s.wantExactly()
}
