package cluster

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/cluster/check"
)

func keyFrom(field, name, key string, optional bool) string {
	return fmt.Sprintf("{containers: [{name: app, image: app, env: [{name: A, valueFrom: {%s: {name: %s, key: %s, optional: %t}}}]}]}", field, name, key, optional)
}

func TestCheck(t *testing.T) {
	s := newSite(t)
	gone, present := configMap("app", "1"), configMap("app", "2")
	db := s.put(secret("db", "1"))
	s.roll("Deployment", "web", gone)
	s.roll("Deployment", "web", present)
	s.apply(
		workload("StatefulSet", "sound", keyFrom("secretKeyRef", db, "key", false)),
		workload("Deployment", "optional-key", keyFrom("secretKeyRef", db, "absent", true)),
		workload("Deployment", "optional-object", keyFrom("secretKeyRef", "absent", "key", true)),
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}, rules: [{apiGroups: [''], resources: [secrets], verbs: [get], resourceNames: [absent]}]}",
	)
	if result := s.plugin(0, "check"); result.Stdout != "" {
		t.Errorf("all is well, yet:\n%s", result.Stdout)
	}

	s.kubectl("delete", "configmap", gone.Meta.Name)
	s.wantLine(s.plugin(0, "check").Stdout, "warning", gone.Meta.Name, "deployment/web can't roll back to revision 1")

	s.apply(
		workload("Deployment", "no-key", keyFrom("secretKeyRef", db, "absent", false)),
		workload("DaemonSet", "no-object", keyFrom("configMapKeyRef", db, "key", false)),
		widget("by-shape", "{runner: {template: {spec: "+podSpec(gone)+"}}}"),
	)
	s.must(s.observed("Deployment", "no-key"))
	s.must(s.observed("DaemonSet", "no-object"))
	result := s.plugin(1, "check")
	s.wantLine(result.Stdout, "error", "deployment/no-key", `Secret `+db+` has no key "absent"`, "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key")
	s.wantLine(result.Stdout, "error", "daemonset/no-object", "ConfigMap "+db+" doesn't exist")
	s.wantLine(result.Stdout, "error", "widget/by-shape", gone.Meta.Name)
	// Their current revisions don't say it again.
	s.wantLine(result.Stderr, "found 3 problems")

	var report check.Report
	s.must(json.Unmarshal([]byte(s.plugin(1, "check", "-o", "json").Stdout), &report))
	if len(report.Problems) != 4 || report.Problems[1].Object.Name != "no-key" || report.Problems[1].Key != "absent" {
		t.Errorf("JSON: %+v", report)
	}

	viewer := s.allow("Role", `{apiGroups: [apps, batch], resources: ["*"], verbs: [list]}, {apiGroups: [""], resources: [pods, configmaps], verbs: [get, list]}`)
	result = s.plugin(1, "check", viewer)
	s.wantLine(result.Stderr, "not checked, for lack of access: secret/"+db)
	s.wantLine(result.Stderr, "found 1 problem")
}

func TestCheckManifests(t *testing.T) {
	s := newSite(t)
	live, fresh, frozen := configMap("live", "1"), secret("fresh", "1"), secret("", "1").handWritten("master")
	frozen.Immutable = true
	s.put(live)
	s.put(frozen)
	sameByStringData := fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: master}, immutable: true, stringData: {key: %s 1}}", password)
	web := workload("Deployment", "web", podSpec(live, fresh))

	for _, c := range []struct {
		name      string
		manifests []string
		problem   string
	}{
		{"in the input or the cluster", []string{web, fresh.String(), frozen.String()}, ""},
		{"the same data, spelled otherwise", []string{sameByStringData}, ""},
		{"a mutable object changes", []string{configMap("", "2").handWritten(live.Meta.Name).String()}, ""},
		{"a controller will write it", []string{web, "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: c}, spec: {secretName: " + fresh.Meta.Name + "}}"}, ""},
		{"in neither", []string{web}, "Secret " + fresh.Meta.Name + " doesn't exist"},
		{"in another namespace", []string{web, strings.Replace(fresh.String(), `"metadata":{`, `"metadata":{"namespace":"default",`, 1)}, "doesn't exist"},
		{"the input drops a key", []string{
			workload("Deployment", "web", keyFrom("configMapKeyRef", live.Meta.Name, "key", false)),
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: " + live.Meta.Name + "}, data: {other: x}}",
		}, `has no key "key"`},
		{"an immutable object changes", []string{secret("", "2").handWritten("master").String()}, "immutable in the cluster, and this would change key"},
	} {
		if c.problem == "" {
			s.withInput(c.manifests...).plugin(0, "check", "-f", "-")
		} else {
			s.wantLine(s.withInput(c.manifests...).plugin(1, "check", "-f", "-").Stdout, c.problem)
		}
	}

	s.Write("app/web.yaml", web)
	s.Write("secret.json", fresh.String())
	s.plugin(0, "check", "-f", "app", "-f", "secret.json")
	s.wantLine(s.plugin(1, "check", "-f", "absent.yaml").Stderr, "absent.yaml")
	s.wantLine(s.withInput().plugin(1, "check", "-f", "-").Stderr, "no manifests")
	s.wantLine(s.withInput("kind: Secret\nstringData: {a: \""+password+"\n").plugin(1, "check", "-f", "-").Stderr, "nothing was checked")
	s.wantExactly(live.Meta.Name, "master")
}

