package link_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/link"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/stagetest"
)

func TestStage(t *testing.T) {
	const (
		config = stagetest.Config + "configMapGenerator: [{name: cfg, namespace: shop, literals: [A=1]}]"
		pod    = "apiVersion: v1, kind: PodTemplate, metadata: {name: p, namespace: shop}, "
	)
	for _, c := range []struct{ name, user, wantText, wantProblem string }{
		{"a reference", pod + "template: {spec: {volumes: [{configMap: {name: cfg}}]}}", "{name: NAME}", ""},
		{"an earlier generation", pod + "template: {spec: {volumes: [{configMap: {name: cfg-2222222222}}]}}", "{name: NAME}", ""},
		{"provenance", pod + "template: {spec: {volumes: [{configMap: {name: cfg}}]}}", "/NAME", ""},
		{"another kind", pod + "template: {spec: {volumes: [{secret: {secretName: cfg}}]}}", "{secretName: cfg}", ""},
		{"a placeholder", pod + "template: {spec: {containers: [{args: ['-c=$(mintage:configmap/cfg)']}]}}", "-c=NAME", ""},
		{"a placeholder for nothing", pod + "template: {spec: {containers: [{args: ['$(mintage:secret/cfg)']}]}}", "$(mintage:secret/cfg)", "there is none in namespace shop"},
		{"a missing key", pod + "template: {spec: {volumes: [{configMap: {name: cfg, items: [{key: B}]}}]}}", "name: NAME", "has no key B"},
		{"another namespace", "apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {volumes: [{configMap: {name: cfg}}]}", "{name: cfg}", "is generated in namespace shop"},
		{"an unknown kind", "apiVersion: example.com/v1, kind: App, metadata: {name: a, namespace: shop}, spec: {configMapName: cfg}", "configMapName: cfg}", "looks like a reference"},
		{"a Job's name", `apiVersion: batch/v1, kind: Job, metadata: {name: j, annotations: {mintage.dev/hash-name: "true"}}, spec: {template: {}}`, "name: j-", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			var log report.Log
			in := stagetest.Load(t, host.PrintStream, "{"+c.user+"}\n"+config)
			index := link.NewIndex(in.Resources, in.Settings.References, &log)
			named, resources := lineage.Namer{Host: in.Host, Log: &log}.Name(stagetest.Objects(in, &log), in.Existing, in.Resources)

			graph := link.Rewrite(index, resources, named, in.Host, link.Deployment{}, &log)
			link.NameJobs(resources, &log)
			link.Stamp(graph, in.Settings.Provenance, &log)

			got, want := yaml.NewRNode(resources[0].Doc).MustString(), strings.ReplaceAll(c.wantText, "NAME", named[0].Name)
			if !strings.Contains(got, want) {
				t.Errorf("%q is not in %s", want, got)
			}
			stagetest.Expect(t, &log, c.wantProblem)
		})
	}
}
