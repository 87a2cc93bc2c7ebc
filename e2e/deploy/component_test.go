package deploy

import (
	"path/filepath"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

func TestTheComponentAddsASidecarThatTheAPIServerTakes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.useCluster()
	s.In("argocd").Copy("deploy/argocd")
	s.Write("server.yaml", workload("argocd-repo-server", "other")+"      volumes: [{name: var-files, emptyDir: {}}, {name: plugins, emptyDir: {}}]\n")
	_, lines, _ := strings.Cut(s.Read(filepath.Join(testenv.Root(t), "docs", "argo-cd.md")), "```yaml\n")
	lines, _, _ = strings.Cut(lines, "```")
	s.Write("kustomization.yaml", "resources: [server.yaml]\n"+lines)
	s.apply(s.Run("kustomize", "build"))

	server := "deployment/argocd-repo-server"
	s.mentions(s.field(server, "{..image}"), "app", "registry.example.com/mintage:v1")
	definition := s.field("configmap/"+s.field(server, "{..configMap.name}"), `{.data.plugin\.yaml}`)
	s.want("the plugin's definition", strings.TrimSpace(definition), strings.TrimSpace(s.Read("argocd/plugin.yaml")))
}
