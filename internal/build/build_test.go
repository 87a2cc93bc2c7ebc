package build_test

import (
	"fmt"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/link"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/stagetest"
)

func TestStage(t *testing.T) {
	const base = "\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: cfg}, data: {A: base, B: base}}"
	user := func(namespace string) string {
		return "\n---\n{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: " + namespace + "}, spec: {volumes: [{configMap: {name: cfg}}]}}"
	}
	for _, c := range []struct {
		name                     string
		host                     host.Host
		generators, rest         string
		wantObjects, wantProblem string
	}{
		{"create", host.PrintStream, "{name: cfg, literals: [A=1]}", "", "ConfigMap cfg map[A:1]", ""},
		{"merge onto the input", host.PrintStream, "{name: cfg, behavior: merge, literals: [A=1]}", base, "ConfigMap cfg map[A:1 B:base]", ""},
		{"replace", host.PrintStream, "{name: cfg, behavior: replace, literals: [A=1]}", base, "ConfigMap cfg map[A:1]", ""},
		{"merge comes last", host.PrintStream, "{name: cfg, behavior: merge, literals: [A=2]}, {name: cfg, literals: [A=1]}", "", "ConfigMap cfg map[A:2]", ""},
		{"merge with no base", host.PrintStream, "{name: cfg, behavior: merge}", "", "", "there is no ConfigMap cfg to merge"},
		{"merge left to the host", host.KustomizeGenerator, "{name: cfg, behavior: merge, literals: [A=1]}", "", "ConfigMap cfg map[A:1]", ""},
		{"merge onto a hand-written file", host.EditFiles, "{name: cfg, behavior: merge}", base, "", "could never be undone"},
		{"distribute", host.PrintStream, "{name: cfg, literals: [A=1, B=2], distribute: {namespaces: [x], keys: [B]}}", "", "ConfigMap cfg map[A:1 B:2]; ConfigMap x/cfg map[B:2]", ""},
		{"place with its user", host.PrintStream, "{name: cfg}", user("x"), "ConfigMap x/cfg map[]", ""},
		{"users in two namespaces", host.PrintStream, "{name: cfg}", user("x") + user("z"), "ConfigMap cfg map[]", "its users are in several (x, z)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var log report.Log
			in := stagetest.Load(t, c.host, stagetest.Config+"configMapGenerator: ["+c.generators+"]"+c.rest)
			objects := build.Distribute(stagetest.Objects(in, &log), in.Resources, in.Host, &log)
			build.Place(objects, in.Existing, link.NewIndex(in.Resources, in.Settings.References, &log).Wants(), &log)

			var got []string
			for _, o := range objects {
				got = append(got, fmt.Sprint(o, " ", o.Content.Data))
			}
			if got := strings.Join(got, "; "); got != c.wantObjects {
				t.Errorf("got %q, want %q", got, c.wantObjects)
			}
			stagetest.Expect(t, &log, c.wantProblem)
		})
	}
}
