package controller

import (
	"fmt"
	"testing"
)

const (
	bundle    = "ConfigMap/bundle"
	trustedCA = "ConfigMap/trusted-ca"
)

// Each test selects by a label of its own: the name of its site's namespace.

// selector returns the annotation by which a source selects this site's teams.
func (s *site) selector() string { return "mintage.dev/distribute-selector: " + s.namespace }

func (s *site) newTeam() *site {
	s.t.Helper()
	return s.newNamespace(map[string]string{s.namespace: "yes"})
}

// setLabel takes the value as JSON.
func (s *site) setLabel(key, value string) {
	s.t.Helper()
	s.patch("Namespace/"+s.namespace, `{"metadata": {"labels": {%q: %s}}}`, key, value)
}

func (s *site) trust() string { return "--source-namespace=" + s.namespace }

func (s *site) awaitGone(object string) {
	s.t.Helper()
	s.eventually(object+" is gone from "+s.namespace, func() bool { return !s.exists(object) })
}

func TestDistribution(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := s.install()
	shop, blog, outsider := s.newTeam(), s.newTeam(), s.newNamespace(nil)
	s.create(configMap("bundle", s.selector()+", mintage.dev/distribute-name: trusted-ca, mintage.dev/distribute-keys: ca.crt", "ca.crt: one, notes: private"))
	s.start(in, s.trust())
	shop.awaitField(trustedCA, ".data", `{"ca.crt":"one"}`)
	blog.awaitField(trustedCA, ".data", `{"ca.crt":"one"}`)

	t.Log("a changed source updates every copy")
	const two = `{"ca.crt":"two"}`
	s.patch(bundle, `{"data": %s}`, two)
	shop.awaitField(trustedCA, ".data", two)
	blog.awaitField(trustedCA, ".data", two)

	t.Log("a new or newly labelled namespace gets one")
	s.newTeam().awaitField(trustedCA, ".data", two)
	if outsider.exists(trustedCA) {
		t.Error("a namespace that doesn't match has a copy")
	}
	outsider.setLabel(s.namespace, `"yes"`)
	outsider.awaitField(trustedCA, ".data", two)

	t.Log("an edited or deleted copy is put back")
	for _, edit := range []string{`{"data": {"ca.crt": "forged"}}`, `{"data": {"extra": "x"}}`, `{"data": {"ca.crt": "frozen"}, "immutable": true}`} {
		shop.patch(trustedCA, "%s", edit)
		shop.awaitField(trustedCA, ".data", two)
	}
	blog.delete(trustedCA)
	blog.awaitField(trustedCA, ".data", two)

	t.Log("a copy goes when its namespace stops matching")
	outsider.setLabel(s.namespace, "null")
	outsider.awaitGone(trustedCA)
	s.wantRest(in, s.trust())

	t.Log("the name and the keys have defaults")
	s.patch(bundle, `{"metadata": {"annotations": {"mintage.dev/distribute-name": null, "mintage.dev/distribute-keys": null}}, "binaryData": {"der": "/w=="}}`)
	shop.awaitField(bundle, ".data", `{"ca.crt":"two","notes":"private"}`)
	shop.wantField(bundle, ".binaryData.der", "/w==")
	shop.awaitGone(trustedCA)

	t.Log("a copy goes when the source goes")
	blog.awaitField(bundle, ".data.notes", "private")
	s.delete(bundle)
	shop.awaitGone(bundle)
	blog.awaitGone(bundle)
}

func TestDistributionCatchesUpInOnePass(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := s.install()
	s.setLabel(s.namespace, `"yes"`) // The source stands where a copy would.
	edited, frozen, cloned := s.newTeam(), s.newTeam(), s.newNamespace(nil)
	s.create(configMap("bundle", s.selector(), "ca: one"))
	s.once(in, s.trust())
	s.wantNoEvents(bundle)

	edited.patch(bundle, `{"data": {"ca": "forged"}}`)
	s.once(in, s.trust())
	edited.wantField(bundle, ".data.ca", "one")

	frozen.patch(bundle, `{"immutable": true}`)
	s.patch(bundle, `{"data": {"ca": "two"}}`)
	s.once(in, s.trust())
	frozen.wantField(bundle, ".data.ca", "two")

	clone := edited.get(bundle)
	clone.SetNamespace(cloned.namespace)
	clone.SetResourceVersion("")
	s.check(s.admin.Create(t.Context(), clone))

	s.patch(bundle, `{"metadata": {"annotations": {"mintage.dev/distribute-selector": null}}}`)
	s.wantRest(in) // A controller that doesn't trust the namespace leaves its copies alone.
	s.once(in, s.trust())
	if edited.exists(bundle) || !cloned.exists(bundle) || !s.exists(bundle) {
		t.Errorf("the copy exists: %v, somebody's clone: %v, the source: %v", edited.exists(bundle), cloned.exists(bundle), s.exists(bundle))
	}
}