func TestCheckRefusesTheEditsThatTheServerDoes(t *testing.T) {
	s := newSite(t)
	const token, frozen = "Secret, type: example.com/token, stringData: {a: b}", "ConfigMap, immutable: true, data: {a: b}"
	cases := []struct{ name, verb, before, after, problem string }{
		{"same-type", "apply", token, token, ""},
		{"new-type", "apply", token, "Secret, type: Opaque, stringData: {a: b}", "its type is example.com/token in the cluster"},
		{"first-type", "apply", "Secret, stringData: {a: b}", token, "can't be changed to example.com/token"},
		{"default-type", "apply", "Secret, type: Opaque, stringData: {a: b}", "Secret, stringData: {a: b}", ""},
		{"type-dropped", "apply", token, "Secret, stringData: {a: b}", "can't be changed to Opaque"},
		{"type-never-applied", "create", token, "Secret, stringData: {a: b}", ""},
		{"thawed", "apply", frozen, "ConfigMap, immutable: false, data: {a: b}", "keep immutable: true"},
		{"immutable-dropped", "apply", frozen, "ConfigMap, data: {a: b}", "keep immutable: true"},
		{"immutable-never-applied", "create", frozen, "ConfigMap, data: {a: b}", ""},
		{"made-binary", "apply", frozen, "ConfigMap, immutable: true, binaryData: {a: Yg==}", "this would change a"},
		{"frozen-with-an-edit", "apply", "ConfigMap, data: {a: c}", frozen, ""},
	}
	manifest := func(name, body string) string {
		return fmt.Sprintf("{apiVersion: v1, metadata: {name: %s}, kind: %s}", name, body)
	}
	before := map[string][]string{}
	var after []string
	for _, c := range cases {
		before[c.verb], after = append(before[c.verb], manifest(c.name, c.before)), append(after, manifest(c.name, c.after))
	}
	for verb, manifests := range before {
		s.withInput(manifests...).kubectl(verb, "--validate=false", "-f", "-")
	}
	table := s.withInput(after...).plugin(1, "check", "-f", "-").Stdout
	accepted := s.withInput(after...).Try("kubectl", "apply", "--validate=false", "--dry-run=server", "-o=name", "-f", "-").Stdout
	for _, c := range cases {
		if want := c.problem == ""; strings.Contains(accepted, "/"+c.name+"\n") != want || strings.Contains(table, "/"+c.name+" ") == want {
			t.Errorf("%s: want passing to be %t; the server accepts:\n%s\ncheck says:\n%s", c.name, want, accepted, table)
		} else if !want {
			s.wantLine(table, "/"+c.name+" ", c.problem)
		}
	}

	// A server-side apply records its fields in another way. A SOPS document shows its type and keys.
	s.apply(manifest("sealed", "Secret, type: example.com/token, immutable: true, stringData: {a: b}"))
	table = s.withInput(manifest("sealed", `Secret, data: {a: "ENC[…]", b: "ENC[…]"}, sops: {}`)).plugin(1, "check", "-f", "-").Stdout
	for _, problem := range []string{"can't be changed to Opaque", "keep immutable: true", "this would change b;"} {
		s.wantLine(table, problem)
	}
}
