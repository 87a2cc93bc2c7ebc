package refs

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// A leaf is one field of one kind, with all shapes expanded.
type leaf struct {
	path path
	rule *rule
}

func leavesOf(rules []*rule) (leaves []leaf) {
	expandShapes(rules, nil, &rule{}, func(p path, r *rule) {
		if r.target.otherwise != podSpecShape {
			leaves = append(leaves, leaf{p, r})
		}
	})
	return leaves
}

// withoutWildcards returns one of the paths that a row's path stands for.
func withoutWildcards(p path) path {
	p = slices.Clone(p)
	for i, s := range p {
		if s == anyDepth || s == anyKey {
			p[i] = keyStep("some")
		}
	}
	return p
}

func sortedKinds() []groupKind {
	return slices.SortedFunc(maps.Keys(builtinLines()), func(a, b groupKind) int {
		return strings.Compare(a.group+" "+a.kind, b.group+" "+b.kind)
	})
}

// sampleAt returns a resource with one value, and with whatever any row needs
// beside it to be a reference.
func sampleAt(id groupKind, p path, value string) *yaml.Node {
	var below any = value
	for _, s := range slices.Backward(p) {
		if s.index == eachItem {
			below = []any{below}
			continue
		}
		below = map[string]any{
			"kind": "Secret", "type": "Secret", "scope": "Namespace", "apiGroups": []any{""}, "resources": []any{"secrets"},
			s.key: below,
		}
	}
	object := below.(map[string]any)
	object["apiVersion"], object["kind"] = strings.TrimPrefix(id.group+"/v1", "/"), id.kind
	return FromObject(object)
}

// valueFor returns a value with the name "old" that a rule can read.
func valueFor(r *rule) string {
	for _, value := range []string{"old", "/namespaces/a/Secret/old", "urn:k8s:secret:old:k", "${secrets:old:k}", "imagePullSecrets: [{name: old}]"} {
		if r.format == nil || slices.ContainsFunc(r.format(value), func(m mention) bool { return m.name == "old" }) {
			return value
		}
	}
	return ""
}

func TestEveryRowIsFoundAndRewritten(t *testing.T) {
	fields := 0
	for _, id := range sortedKinds() {
		if id.group == shapeGroup {
			continue
		}
		for _, l := range leavesOf(builtinRules(id)) {
			fields++
			switch l.path = withoutWildcards(l.path); l.rule.target.otherwise {
			case freeFormTarget:
				found := builtinOnly.Find(sampleAt(id, l.path.below(keyStep("existingSecret")), "old"))
				if !strings.Contains(summary(found.Suspects), "Secret old") {
					t.Errorf("%v %v: no suspect below it", id, l.path)
				}
			case lookalikeTarget:
				found := builtinOnly.Find(sampleAt(id, l.path, "old"))
				if !slices.Contains(found.Lookalikes, strings.ReplaceAll(l.path.String(), "[]", "[0]")) || strings.Contains(summary(found.Suspects), "old") {
					t.Errorf("%v %v: not taken for a look-alike", id, l.path)
				}
			default:
				checkLeaf(t, id, l)
			}
		}
	}
	if fields < 1000 {
		t.Errorf("only %d fields were tried", fields)
	}
}

func checkLeaf(t *testing.T, id groupKind, l leaf) {
	t.Helper()
	value := valueFor(l.rule)
	doc := sampleAt(id, l.path, value)
	found := builtinOnly.Find(doc)
	refs := slices.DeleteFunc(slices.Clone(found.Refs), func(r Ref) bool { return r.Name != "old" })
	if len(refs) != 1 || refs[0].RowPath() != l.path.String() || !isTarget(refs[0].Kind) {
		t.Errorf("%v %v: found %q", id, l.path, summary(refs))
		return
	}
	ref := refs[0]
	ref.Set(doc, "new")
	found.WriteLists(doc)
	want := strings.Replace(value, "old", "new", 1)
	if ref.Output || ref.ReadOnly {
		want = value
	}
	if bodyOf(t, doc) != bodyOf(t, sampleAt(id, l.path, want)) {
		t.Errorf("%v %v: rewritten to\n%s", id, l.path, bodyOf(t, doc))
	}
	if at, ok := At(doc, ref.Path()); !ok || at.Value() != want {
		t.Errorf("%v: At(%s) = %q, %v", id, ref.Path(), at.Value(), ok)
	}
}