func TestAForeignObjectIsNeverTouched(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := s.install()
	shop, blog := s.newTeam(), s.newTeam()
	shop.create(configMap("bundle", "", "ca: theirs"))
	version := shop.field(bundle, ".metadata.resourceVersion")
	s.create(configMap("bundle", s.selector(), "ca: ours"))
	s.start(in, s.trust())
	s.awaitWarning(bundle, "NameTaken", "ConfigMap bundle in "+shop.namespace)
	blog.awaitField(bundle, ".data.ca", "ours")

	// Another source's copy is foreign too, until that source goes.
	s.create(configMap("rival", s.selector()+", mintage.dev/distribute-name: bundle", "ca: rival"))
	s.awaitWarning("ConfigMap/rival", "NameTaken", blog.namespace)
	s.awaitWarning("ConfigMap/rival", "NameTaken", shop.namespace)
	s.wantRest(in, s.trust())
	blog.wantField(bundle, ".data.ca", "ours")
	s.delete(bundle)
	blog.awaitField(bundle, ".data.ca", "rival")
	shop.wantField(bundle, ".metadata.resourceVersion", version)

	shop.delete(bundle)
	shop.awaitField(bundle, ".data.ca", "rival")
}

func TestWhatIsNotDistributed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := s.install("secrets")
	team, leaving := s.newTeam(), s.newTeam()
	leaving.create("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: anchor, finalizers: [example.com/hold]}")
	leaving.delete("Namespace/" + leaving.namespace)
	s.create(configMap("bundle", s.selector(), "ca: one"), secret("token", "a: b"))
	s.patch("Secret/token", `{"metadata": {"annotations": {"mintage.dev/distribute-selector": %q}}}`, s.namespace)

	s.once(in)
	s.awaitWarning(bundle, "UntrustedSource", "--source-namespace")
	s.awaitWarning("Secret/token", "CannotDistribute", "a Secret is never distributed")
	if team.exists(bundle) {
		t.Error("a source in an untrusted namespace was distributed")
	}

	p := s.once(in, s.trust())
	if want := "[POST /api/v1/namespaces/" + team.namespace + "/configmaps]"; fmt.Sprint(p.writes()) != want {
		t.Errorf("with a Secret and a terminating namespace about, the pass wrote %v, want %s", p.writes(), want)
	}
}

func TestABadSourceLeavesItsCopies(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := s.install()
	team := s.newTeam()
	cases := []struct{ name, annotation, value, words string }{
		{"bad-selector", "distribute-selector", "team in (", "is not a label selector"},
		{"bad-name", "distribute-name", "Not_A_Name", "the name is not valid"},
		{"bad-key", "distribute-keys", "ca,absent", `lists "absent"`},
	}
	for _, c := range cases {
		s.create(configMap(c.name, s.selector(), "ca: one"))
	}
	s.once(in, s.trust())
	for _, c := range cases {
		s.patch("ConfigMap/"+c.name, `{"metadata": {"annotations": {"mintage.dev/%s": %q}}, "data": {"ca": "two"}}`, c.annotation, c.value)
	}
	s.once(in, s.trust())
	for _, c := range cases {
		s.awaitWarning("ConfigMap/"+c.name, "CannotDistribute", c.words)
		team.wantField("ConfigMap/"+c.name, ".data.ca", "one")
	}
}

func TestLiveDistributionBesideRenderedCopies(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	listed, selected := s.newTeam(), s.newTeam()
	s.WithStdin(s.render(fmt.Sprintf(`
configMapGenerator:
  - name: bundle
    namespace: %[1]s
    literals: [ca.crt=one, notes=private]
    distribute: {name: trusted-ca, keys: [ca.crt], selector: %[1]s, namespaces: [%[2]s], live: true}
`, s.namespace, listed.namespace))).Run("kubectl", "apply", "-f", "-")
	version := listed.field(trustedCA, ".metadata.resourceVersion")

	s.once(s.install(), s.trust())
	selected.wantField(trustedCA, ".data", `{"ca.crt":"one"}`)
	listed.wantField(trustedCA, ".data", `{"ca.crt":"one"}`)
	listed.wantField(trustedCA, ".metadata.resourceVersion", version)
	s.wantNoEvents(bundle)
}

func TestARenderedCopyAppliedOverALiveOneIsLeftAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in, team := s.install(), s.newTeam()
	apply := func(listed string) {
		s.WithStdin(s.render(fmt.Sprintf(`
configMapGenerator:
  - name: bundle
    namespace: %[1]s
    literals: [ca.crt=one]
    distribute: {name: trusted-ca, selector: %[1]s, live: true%[2]s}
`, s.namespace, listed))).Run("kubectl", "apply", "-f", "-")
	}
	apply("")
	s.once(in, s.trust())
	team.wantField(trustedCA, ".data", `{"ca.crt":"one"}`)

	apply(", namespaces: [" + team.namespace + "]")
	s.kubectl("label", "namespace", team.namespace, s.namespace+"-")
	s.once(in, s.trust())
	team.wantField(trustedCA, ".data", `{"ca.crt":"one"}`)
}
