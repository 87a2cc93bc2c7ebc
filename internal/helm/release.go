// Package helm knows what it takes to be Helm's post-renderer: what Helm leaves unsaid
// about a release, how to reach the user past it, and the files of its plugin.
package helm

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/system"
)

// fileAnnotation is on every resource that Helm 4 sends.
const fileAnnotation = "postrenderer.helm.sh/postrender-filename"

// IsPlugin reports whether Helm 4 has started this process as its plugin.
func IsPlugin(sys system.System) bool { return sys.Getenv("HELM_PLUGIN_NAME") == PluginName }

// HostOf tells which Helm sent the items.
func HostOf(items []*yaml.RNode, sys system.System) host.Host {
	isMarked := func(item *yaml.RNode) bool {
		return node.Get(item.YNode(), "metadata", "annotations", fileAnnotation) != nil
	}
	if IsPlugin(sys) || slices.ContainsFunc(items, isMarked) {
		return host.Helm4
	}
	return host.Helm3
}

// NamespaceOf returns the only namespace that the items write, which is taken for the
// release's. It is "" if they write none, or several.
func NamespaceOf(items []*yaml.RNode) (only string) {
	for _, item := range items {
		switch namespace := host.IDOf(item.YNode()).Namespace; {
		case only == "":
			only = namespace
		case namespace != "" && namespace != only:
			return ""
		}
	}
	return only
}