func TestNoRowHidesAnotherOrIsUnused(t *testing.T) {
	used := map[string]bool{shapedPodSpec.kind: true}
	for id := range builtinLines() {
		if strings.ContainsAny(id.group+id.kind, " |") || id.kind == "" {
			t.Errorf("%q: a row lacks its tabs", id)
		}
		rules := builtinRules(id)
		for _, r := range rules {
			used[r.target.otherwise] = true
			if !slices.Contains([]string{"", "any", "every"}, r.namespace.otherwise) {
				t.Errorf("%v %v: unknown namespace %q", id, r.path, r.namespace.otherwise)
			}
		}
		seen := map[string]bool{}
		for _, l := range leavesOf(rules) {
			if seen[l.path.String()] {
				t.Errorf("%v has two rows for %v", id, l.path)
			}
			seen[l.path.String()] = true
			if strings.Count(l.path.String(), "**") > 1 {
				t.Errorf("%v %v has ** twice", id, l.path)
			}
		}
	}
	for id := range builtinLines() {
		if id.group == shapeGroup && !used[id.kind] {
			t.Errorf("no row uses the shape %s", id.kind)
		}
	}
}

func TestBadRowsAreRefused(t *testing.T) {
	for _, row := range []string{"core Pod spec PodSpec", "core\tPod\tspec..x\tSecret", "core\tPod\tspec\tSecret\t-\t-\t-\ttypo"} {
		if _, err := parseRow(row); err == nil {
			t.Errorf("%q passes", row)
		}
	}
}

func TestUsersRows(t *testing.T) {
	table, err := NewTable([]Row{
		{"example.com", "Widget", "spec.sources[].config", "ConfigMap"},
		{"example.com", "Widget", "spec.secretRef.name", "Secret"},
		{"example.com", "Widget", "spec.from[].name", "Secret"},
		{"example.com", "Widget", "spec.secretName", "Secret"},
		{"core", "Service", `metadata.annotations["example.com/tls"]`, "Secret"},
		{"", "ConfigMap", "data.login", "Secret"},
		{"networking.istio.io", "Gateway", "spec.servers[].tls.caCertCredentialName", "ConfigMap"},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ kind, body, refs, suspects string }{
		{"example.com/Widget", `spec: {sources: [{config: a}, {config: ns/b}], secretRef: {name: c, namespace: ns}, otherSecret: d}`, "ConfigMap a; ConfigMap ns/b; Secret ns/c", "Secret d"},
		{"example.com/Widget", `spec: {from: [{name: a}, {name: b, kind: ConfigMap}], secretName: c, secretNamespace: ns}`, "Secret a; ConfigMap b; Secret ns/c", ""},
		{"example.org/Widget", `spec: {sources: [{config: a}]}`, "", ""},
		{"Service", `metadata: {annotations: {example.com/tls: a}}`, "Secret a", ""},
		{"ConfigMap", `data: {login: a, secret: b}`, "Secret a", ""},
		{"ConfigMap", "metadata: {labels: {mintage.dev/generated: 'true'}}\ndata: {login: a}", "", ""},
		{"networking.istio.io/Gateway", `spec: {servers: [{tls: {caCertCredentialName: a}}]}`, "ConfigMap a", ""},
	} {
		found := table.Find(resource(t, c.kind, c.body))
		if summary(found.Refs) != c.refs || summary(found.Suspects) != c.suspects {
			t.Errorf("%s %s: found %q and the suspects %q", c.kind, c.body, summary(found.Refs), summary(found.Suspects))
		}
	}
	if !table.Knows("example.com", "Widget") || !table.Knows("", "Pod") || table.Knows("example.com", "Pod") {
		t.Error("Knows is wrong")
	}
}

func TestBadUsersRowsAreRefused(t *testing.T) {
	for want, rows := range map[string][]Row{
		"has an index":              {{"g", "K", "spec.a[0]", "Secret"}},
		"write ConfigMap or Secret": {{"g", "K", "spec.a", "PodSpec"}},
		"another row":               {{"g", "K", "spec.a", "Secret"}, {"g", "K", "spec.a", "ConfigMap"}},
	} {
		if _, err := NewTable(rows); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v, want %q", rows, err, want)
		}
	}
}

func TestFromObject(t *testing.T) {
	doc := FromObject(map[string]any{"b": []any{int64(1), 1.5, nil, true}, "a": map[string]any{"8080": "yes"}})
	text, err := yaml.Marshal(doc)
	if want := "a:\n  \"8080\": \"yes\"\nb:\n- 1\n- 1.5\n- null\n- true\n"; err != nil || string(text) != want {
		t.Errorf("got %v\n%s", err, text)
	}
	if got := node.Text(doc, "a", "8080"); got != "yes" {
		t.Errorf("got %q", got)
	}
}
