package cluster

import (
	"fmt"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/cluster/gc"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/testenv"
)

// generatorConfig is a config that kustomize runs under "generators:".
func generatorConfig(body string) string {
	return `apiVersion: mintage.dev/v1
kind: Mintage
metadata:
  name: shop
  annotations: {config.kubernetes.io/function: "exec: {path: mintage}"}
` + body
}

func (s *site) kustomize() string {
	s.t.Helper()
	return s.Run("kustomize", "build", "--enable-alpha-plugins", "--enable-exec")
}

// kustomize hashes the ciphertext, which the cluster never sees.
func TestSecretSealedUnderKustomizeIsCollected(t *testing.T) {
	s := newSite(t)
	s.Run("age-keygen", "-o", "cluster.key")
	recipient := strings.TrimSpace(s.Run("age-keygen", "-y", "cluster.key"))
	s.Run("mintage", "store", "init")
	s.Write("kustomization.yaml", "generators: [mintage.yaml]")
	var names []string
	for version := range 2 {
		s.Write("mintage.yaml", generatorConfig(fmt.Sprintf("seal: {recipients: [%s]}\nsecretGenerator: [{name: db, literals: {key: %s%d}}]\n", recipient, password, version)))
		s.Write("sealed.yaml", s.kustomize())
		opened := s.WithEnv("SOPS_AGE_KEY_FILE=cluster.key").Run("sops", "-d", "sealed.yaml")
		testenv.NextSecond()
		names = append(names, strings.TrimSpace(s.withInput(opened).kubectl("create", "-f", "-", "-o", "jsonpath={.metadata.name}")))
	}

	fates := s.gc("--yes", "--grace=0s")
	s.wantFate(fates[names[0]], gc.Delete, "unused")
	s.wantFate(fates[names[1]], gc.Keep, "newest generation of db")
	s.wantExactly(names[1])
}

func TestMergedPlainNameThatLooksHashedStays(t *testing.T) {
	s := newSite(t)
	const name = "app-2456789bcd"
	s.Write("base/kustomization.yaml", "configMapGenerator: [{name: "+name+", literals: [a=b], options: {disableNameSuffixHash: true}}]")
	s.Write("kustomization.yaml", "{resources: [base], generators: [mintage.yaml]}")
	s.Write("mintage.yaml", generatorConfig("configMapGenerator: [{name: "+name+", behavior: merge, literals: [c=d], options: {disableNameSuffixHash: true}}]"))
	s.apply(s.kustomize())
	s.collect()
	s.wantExactly(name)
}

func TestGenerationWithALaterNameSuffixIsCollected(t *testing.T) {
	s := newSite(t)
	web := &app{kind: "Deployment", name: "web-prod"}
	s.Write("kustomization.yaml", "{resources: [rendered.yaml], nameSuffix: -prod}")
	var used [3][]string
	for version := range used {
		s.Write("rendered.yaml", s.render(version, []string{"web"}, workload("Deployment", "web", plainPodSpec("web"))))
		s.apply(s.kustomize())
		used[version] = s.usedBy(web)
	}
	s.apply(widget("unknown", `{run: "app --config=/etc/`+used[0][0]+`/app.yaml"}`))

	s.wantLine(s.plugin(0, "status", "secret/web-prod").Stdout, "web-prod", "in use", "deployment/web-prod")
	fates := s.collect("--history=1")
	s.wantFate(fates[used[0][1]], gc.Delete, "beyond --history")
	s.wantFate(fates[used[1][1]], gc.Keep, "revision 2")
	s.wantExactly(used[0][0], used[1][0], used[1][1], used[2][0], used[2][1])

	// The annotation has the name from before the suffix. Without it, the workload would differ from its manifest.
	mark := naming.Uses("Secret", strings.TrimSuffix(used[2][1], "-prod")).Key
	if _, ok := s.get("Deployment", web.name).Meta.Annotations[mark]; !ok {
		t.Errorf("gc removed %s", mark)
	}
}

func TestLiveCopyIsNotCollected(t *testing.T) {
	s := newSite(t)
	other := s.neighbour()
	s.kubectl("label", "namespace", s.namespace, "gets="+s.namespace)
	source := configMap("bundle", "1")
	source.Meta.Annotations[naming.AnnotationDistributeSelector] = "gets=" + s.namespace
	name := other.put(source)
	s.plugin(0, "controller", "--once", "--namespace", other.namespace, "--source-namespace", other.namespace)

	s.wantFate(s.collect("--include-kustomize")[name], gc.Keep, "is a live copy of configmap/"+name+" in "+other.namespace)
	s.wantExactly(name)
}
