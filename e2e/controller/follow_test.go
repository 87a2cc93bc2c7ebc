package controller

import (
	"fmt"
	"strings"
	"testing"
)

const followApp = "mintage.dev/follow: configmap/app"

// awaitCopy waits until a field names a copy of the ConfigMap app that has a level, and returns that name.
func (s *site) awaitCopy(object, path, level string) (name string) {
	s.t.Helper()
	s.eventually(fmt.Sprintf("%s uses a copy with the level %s", object, level), func() bool {
		name = s.field(object, path)
		if name == "app" {
			return false
		}
		if !s.exists("ConfigMap/" + name) {
			s.t.Fatalf("%s names %s before it exists", object, name)
		}
		return s.field("ConfigMap/"+name, ".data.level") == level
	})
	return name
}

func (s *site) setLevel(level string) {
	s.t.Helper()
	s.patch("ConfigMap/app", `{"data": {"level": %q}}`, level)
}

func (s *site) setPaused(object string, paused bool) {
	s.t.Helper()
	s.patch(object, `{"metadata": {"labels": {"mintage.dev/follow-paused": "%v"}}}`, paused)
}

func TestFollowEditRevertPauseAndUndo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := s.install("secrets")
	s.create(configMap("app", "", "level: info"), secret("db", "password: first"),
		workload(web, `mintage.dev/follow: "configmap/app, secret/db"`, "ConfigMap/app", "Secret/db"))
	s.awaitRevision(1)
	controller := s.start(in)

	info := s.awaitCopy(web, configMapField, "info")
	db := s.field(web, secretField)
	infoReplicaSet, _ := s.awaitRevision(2) // Two sources, one rollout.
	s.wantField("ConfigMap/"+info, ".immutable", "true")
	s.wantField("Secret/"+db, ".immutable", "true")
	s.wantField("Secret/"+db, ".data", s.field("Secret/db", ".data"))
	rendered := s.render("configMapGenerator: [{name: app, literals: [level=info]}]\nsecretGenerator: [{name: db, literals: [password=first]}]")
	if !strings.Contains(rendered, "name: "+info+"\n") || !strings.Contains(rendered, "name: "+db+"\n") {
		t.Errorf("the copies are %s and %s, but a generator names them otherwise:\n%s", info, db, rendered)
	}

	s.setLevel("debug")
	debug := s.awaitCopy(web, configMapField, "debug")
	s.awaitRevision(3)

	uid := s.field("ConfigMap/"+info, ".metadata.uid")
	s.setLevel("info")
	s.awaitField(web, configMapField, info)
	s.wantField("ConfigMap/"+info, ".metadata.uid", uid)
	if current, replicaSets := s.awaitRevision(4); current != infoReplicaSet || replicaSets != 3 {
		t.Errorf("after the revert web runs %s, one of %d ReplicaSets; want %s, one of 3", current, replicaSets, infoReplicaSet)
	}

	// Kubernetes numbers only the revisions that last until it looks.
	controller.holdWrites(func() {
		s.kubectl("rollout", "undo", web)
		s.awaitRevision(5)
	})
	s.awaitField(web, configMapField, info) // Unpaused, an undo doesn't hold.
	s.awaitRevision(6)

	s.setPaused(web, true)
	s.kubectl("rollout", "undo", web)
	s.awaitRevision(7)
	s.setLevel("warn")
	s.once(in)
	s.wantField(web, configMapField, debug)

	s.setPaused(web, false)
	warn := s.awaitCopy(web, configMapField, "warn")
	s.awaitRevision(8)
	s.patch("Secret/db", `{"stringData": {"password": "second"}}`)
	s.eventually("web uses the new password", func() bool { return s.field("Secret/"+s.field(web, secretField), ".data.password") == "c2Vjb25k" })

	s.delete("ConfigMap/" + warn)
	s.eventually("a deleted copy is made again", func() bool { return s.exists("ConfigMap/" + warn) })

	// To gc, copies are generations like any other.
	s.awaitProvenance(true, "ConfigMap/"+info, "ConfigMap/"+warn, "Secret/"+db)
	s.awaitRevision(9)
	s.Run("kubectl-mintage", "gc", "--namespace", s.namespace, "--yes", "--grace=0s", "--history=0", "--settle=0s", "--orphans")
	for object, want := range map[string]bool{"ConfigMap/" + info: false, "Secret/" + db: false, "ConfigMap/" + warn: true, "ConfigMap/app": true, "Secret/db": true} {
		if s.exists(object) != want {
			t.Errorf("after gc, %s exists: %v", object, !want)
		}
	}
}

