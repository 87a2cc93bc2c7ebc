package host_test

import (
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
)

func TestDetect(t *testing.T) {
	item := func(name, annotations string) *yaml.RNode {
		return yaml.MustParse("{apiVersion: mintage.dev/v1, kind: Mintage, metadata: {name: " + name + ", annotations: {" + annotations + "}}}")
	}
	for name, c := range map[string]struct {
		items []*yaml.RNode
		want  host.Host
	}{
		"nothing":              {nil, host.KptEval},
		"the config alone":     {[]*yaml.RNode{item("config", "")}, host.KustomizeGenerator},
		"the config's file":    {[]*yaml.RNode{item("config", "config.kubernetes.io/path: a.yaml")}, host.KptEval},
		"another resource":     {[]*yaml.RNode{item("other", "")}, host.KptEval},
		"a package's folder":   {[]*yaml.RNode{item("other", host.PackagePath+": /p")}, host.KptRender},
		"kustomize's id on it": {[]*yaml.RNode{item("config", "kustomize.config.k8s.io/id: x")}, host.KustomizeTransformer},
	} {
		if got := host.Detect(c.items, item("config", "")); got != c.want {
			t.Errorf("%s: got host %d, want %d", name, got, c.want)
		}
	}
}
