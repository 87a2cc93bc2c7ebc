package refs

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// rename does what a run does: it points each mention of a plain name, or of
// an earlier generation, at the final names. The keys are "Kind plain-name".
func rename(doc *yaml.Node, finalNames map[string]string) {
	found := builtinOnly.Find(doc)
	for _, ref := range found.Refs {
		for name := range strings.FieldsSeq(finalNames[ref.Kind+" "+naming.Plain(ref.Name)]) {
			ref.Set(doc, name)
		}
	}
	found.WriteLists(doc)
}

func TestSetChangesOnlyTheName(t *testing.T) {
	for name, c := range map[string]struct{ kind, before, after string }{
		"quotes and comments": {"ServiceAccount", `
secrets:
# first
- name: 'a' # why
- name: "b"
- name: c`, `
secrets:
# first
- name: 'a-1' # why
- name: "b-22"
- name: "007"`},
		"lists and prefixes": {"networking.k8s.io/Ingress", `
metadata:
  annotations:
    nginx.ingress.kubernetes.io/auth-secret: a/a
    secret.reloader.stakater.com/reload: a, ab ,b
    config.kubernetes.io/depends-on: /namespaces/a/Secret/a,/namespaces/a/ConfigMap/a, /namespaces/b/Secret/b`, `
metadata:
  annotations:
    nginx.ingress.kubernetes.io/auth-secret: a/a-1
    secret.reloader.stakater.com/reload: a-1, ab ,b-22
    config.kubernetes.io/depends-on: /namespaces/a/Secret/a-1,/namespaces/a/ConfigMap/a, /namespaces/b/Secret/b-22`},
		"YAML in strings": {"argoproj.io/Workflow", `
spec:
  podSpecPatch: '{"hostname":"é","imagePullSecrets":[{"name":"a"},{"name":"b"}]}'
  templates:
  - resource:
      manifest: |
        apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          imagePullSecrets:
          - name: a # a`, `
spec:
  podSpecPatch: '{"hostname":"é","imagePullSecrets":[{"name":"a-1"},{"name":"b-22"}]}'
  templates:
  - resource:
      manifest: |-
        apiVersion: v1
        kind: Pod
        metadata: {name: a}
        spec:
          imagePullSecrets:
          - name: a-1 # a`},
		"an anchor that only references share": {"Pod", `
spec:
  initContainers:
  - &base
    envFrom: &env
    - secretRef: {name: &name a}
  containers:
  - envFrom: *env
  - <<: *base
  imagePullSecrets:
  - name: *name`, `
spec:
  initContainers:
  - &base
    envFrom: &env
    - secretRef: {name: &name a-1}
  containers:
  - envFrom: *env
  - <<: *base
  imagePullSecrets:
  - name: *name`},
		"an alias of another field": {"Pod", `
spec:
  volumes:
  - name: &name a # volume
    secret:
      secretName: *name # secret`, `
spec:
  volumes:
  - name: &name a # volume
    secret:
      secretName: a-1 # secret`},
		"an anchor that other fields use": {"Pod", `
spec:
  imagePullSecrets:
  - name: &name a
  hostname: *name
  subdomain: *name`, `
spec:
  imagePullSecrets:
  - name: a-1
  hostname: &name a
  subdomain: *name`},
		"a mapping merged as a Secret and a ConfigMap": {"Pod", `
spec:
  containers:
  - envFrom:
    - configMapRef: &ref {name: a, optional: true}
    - secretRef: {<<: *ref}`, `
spec:
  containers:
  - envFrom:
    - configMapRef: &ref {name: a, optional: true}
    - secretRef: {<<: *ref, name: a-1}`},
	} {
		t.Run(name, func(t *testing.T) {
			doc := resource(t, c.kind, c.before)
			rename(doc, map[string]string{"Secret a": "a-1", "Secret b": "b-22", "Secret c": "007"})
			wantBody(t, doc, c.after)
		})
	}
}

func TestResourceNamesFollowEveryObject(t *testing.T) {
	const c1, c2, s1 = "a-cccccccccc", "a-dddddddddd", "a-ffffffffff"
	type run struct{ configMap, secret, want string }
	for _, c := range []struct {
		kind, resources string
		runs            []run
	}{
		{"Role", "configmaps", []run{{c1, s1, c1 + ", b"}, {c2, s1, c2 + ", b"}, {"a", "", "a, b"}}},
		{"Role", "configmaps, pods", []run{{c1, s1, "a, " + c1 + ", b"}, {c2, s1, "a, " + c2 + ", b"}, {"a", "", "a, b"}}},
		{"Role", "configmaps, secrets", []run{{c1, s1, "a, " + c1 + ", " + s1 + ", b"}, {c2, s1, "a, " + c2 + ", " + s1 + ", b"}}},
		{"ClusterRole", "configmaps", []run{{c1 + " " + c2, "", c1 + ", " + c2 + ", b"}, {c2, "", c2 + ", b"}}},
	} {
		const rules = "rules: [{apiGroups: [\"\"], resources: [%s], resourceNames: [%s]}]"
		doc := resource(t, "rbac.authorization.k8s.io/"+c.kind, fmt.Sprintf(rules, c.resources, "a, b"))
		for _, r := range c.runs {
			for range 2 {
				rename(doc, map[string]string{"ConfigMap a": r.configMap, "Secret a": r.secret})
				wantBody(t, doc, fmt.Sprintf(rules, c.resources, r.want))
			}
		}
	}
}

