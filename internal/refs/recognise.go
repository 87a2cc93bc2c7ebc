package refs

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// shapedPodSpec holds the rows of a pod spec that no row announces.
var shapedPodSpec = groupKind{shapeGroup, "ShapedPodSpec"}

func kindOf(doc *yaml.Node) groupKind {
	id := groupKind{kind: node.Text(doc, "kind")}
	if group, _, ok := strings.Cut(node.Text(doc, "apiVersion"), "/"); ok {
		id.group = group
	}
	return id
}

// hasPodSpecShape reports whether a mapping has a list of containers.
func hasPodSpecShape(n *yaml.Node) bool {
	for key, value := range node.Fields(n) {
		if (key == "containers" || key == "initContainers") && value.Kind == yaml.SequenceNode &&
			!slices.ContainsFunc(value.Content, func(item *yaml.Node) bool { return node.Resolve(item).Kind != yaml.MappingNode }) {
			return true
		}
	}
	return false
}

// isCustom reports whether a group may have pod specs that the table lacks.
func isCustom(group string) bool {
	return group != "" && group != "apps" && group != "batch"
}

// isToolConfig reports whether a group's resources instruct a tool, or are its
// records, rather than use anything.
func isToolConfig(group string) bool {
	switch group {
	case "mintage.dev", "secrets.lok8s.dev", "kpt.dev", "kustomize.config.k8s.io":
		return true
	}
	return false
}

// isContent reports whether a top-level field is a ConfigMap's or Secret's data.
func isContent(id groupKind, field string) bool {
	return id.group == "" && isTarget(id.kind) && (field == "data" || field == "binaryData" || field == "stringData")
}

// isBookkeeping reports whether an annotation is a tool's note about the resource.
func isBookkeeping(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	return domain == "mintage.dev" || strings.HasSuffix(domain, ".mintage.dev") || domain == "internal.config.kubernetes.io" ||
		key == "kubectl.kubernetes.io/last-applied-configuration" || key == "kustomize.config.k8s.io/id" || naming.IsProvenance(key)
}
