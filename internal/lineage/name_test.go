package lineage_test

import (
	"strings"
	"testing"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/stagetest"
)

func hashOf(value string) string {
	return naming.Content{Kind: naming.ConfigMap, Data: map[string]string{"A": value}}.Hash()
}

// earlier returns what a run in place wrote for A=old, with the value that it has now.
func earlier(value string) string {
	return "\n---\n{apiVersion: v1, kind: ConfigMap, data: {A: " + value + "}, metadata: {name: cfg-" + hashOf("old") + `, labels: {mintage.dev/generated: "true"}, ` +
		`annotations: {mintage.dev/generator: Mintage/shop, mintage.dev/hash: "` + hashOf("old") + `", config.kubernetes.io/path: old.yaml}}}`
}

func TestName(t *testing.T) {
	const cfg = "{name: cfg, literals: [A=new]}"
	hashed := "cfg-" + hashOf("new")
	for _, c := range []struct {
		name                    string
		host                    host.Host
		generators, rest        string
		wantOutput, wantProblem string
	}{
		{"printed", host.PrintStream, cfg, "", hashed, ""},
		{"left for the host to hash", host.KustomizeGenerator, cfg, "", "cfg", ""},
		{"a new file", host.EditFiles, cfg, "", hashed + " configmap_cfg.yaml", ""},
		{"the earlier generation's file", host.EditFiles, cfg, earlier("old"), hashed + " old.yaml", ""},
		{"moved to a namespace", host.EditFiles, "{name: cfg, namespace: x, literals: [A=new]}", earlier("old"), hashed + " old.yaml", ""},
		{"no longer made", host.EditFiles, "", earlier("old"), "", "no longer yields this object"},
		{"no longer made, and edited", host.EditFiles, "", earlier("edited"), "", "its data was edited since"},
		{"a hand-written rival", host.PrintStream, cfg, "\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: cfg}}", "cfg", "there are two objects called"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var log report.Log
			in := stagetest.Load(t, c.host, stagetest.Config+"configMapGenerator: ["+c.generators+"]"+c.rest)
			namer := lineage.Namer{Host: in.Host, HostHashes: in.Settings.HostHashes, Log: &log}
			_, resources := namer.Name(stagetest.Objects(in, &log), in.Existing, in.Resources)

			var output []string
			for _, res := range resources {
				if res.IsLive() {
					output = append(output, strings.TrimSpace(res.Name+" "+res.File))
				}
			}
			if got := strings.Join(output, "; "); got != c.wantOutput {
				t.Errorf("got %q, want %q", got, c.wantOutput)
			}
			stagetest.Expect(t, &log, c.wantProblem)
		})
	}
}