func TestResourceNamesSharedWithAnotherRule(t *testing.T) {
	doc := resource(t, "rbac.authorization.k8s.io/ClusterRole", `
rules:
- {apiGroups: [""], resources: [secrets], resourceNames: &names ['a']}
- {apiGroups: [""], resources: [pods], resourceNames: *names}`)
	rename(doc, map[string]string{"Secret a": "a-1 a-2"})
	wantBody(t, doc, `
rules:
- {apiGroups: [""], resources: [secrets], resourceNames: ['a-1', 'a-2']}
- {apiGroups: [""], resources: [pods], resourceNames: &names ['a']}`)
}

func TestAnnotateATemplate(t *testing.T) {
	const before = `
spec:
  workers:
  - metadata: &shared {annotations: {keep: me}}
    spec: {containers: []}
  - spec: {containers: []}
  other: *shared`
	doc := resource(t, "example.com/Widget", before)
	original := decoded(t, doc)
	templates := builtinOnly.Find(doc).Templates
	for _, template := range templates {
		template.Annotate(doc, "hash", "123")
	}
	if len(templates) != 2 || len(templates[0].Annotations(doc)) != 2 || templates[1].Annotations(doc)["hash"] != "123" ||
		node.Get(doc, "spec", "other", "annotations", "hash") != nil {
		t.Fatalf("got\n%s", bodyOf(t, doc))
	}
	for _, template := range templates {
		template.RemoveAnnotation(doc, "hash")
	}
	if !reflect.DeepEqual(decoded(t, doc), original) {
		t.Errorf("got\n%s", bodyOf(t, doc))
	}
}

// decoded returns what a reader of the printed resource would see.
func decoded(t rapid.TB, doc *yaml.Node) (value any) {
	t.Helper()
	text, err := yaml.Marshal(doc)
	if err == nil {
		err = yaml.Unmarshal(text, &value)
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return value
}

// An anchoredWriter writes random pod specs in which any part may be an anchor,
// an alias or a merge.
type anchoredWriter struct {
	t       *rapid.T
	anchors map[string][]string
	count   int
}

func (w *anchoredWriter) part(class string, write func() string) string {
	earlier := w.anchors[class]
	switch how := rapid.IntRange(0, 3).Draw(w.t, "how"); {
	case how == 0 && len(earlier) > 0:
		return "*" + rapid.SampledFrom(earlier).Draw(w.t, "anchor") + " "
	case how == 1 && len(earlier) > 0 && (class == "ref" || class == "container"):
		return "{<<: *" + rapid.SampledFrom(earlier).Draw(w.t, "anchor") + " }"
	}
	text := write()
	w.count++
	anchor := fmt.Sprint(class, w.count)
	w.anchors[class] = append(w.anchors[class], anchor)
	return "&" + anchor + " " + text
}

func (w *anchoredWriter) name() string {
	return w.part("name", func() string { return rapid.SampledFrom([]string{"a", "b"}).Draw(w.t, "name") })
}

func (w *anchoredWriter) ref() string {
	return w.part("ref", func() string { return "{name: " + w.name() + "}" })
}

func (w *anchoredWriter) container() string {
	return w.part("container", func() string {
		return "{name: " + w.name() + ", envFrom: " + w.part("list", func() string {
			field := rapid.SampledFrom([]string{"secretRef", "configMapRef", "other"})
			return "[{" + field.Draw(w.t, "field") + ": " + w.ref() + "}, {" + field.Draw(w.t, "field") + ": " + w.ref() + "}]"
		}) + "}"
	})
}

func TestAnchorsNeverChangeTheResult(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		w := &anchoredWriter{t: rt, anchors: map[string][]string{}}
		var fields []string
		for _, field := range rapid.Permutation([]string{"containers", "initContainers", "unknown"}).Draw(rt, "fields") {
			fields = append(fields, field+": ["+w.container()+", "+w.container()+"]")
		}
		doc := resource(t, "Pod", "spec: {"+strings.Join(fields, ", ")+"}")
		expanded := node.Copy(doc)
		names := map[string]string{"Secret a": "secret-a", "ConfigMap a": "config-a", "Secret b": "secret-b"}
		rename(doc, names)
		rename(expanded, names)
		if !reflect.DeepEqual(decoded(rt, doc), decoded(rt, expanded)) {
			rt.Fatalf("got\n%s\nwant\n%s", bodyOf(t, doc), bodyOf(t, expanded))
		}
	})
}
