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

// IsSelected reports whether kpt has marked an item, or a function's config, for a
// function that has selectors or exclusions. The second name is that of newer versions.
func IsSelected(item *yaml.RNode) bool {
	return annotation(item.YNode(), "internal.config.k8s.io/kpt-resource-id") != "" ||
		annotation(item.YNode(), "internal.config.kubernetes.io/kpt-resource-id") != ""
}

// IsFromKpt reports whether kpt read a function's config from a file, or made it
// of arguments.
func IsFromKpt(config *yaml.RNode) bool {
	return annotation(config.YNode(), kioutil.SeqIndentAnnotation) != "" || IDOf(config.YNode()).Name == "function-input"
}

// IsPipelineArguments reports whether a function's config is the configMap of a
// Kptfile's step. Only its spelling tells it from the arguments of "kpt fn eval",
// which start with their metadata.
func IsPipelineArguments(config *yaml.RNode) bool {
	doc := config.YNode()
	data := node.Get(doc, "data")
	return IDOf(doc).Name == "function-input" && doc.Content[0].Value == "apiVersion" &&
		doc.Style != yaml.FlowStyle && data != nil && data.Style == yaml.FlowStyle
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
