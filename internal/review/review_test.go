package review_test

import (
	"fmt"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/display"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/review"
)

// The suffixes of three generations.
const one, two, three = "2222222222", "4444444444", "5555555555"

func read(t *testing.T, source review.Source, docs ...string) *review.Manifests {
	t.Helper()
	var log report.Log
	source.Items = manifest.LoadStream("test", strings.NewReader(strings.Join(docs, "\n---\n")), &log).Items
	if err := log.Err(); err != nil {
		t.Fatal(err)
	}
	source.Table, _ = refs.NewTable(nil)
	source.Namespace = "shop"
	return review.Read(source)
}

func resource(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", apiVersion, kind, metadata, rest)
}

func secret(metadata, rest string) string    { return resource("v1", "Secret", metadata, rest) }
func configMap(metadata, rest string) string { return resource("v1", "ConfigMap", metadata, rest) }

func workload(kind, metadata, container string) string {
	return resource("apps/v1", kind, metadata, "spec: {template: {spec: {containers: [{name: c, "+container+"}]}}}")
}

func uses(secret string) string { return "envFrom: [{secretRef: {name: " + secret + "}}]" }

func printed(t *testing.T, s *review.Summary, format display.Format) string {
	t.Helper()
	var out strings.Builder
	if err := s.Write(&out, format, display.Terminal{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// brief is the text without its headings and indentation.
func brief(t *testing.T, s *review.Summary) string {
	var lines []string
	for line := range strings.Lines(printed(t, s, display.Text)) {
		if strings.HasPrefix(line, " ") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return strings.Join(lines, "; ")
}

func TestComparison(t *testing.T) {
	const live, owned = ", uid: u, namespace: shop", ", annotations: {mintage.dev/generator: Mintage/shop}"
	sealed := func(name, a, b string) string { return secret(name, "data: {a: "+a+", b: "+b+"}, sops: {mac: m}") }
	for _, c := range []struct {
		name          string
		cluster       bool
		before, after []string
		known         map[string]build.SealedValue
		want          string
	}{
		{
			name:   "generations are paired",
			before: []string{secret("db-"+one, "stringData: {a: x, b: y, c: z}"), workload("Deployment", "web", uses("db-"+one))},
			after:  []string{secret("db-"+two, "data: {a: eA==, b: eA==, d: eA==}"), workload("Deployment", "web", uses("db-"+two))},
			want:   "~ Secret shop/db: changed (b, c, d); Deployment shop/web",
		},
		{
			name:   "created and removed, and a new workload doesn't restart",
			before: []string{secret("old", "stringData: {a: x}")},
			after:  []string{secret("db-"+one, "stringData: {a: x}"), workload("Deployment", "web", uses("db-"+one))},
			want:   "+ Secret shop/db: created (a); - Secret shop/old: removed (a)",
		},
		{
			name:   "a plain name restarts nothing",
			before: []string{secret("db", "stringData: {a: x}"), workload("Deployment", "web", uses("db"))},
			after:  []string{secret("db", "stringData: {a: y}"), workload("Deployment", "web", uses("db"))},
			want:   "~ Secret shop/db: changed (a); used, with no restart, by: Deployment shop/web",
		},
		{
			name:   "only the name, and only the type",
			before: []string{secret("a", "data: {}"), secret("b", "type: x")},
			after:  []string{secret("a-"+one, "type: Opaque"), secret("b, labels: {k: v}", "type: y")},
			want:   "~ Secret shop/a: changed; changed beside the data: name; ~ Secret shop/b: changed; changed beside the data: type, labels",
		},
		{
			name:   "a field that leaves a pod template",
			before: []string{workload("Deployment", "web", "args: [a]"), workload("ReplicaSet", "set", "args: [a]")},
			after:  []string{workload("Deployment", "web", "args: []"), workload("ReplicaSet", "set", "args: []")},
			want:   "Deployment shop/web",
		},
		{
			name:   "a diff holds no Secret's suffix",
			before: []string{secret("db-"+one, "data: {}"), configMap("app", "data: {k: a db-"+one+"}, binaryData: {bin: AAE=}")},
			after:  []string{secret("db-"+one, "data: {}"), configMap("app", "data: {k: b db-"+one+"}, binaryData: {bin: AAI=}")},
			want:   "~ ConfigMap shop/app: changed (bin, k); --- a/bin; +++ b/bin; Binary data differs.; --- a/k; +++ b/k; @@ -1 +1 @@; -a db; +b db",
		},
		{
			name:   "sealed values are told apart by their versions",
			before: []string{sealed("db-"+one, "c1", "c2")},
			after:  []string{sealed("db-"+two, "c3", "c4")},
			known:  map[string]build.SealedValue{"c1": {Version: "r"}, "c2": {Version: "s"}, "c3": {Version: "r"}, "c4": {Version: "t"}},
			want:   "~ Secret shop/db: changed (b)",
		},
		{
			name:   "a recipient who comes with a new value",
			before: []string{secret("db", "data: {a: c1}, sops: {age: [{recipient: x}]}")},
			after:  []string{secret("db", "data: {a: c2}, sops: {age: [{recipient: x}, {recipient: y}]}")},
			known:  map[string]build.SealedValue{"c1": {Version: "r"}, "c2": {Version: "s"}},
			want:   "~ Secret shop/db: changed (a); changed beside the data: seal",
		},
		{
			name:   "sealed values of which nothing is known",
			before: []string{sealed("db-"+one, "c1", "c2")},
			after:  []string{sealed("db-"+two, "c1", "c4")},
			want:   "~ Secret shop/db: changed; sealed, and perhaps changed: b",
		},
		{
			name: "a cluster has opened what is sealed", cluster: true,
			before: []string{secret("db-"+one, "stringData: {a: x, b: y}"), secret("same-"+one, "stringData: {a: x, b: y}")},
			after:  []string{sealed("db-"+two, "c1", "c2"), sealed("same-"+one, "c3", "c4")},
			known:  map[string]build.SealedValue{"c1": {Plaintext: []byte("x")}, "c2": {Plaintext: []byte("z")}},
			want:   "~ Secret shop/db: changed (b)",
		},
		{
			name: "a revert starts from the generation in use", cluster: true,
			before: []string{
				secret("db-"+one, "stringData: {a: x, b: x}"), secret("db-"+two, "stringData: {a: y, b: x}"),
				secret("db-"+three+", creationTimestamp: '2030-01-01T00:00:00Z'", "stringData: {a: z, b: z}"),
				workload("Deployment", "web"+live, uses("db-"+two)),
				workload("ReplicaSet", "web-1, ownerReferences: [{kind: Deployment}]", uses("db-"+three)),
			},
			after: []string{secret("db-"+one, "stringData: {a: x, b: x}"), workload("Deployment", "web", uses("db-"+one))},
			want:  "~ Secret shop/db: changed (a); Deployment shop/web",
		},
		{
			name: "without workloads the newest generation counts, and its users restart", cluster: true,
			before: []string{
				secret("db-"+one+", creationTimestamp: '2030-01-01T00:00:00Z'", "stringData: {a: y, b: x}"),
				secret("db-"+two+", creationTimestamp: '2020-01-01T00:00:00Z'", "stringData: {a: z, b: z}"),
			},
			after: []string{secret("db-"+three, "stringData: {a: x, b: x}"), workload("Deployment", "web", "args: [--secret=db-"+three+"]")},
			want:  "~ Secret shop/db: changed (a); Deployment shop/web",
		},
		{
			name: "the API server's defaults and spellings are no change", cluster: true,
			before: []string{
				secret("db-"+one, "stringData: {a: old}"), secret("db-"+two, "stringData: {a: x}"), configMap("kube-root-ca.crt", "data: {}"),
				secret("other, namespace: staging"+owned, "data: {}"),
				workload("Deployment", "web"+live, uses("db-"+two)+", imagePullPolicy: Always, resources: {limits: {cpu: 500m, memory: 1Gi}}"),
			},
			after: []string{
				secret("db-"+two+owned, "stringData: {a: x}"),
				workload("Deployment", "web", uses("db-"+two)+", tty: false, resources: {limits: {cpu: 0.5, memory: 1024Mi}}"),
			},
		},
		{
			name: "in a cluster only our own objects are removed", cluster: true,
			before: []string{
				secret("dropped-"+one+owned, "data: {}"), secret("left-"+one, "data: {}"), secret("foreign-"+one, "data: {}"),
				secret("db"+owned, "data: {}"), workload("Deployment", "web"+live, uses("left-"+one)),
			},
			after: []string{secret("db"+owned, "data: {}"), workload("Deployment", "web", "tty: false")},
			want:  "- Secret shop/dropped: removed; - Secret shop/left: removed; Deployment shop/web",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, after := read(t, review.Source{Cluster: c.cluster}, c.before...), read(t, review.Source{Sealed: c.known}, c.after...)
			if got := brief(t, review.Summarize(nil, before, after)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestUsersTextStaysText(t *testing.T) {
	s := review.Summarize(nil, read(t, review.Source{}), read(t, review.Source{}, configMap(`"@all|`+"`"+`"`, `data: {k: "\e[2J\n`+"```"+`\n# x"}`)))
	const want = "**Plan: 0 values, 1 object, 0 restarts.**\n\n### Objects\n\n`` ConfigMap shop/@all|` ``: created (`k`)\n\n" +
		"````diff\n--- /dev/null\n+++ b/k\n@@ -0,0 +1,3 @@\n+\\x1b[2J\n+```\n+# x\n````\n"
	if got := printed(t, s, display.Markdown); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := printed(t, s, display.Text); strings.Contains(got, "\x1b") {
		t.Errorf("an escape sequence reaches the terminal: %q", got)
	}
}
