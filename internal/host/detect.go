package host

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

// Annotations by which hosts keep track of items.
const (
	LegacyPath  = "config.kubernetes.io/path"
	LegacyIndex = "config.kubernetes.io/index"
	// PackagePath is the absolute folder of an item's package, under "kpt fn render".
	PackagePath = "internal.config.kubernetes.io/package-path"
	// Selected is added by kpt only for a function that has selectors or exclusions.
	Selected    = "internal.config.k8s.io/kpt-resource-id"
	kustomizeID = "kustomize.config.k8s.io/id"
)

// What kustomize notes on an item while it builds. All but the first are
// comma-separated lists, oldest first.
const (
	NeedsHashSuffix    = "internal.config.kubernetes.io/needsHashSuffix"
	PreviousNames      = "internal.config.kubernetes.io/previousNames"
	PreviousKinds      = "internal.config.kubernetes.io/previousKinds"
	PreviousNamespaces = "internal.config.kubernetes.io/previousNamespaces"
	Prefixes           = "internal.config.kubernetes.io/prefixes"
	Suffixes           = "internal.config.kubernetes.io/suffixes"
)

// Detect tells a host by the ResourceList that it sent.
func Detect(items []*yaml.RNode, config *yaml.RNode) Host {
	marked := func(key string) bool {
		return slices.ContainsFunc(items, func(item *yaml.RNode) bool { return annotation(item.YNode(), key) != "" })
	}
	switch {
	case marked(kustomizeID):
		return KustomizeTransformer
	case len(items) == 1 && FileOf(items[0].YNode()) == "" && !config.IsNilOrEmpty() && IDOf(items[0].YNode()) == IDOf(config.YNode()):
		return KustomizeGenerator
	case marked(PackagePath):
		return KptRender
	}
	return KptEval
}

// FileOf returns the file that an item was read from, or "".
func FileOf(item *yaml.Node) string {
	return cmp.Or(annotation(item, kioutil.PathAnnotation), annotation(item, LegacyPath))
}

// IDOf returns what hosts know an item by.
func IDOf(item *yaml.Node) report.Resource {
	return report.Resource{
		APIVersion: node.Text(item, "apiVersion"),
		Kind:       node.Text(item, "kind"),
		Name:       node.Text(item, "metadata", "name"),
		Namespace:  node.Text(item, "metadata", "namespace"),
	}
}

func annotation(item *yaml.Node, key string) string {
	return node.Text(item, "metadata", "annotations", key)
}
