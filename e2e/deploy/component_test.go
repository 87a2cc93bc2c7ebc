package deploy

import (
	"strings"
	"testing"
)

func TestTheComponentAddsASidecarThatTheAPIServerTakes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.useCluster()
	s.In("component").Copy("deploy/argocd")
	s.Write("server.yaml", workload("argocd-repo-server", "other")+"      volumes: [{name: var-files, emptyDir: {}}, {name: plugins, emptyDir: {}}]\n")
	s.Write("kustomization.yaml", "resources: [server.yaml]\ncomponents: [component]\nimages: [{name: localhost/mintage, newName: registry.test/mintage, newTag: v1}]\n")
	s.apply(s.Run("kustomize", "build"))

	server := "deployment/argocd-repo-server"
	s.mentions(s.field(server, "{..image}"), "app", "registry.test/mintage:v1")
	definition := s.field("configmap/"+s.field(server, "{..configMap.name}"), `{.data.plugin\.yaml}`)
	s.want("the plugin's definition", strings.TrimSpace(definition), strings.TrimSpace(s.Read("component/plugin.yaml")))
}
