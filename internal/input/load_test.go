package input_test

import (
	"testing"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/stagetest"
)

func TestObjectsAreClassified(t *testing.T) {
	type class struct {
		plain, owner               string
		needsName, earlier, orphan bool
	}
	const generated = `name: cfg-2222222222, labels: {mintage.dev/generated: "true"}, annotations: {mintage.dev/hash: "2222222222", mintage.dev/generator: `
	for name, c := range map[string]struct {
		host     host.Host
		metadata string
		want     class
	}{
		"hand-written":         {host.PrintFiles, "name: cfg", class{plain: "cfg"}},
		"asks for a hash":      {host.EditFiles, `name: cfg, annotations: {kustomize.config.k8s.io/needs-hash: "true"}`, class{plain: "cfg", owner: input.OwnerAuthor, needsName: true}},
		"kustomize's":          {host.KustomizeTransformer, "name: cfg, annotations: {" + host.NeedsHashSuffix + ": enabled}", class{plain: "cfg", owner: "kustomize", needsName: true}},
		"earlier output":       {host.EditFiles, generated + "Mintage/shop}", class{plain: "cfg", owner: "Mintage/shop", earlier: true}},
		"its config is gone":   {host.EditFiles, generated + "Mintage/old}", class{plain: "cfg", owner: "Mintage/old", orphan: true}},
		"piped, maybe patched": {host.PrintStream, generated + "Mintage/shop}", class{plain: "cfg", owner: "Mintage/shop", needsName: true}},
	} {
		e := stagetest.Load(t, c.host, "{apiVersion: v1, kind: ConfigMap, metadata: {"+c.metadata+"}}\n"+stagetest.Config).Existing[0]
		if got := (class{e.Plain, e.Owner, e.NeedsName, e.Earlier, e.Orphan}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestModesTreatGenerators(t *testing.T) {
	const config = stagetest.Config + "configMapGenerator: [{name: cfg}, {name: trust, caCert: {ca.pem: ca}}]\nsecretGenerator: [{name: db}]"
	for variable, want := range map[string][3]input.Treatment{
		"MINTAGE_SECRETS=":            {input.Real, input.Real, input.Real},
		"MINTAGE_SECRETS=disable":     {input.Real, input.Skipped, input.Skipped},
		"LOK8S_SECRETS_DISABLE=TRUE":  {input.Real, input.Skipped, input.Skipped},
		"MINTAGE_SECRETS=none":        {input.Real, input.Real, input.Withheld},
		"MINTAGE_SECRETS=placeholder": {input.Real, input.Dummies, input.Dummies},
	} {
		for i, g := range stagetest.Load(t, host.PrintStream, config, variable).Generators {
			if g.Treatment != want[i] {
				t.Errorf("%s: %s has treatment %d, want %d", variable, g.Name, g.Treatment, want[i])
			}
		}
	}
}

func TestConfigsMustAgree(t *testing.T) {
	const other = "\n---\napiVersion: mintage.dev/v1\nkind: Mintage\nmetadata: {name: other}\n"
	for _, c := range []struct{ first, second, problem string }{
		{"hashing: host", "", ""},
		{"hashing: host", "hashing: host", ""},
		{"hashing: host", "hashing: self", "hashing: Mintage shop says otherwise"},
		{"retainProvenance: false", "retainProvenance: true", "retainProvenance: Mintage shop says otherwise"},
	} {
		var log report.Log
		in := input.Load(stagetest.Job(t, host.KustomizeGenerator, stagetest.Config+c.first+other+c.second), &log)
		_ = in.Files.Close()
		stagetest.Expect(t, &log, c.problem)
	}
}
