package controller

import (
	"fmt"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

const web = "Deployment/web"

// generation renders web with a ConfigMap and a Secret of its own. A worker keeps
// using the ConfigMap "shared" after web, from generation 2 on, has let go of it.
// Each generation is newer than the one before, however fast the machine is.
func (s *site) generation(n int) string {
	s.t.Helper()
	uses := []string{"ConfigMap/settings", "Secret/db"}
	if n == 1 {
		uses = append(uses, "ConfigMap/shared")
	} else {
		testenv.NextSecond()
	}
	return s.render(fmt.Sprintf(`
configMapGenerator:
  - {name: settings, literals: [GENERATION=%[1]d]}
  - {name: shared, literals: [REGION=north]}
secretGenerator:
  - {name: db, literals: [PASSWORD=password-%[1]d]}
`, n), workload(web, "", uses...), workload("Deployment/worker", "", "ConfigMap/shared"))
}

// configOfWeb returns what web uses now, as Kind/name: settings, perhaps shared, and db.
func (s *site) configOfWeb() (configs []string) {
	s.t.Helper()
	for name := range strings.FieldsSeq(s.field(web, configMapField)) {
		configs = append(configs, "ConfigMap/"+name)
	}
	return append(configs, "Secret/"+s.field(web, secretField))
}

// provenance reports whether web names an object, and whether that names web.
func (s *site) provenance(config string) (onWeb, onConfig bool) {
	s.t.Helper()
	kind, name, _ := strings.Cut(strings.ToLower(config), "/")
	_, onWeb = s.get(web).GetAnnotations()["generated-"+kind+".kustomize.sigs.k8s.io/"+name]
	_, onConfig = s.get(config).GetAnnotations()[kind+"-reference.kustomize.sigs.k8s.io/apps.Deployment.web"]
	return onWeb, onConfig
}

func (s *site) awaitProvenance(want bool, configs ...string) {
	s.t.Helper()
	for _, config := range configs {
		s.eventually(fmt.Sprintf("provenance between web and %s is %v on both sides", config, want), func() bool {
			onWeb, onConfig := s.provenance(config)
			return onWeb == want && onConfig == want
		})
	}
}

func (s *site) awaitLedger(config, want string) {
	s.t.Helper()
	s.awaitField(config, `.metadata.annotations.mintage\.dev/used-by`, want)
}

func TestProvenanceOutlivesTheReferenceUntilGC(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"--server-side=false", "--server-side=true"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			in := s.install("secrets")
			controller := s.start(in)

			s.apply(s.generation(1), mode)
			first := s.configOfWeb()
			settings, shared, db := first[0], first[1], first[2]
			s.awaitLedger(shared, "apps.Deployment.web,apps.Deployment.worker")
			s.awaitRevision(1)

			second := s.generation(2)
			s.apply(second, mode)
			template := s.field(web, ".spec.template")
			s.awaitProvenance(true, first...)
			for _, config := range s.configOfWeb() {
				s.awaitLedger(config, "apps.Deployment.web")
			}

			// The next apply has nothing to take away, and so we have nothing to put back.
			s.awaitRevision(2)
			before, writes := s.field(web, ".metadata.generation"), len(controller.writes())
			s.apply(second, mode)
			s.wantRest(in)
			s.wantField(web, ".metadata.generation", before)
			if more := controller.writes()[writes:]; len(more) > 0 {
				t.Errorf("the same apply again made the controller write: %v", more)
			}

			report := s.Run("kubectl-mintage", "gc", "--namespace", s.namespace, "--yes", "--grace=0s", "--history=0", "--settle=0s")
			if s.exists(settings) || s.exists(db) {
				t.Fatalf("gc left the first generation:\n%s", report)
			}
			s.awaitProvenance(false, settings, db)
			s.wantRest(in)
			s.awaitProvenance(true, shared)

			s.wantField(web, ".spec.template", template)
			if _, replicaSets := s.awaitRevision(2); replicaSets != 2 {
				t.Errorf("two applies made %d ReplicaSets", replicaSets)
			}
		})
	}
}

func TestHistorySurvivesWhileNoControllerRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := s.install()
	s.apply(s.generation(1))
	first := s.configOfWeb()
	settings, shared, db := first[0], first[1], first[2]
	s.once(in)
	s.awaitRevision(1)

	s.apply(s.generation(2))
	second := s.configOfWeb()[0]
	if onWeb, onConfig := s.provenance(shared); onWeb || onConfig {
		t.Fatal("the apply was meant to drop the marks of both sides")
	}
	s.once(in)
	s.awaitProvenance(true, settings, shared)
	if onWeb, _ := s.provenance(db); onWeb {
		t.Error("without --secrets, a Secret's history was kept")
	}

	// An undo replaces the annotations with those of the old revision.
	s.awaitRevision(2)
	s.kubectl("rollout", "undo", web)
	s.once(in)
	s.awaitProvenance(true, settings, shared, second)
}

func TestMarksOfGoneObjectsGoUnlessApplied(t *testing.T) {
	t.Parallel()
	const (
		applied = "generated-configmap.kustomize.sigs.k8s.io/retained-b2b2b2b2b2"
		added   = "generated-configmap.kustomize.sigs.k8s.io/pruned-c4c4c4c4c4"
	)
	s := newSite(t)
	names := []string{"Deployment/client-side", "Deployment/server-side"}
	for i, name := range names {
		s.apply(workload(name, applied+`: ""`), fmt.Sprint("--server-side=", i == 1))
		s.patch(name, `{"metadata": {"annotations": {%q: ""}}}`, added)
	}
	s.once(s.install())
	for _, name := range names {
		annotations := s.get(name).GetAnnotations()
		if _, ok := annotations[added]; ok {
			t.Errorf("%s still names an object that is gone", name)
		}
		if _, ok := annotations[applied]; !ok {
			t.Errorf("%s lost a mark that the next apply would put back", name)
		}
	}
	s.wantRest(s.install())
}

func TestNoHistoryWhereProvenanceIsOff(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create(s.render("annotateProvenance: false\nconfigMapGenerator: [{name: settings, literals: [A=1]}]", workload(web, "", "ConfigMap/settings")))
	s.wantRest(s.install())
}

func TestHistoryOfLongNames(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	name := strings.Repeat("long-", 40) + "name"
	user := strings.Replace(workload(web, "", "ConfigMap/"+name), "name: web,", "name: "+name+",", 1)
	s.create(s.render("configMapGenerator: [{name: "+name+", literals: [A=1]}]", user))
	s.once(s.install())
	s.awaitLedger("ConfigMap/"+s.field("Deployment/"+name, configMapField), "apps.Deployment."+name)
	s.wantRest(s.install())
}