const widgets = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

// widgetAccess is what the manual says to add for a --kind.
const widgetAccess = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: widgets}
rules: [{apiGroups: [example.com], resources: [widgets], verbs: [get, list, watch, patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: widgets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: widgets}
subjects: [{kind: ServiceAccount, namespace: %s, name: %s}]
`

const widget = `
apiVersion: example.com/v1
kind: Widget
metadata:
  name: dial
  annotations:
    mintage.dev/follow: configmap/app
    mintage.dev/follow-paths: configmap/app=spec.settings.source,configmap/app=spec.layers[].from
spec:
  title: app
  settings: {source: app}
  layers: [{from: other}, {from: app}]
`

func TestFollowByPathInACustomResource(t *testing.T) {
	const dial, source, kind = "Widget/dial", ".spec.settings.source", "--kind=widgets.example.com"
	s := newSite(t)
	s.apply(widgets)
	s.AwaitCRDs()
	t.Parallel() // Only now: gc rightly stops at a kind that is half there.

	in := s.install()
	s.wantFailure(s.tryOnce(in, kind).Result, 1, "grant it as deploy/rbac.yaml does")

	s.create(fmt.Sprintf(widgetAccess, in.namespace, in.account), configMap("app", "", "level: info"), widget)
	s.eventually("the role takes effect", func() bool { return s.tryOnce(in, kind).Code == 0 })
	info := s.awaitCopy(dial, source, "info")
	s.wantField(dial, ".spec.layers[*].from", "other "+info)
	s.wantField(dial, ".spec.title", "app")

	s.start(in, "--kind=Widget")
	s.setLevel("debug")
	debug := s.awaitCopy(dial, source, "debug")
	s.awaitLedger("ConfigMap/"+debug, "example.com.Widget.dial")
	s.setLevel("info")
	s.awaitField(dial, source, info)

	s.setPaused(dial, true)
	s.patch(dial, `{"spec": {"settings": {"source": %q}}}`, debug)
	s.once(in, kind)
	s.wantField(dial, source, debug)
	s.setPaused(dial, false)
	s.awaitField(dial, source, info)
}

func TestFollowInOtherBuiltInKinds(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create(configMap("app", "", "level: info")+"binaryData: {blob: "+strings.Repeat("/+8A", 40)+"}",
		workload("StatefulSet/db", followApp, "ConfigMap/app"), workload("DaemonSet/agent", followApp, "ConfigMap/app"),
		cronJob("report", followApp, "ConfigMap/app"))
	s.once(s.install())
	name := s.awaitCopy("StatefulSet/db", configMapField, "info")
	s.wantField("DaemonSet/agent", configMapField, name)
	s.wantField("CronJob/report", ".spec.jobTemplate"+configMapField, name)
	s.wantField("ConfigMap/"+name, ".binaryData", s.field("ConfigMap/app", ".binaryData"))
	s.wantRest(s.install())
}

func TestFollowGoesOnFromAGenerationOfKustomizes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := s.install()
	s.Write("old/kustomization.yaml", "namespace: "+s.namespace+"\nconfigMapGenerator: [{name: app, literals: [level=info]}]\n")
	s.kubectl("apply", "-k", "old")
	s.create(configMap("app", "", "level: info"), workload(web, followApp, "ConfigMap/app"))
	s.start(in)
	s.awaitCopy(web, configMapField, "info")
	s.setLevel("debug")
	s.awaitCopy(web, configMapField, "debug")
}

func TestAMissingSourceChangesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := s.install()
	s.create(configMap("app", "", "level: info"), workload(web, `mintage.dev/follow: "configmap/app,configmap/late"`, "ConfigMap/app", "ConfigMap/late"))
	s.start(in)
	s.awaitWarning(web, "FollowSourceMissing", "configmap/late doesn't exist")
	s.wantField(web, configMapField, "app late")

	s.create(configMap("late", "", "a: b"))
	s.eventually("web follows both", func() bool { return strings.Count(s.field(web, configMapField), "-") == 2 })
	copies := s.field(web, configMapField)
	s.delete("ConfigMap/app")
	s.awaitWarning(web, "FollowSourceMissing", "configmap/app doesn't exist")
	s.wantField(web, configMapField, copies)
}

func TestWhatCannotBeFollowedIsExplained(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := s.install()
	s.create(configMap("app", "", "level: info"), configMap("app-bbbbbbbbbb", "", "hand: written"), configMap("taken", "", "a: b"))
	_, rendered, _ := strings.Cut(s.render("configMapGenerator: [{name: taken, literals: [a=b]}]"), "name: taken-")
	s.create(configMap("taken-"+rendered[:10], "", "a: other"))

	cases := []struct{ name, annotations, uses, words string }{
		{"no-kind", "mintage.dev/follow: app", "app", "write configmap/NAME or secret/NAME"},
		{"other-namespace", "mintage.dev/follow: configmap/kube-system/app", "app", "the name is not valid"},
		{"bad-path", followApp + `, mintage.dev/follow-paths: "configmap/app=spec..x["`, "app", "entry 1 of mintage.dev/follow-paths"},
		{"only-path", "mintage.dev/follow-paths: configmap/app=spec.x", "app", "configmap/app is not followed"},
		{"lookalike", followApp, "app-bbbbbbbbbb", "no known field names configmap/app"},
		{"owned", followApp, "app", "its owner would undo"},
		{"squatted", "mintage.dev/follow: configmap/taken", "taken", "holds other data"},
	}
	for _, c := range cases {
		s.create(workload("Deployment/"+c.name, c.annotations, "ConfigMap/"+c.uses))
	}
	s.create(job("migrate", followApp, "ConfigMap/app"), workload(web, `mintage.dev/follow: "secret/db,configmap/app"`, "ConfigMap/app", "Secret/db"))
	s.patch("Deployment/owned", `{"metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "app", "uid": %q, "controller": true}]}}`,
		s.field("ConfigMap/app", ".metadata.uid"))
	s.once(in)

	for _, c := range cases {
		s.awaitWarning("Deployment/"+c.name, "CannotFollow", c.words)
		s.wantField("Deployment/"+c.name, configMapField, c.uses)
	}
	s.awaitWarning("Job/migrate", "CannotFollow", "can't be changed")
	s.awaitWarning(web, "CannotFollow", "--secrets")
	s.awaitCopy(web, configMapField, "info") // Without access to Secrets, the rest works.
	s.wantRest(in)
}

func TestAPodThatAsksToFollowIsToldWhyNot(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pod := func(name, annotations string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: %s, annotations: {%s}}\nspec: %s", name, annotations, podSpec("Never", "ConfigMap/app"))
	}
	s.eventually("Pods can be made", func() bool { return s.exists("ServiceAccount/default") })
	s.create(configMap("app", "", "level: info"), pod("early", followApp), pod("late", ""), pod("quiet", ""))
	p := s.start(s.install())
	s.awaitWarning("Pod/early", "CannotFollow", "the references of a Pod can't be changed")
	s.patch("Pod/late", `{"metadata": {"annotations": {"mintage.dev/follow": "configmap/app"}}}`)
	s.awaitWarning("Pod/late", "CannotFollow", "not on its pod template")
	s.wantNoEvents("Pod/quiet")
	if whole := p.matching(func(r request) bool { return strings.HasSuffix(r.path, "/pods") && !r.metadataOnly }); len(whole) > 0 {
		t.Errorf("the controller reads whole Pods: %v", whole)
	}
}

// The role of the first release has no rule for Pods.
func TestControllerWorksWithoutAccessToPods(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.kubectl("create", "role", "old", "--verb=*", "--resource=configmaps,events,replicationcontrollers,deployments,statefulsets,daemonsets,replicasets,cronjobs,jobs")
	s.kubectl("create", "rolebinding", "old", "--role=old", "--user="+s.namespace)
	s.eventually("the role takes effect", func() bool {
		return s.Try("kubectl", "auth", "can-i", "list", "jobs", "--namespace", s.namespace, "--as", s.namespace).Code == 0
	})
	s.create(configMap("app", "", "level: info"), workload(web, followApp, "ConfigMap/app"))
	s.wantFailure(s.Try("kubectl-mintage", "controller", "--once", "--namespace", s.namespace, "--as", s.namespace), 0, "Pods may not be listed")
	s.awaitCopy(web, configMapField, "info")
}
