package controller

import (
	"fmt"
	"testing"
)

// twoGenerations leaves web on its second generation, and returns the ConfigMap and Secret of the first.
func (s *site) twoGenerations() (settings, db string) {
	s.t.Helper()
	s.apply(s.generation(1))
	first := s.configOfWeb()
	s.awaitRevision(1)
	s.apply(s.generation(2))
	s.awaitRevision(2)
	return first[0], first[2]
}

func TestCollection(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := s.install("secrets", "gc")
	settings, db := s.twoGenerations()

	s.once(in, "--grace=0s")
	s.awaitProvenance(true, settings, db) // A rollback needs them.

	s.start(in, "--history=0", "--settle=0s", "--grace=1s", "--gc-interval=1s")
	s.eventually("the first generation is collected", func() bool { return !s.exists(settings) && !s.exists(db) })
	s.awaitProvenance(false, settings, db)
	s.awaitProvenance(true, s.configOfWeb()...)
	s.awaitRevision(2)
}

func TestCollectionWithoutSecrets(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	settings, db := s.twoGenerations()
	s.once(s.install("gc"), "--history=0", "--settle=0s", "--grace=0s")
	if s.exists(settings) || !s.exists(db) {
		t.Errorf("the old ConfigMap exists: %v, the old Secret: %v; want only the Secret", s.exists(settings), s.exists(db))
	}
	s.wantRest(s.install("gc"), "--history=0", "--settle=0s", "--grace=0s")
}

func TestCollectionWithoutItsComponentDeletesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	settings, _ := s.twoGenerations()
	p := s.tryOnce(s.install(), "--gc", "--history=0", "--settle=0s", "--grace=0s")
	s.wantFailure(p.Result, 1, "can't list")
	s.awaitProvenance(true, settings) // The rest of the pass was done.
}

func TestCollectionCleansControllerRevisions(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const mark = "generated-configmap.kustomize.sigs.k8s.io/gone-2456789bcd"
	s.create(`
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: db-1, annotations: {` + mark + `: ""}}
revision: 1
data: {}`)
	s.once(s.install("gc"))
	if _, ok := s.get("ControllerRevision/db-1").GetAnnotations()[mark]; ok {
		t.Error("the provenance of an object that is gone stays")
	}
}

func TestCollectionOfSealedSecrets(t *testing.T) {
	s := newSite(t)
	s.apply(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sealedsecrets.bitnami.com}
spec:
  group: bitnami.com
  scope: Namespaced
  names: {kind: SealedSecret, plural: sealedsecrets}
  versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`)
	s.AwaitCRDs()
	t.Parallel() // Only now: gc rightly stops at a kind that is half there.
	s.apply(`
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata: {name: db-2456789bcd, labels: {mintage.dev/generated: "true"}, annotations: {mintage.dev/hash: 2456789bcd}}`)

	s.wantRest(s.install("gc"), "--orphans", "--settle=0s", "--grace=0s")
	p := s.once(s.install("secrets", "gc"), "--orphans", "--settle=0s", "--grace=0s")
	if want := "[DELETE /apis/bitnami.com/v1alpha1/namespaces/" + s.namespace + "/sealedsecrets/db-2456789bcd]"; fmt.Sprint(p.writes()) != want {
		t.Errorf("the pass wrote %v, want %s", p.writes(), want)
	}
}
