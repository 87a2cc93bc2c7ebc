package manifest

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

func identify(n *yaml.Node) report.Resource {
	return report.Resource{
		APIVersion: node.Text(n, "apiVersion"),
		Kind:       node.Text(n, "kind"),
		Name:       node.Text(n, "metadata", "name"),
		Namespace:  node.Text(n, "metadata", "namespace"),
	}
}

// member is a document or a list's item, which may or may not be a resource.
type member struct {
	node *yaml.Node
	// The API's typed lists say these for their items.
	apiVersion, kind string
	// isListed says that it shares its document, and so its anchors, with other items.
	isListed bool
}

func rootMember(root *yaml.Node) member {
	return member{node: root, apiVersion: node.Text(root, "apiVersion"), kind: node.Text(root, "kind")}
}

func (m member) isResource() bool { return m.apiVersion != "" && m.kind != "" }

func (m member) isItemOf(file string) bool { return m.isResource() && !m.isKustomization(file) }

// items returns what m wraps, if it is a List or one of the API's typed lists.
// A custom resource whose kind ends in List differs from those by having a name.
func (m member) items() (items []member, isList bool) {
	itemKind, endsInList := strings.CutSuffix(m.kind, "List")
	if !endsInList {
		return nil, false
	}
	generic := m.apiVersion == "v1" && itemKind == ""
	list := node.Get(m.node, "items")
	switch {
	case !generic && (list == nil || hasName(m.node)):
		return nil, false
	case node.IsNull(list):
		return nil, true
	case list.Kind != yaml.SequenceNode:
		return nil, false
	}
	for _, n := range list.Content {
		item := rootMember(n)
		if item.isListed = true; !generic && item.apiVersion == "" && item.kind == "" {
			if !hasName(n) {
				return nil, false
			}
			item.apiVersion, item.kind = m.apiVersion, itemKind
		}
		items = append(items, item)
	}
	return items, true
}

func hasName(n *yaml.Node) bool {
	return node.Text(n, "metadata", "name") != "" || node.Text(n, "metadata", "generateName") != ""
}

// unwrapped returns m, or if it is a list everything in it.
func (m member) unwrapped() []member {
	items, isList := m.items()
	if !isList {
		return []member{m}
	}
	var all []member
	for _, item := range items {
		all = append(all, item.unwrapped()...)
	}
	return all
}

// asItem returns a resource that says its own type and shares no nodes.
func (m member) asItem() *yaml.Node {
	item := m.node
	if m.isListed {
		item = standAlone(item)
	}
	if node.Get(item, "kind") == nil {
		node.Remove(item, "apiVersion")
		item.Content = slices.Insert(item.Content, 0,
			node.String("apiVersion"), node.String(m.apiVersion), node.String("kind"), node.String(m.kind))
	}
	return item
}

// isKustomization tells kustomize's own files from Flux's kind of that name.
func (m member) isKustomization(file string) bool {
	if m.apiVersion == "" {
		return IsKustomizationName(path.Base(file))
	}
	return strings.HasPrefix(m.apiVersion, "kustomize.config.k8s.io/") && (m.kind == "Kustomization" || m.kind == "Component")
}

// IsKustomizationName reports whether kustomize takes a file of that name for a kustomization.
func IsKustomizationName(name string) bool {
	return name == "kustomization.yaml" || name == "kustomization.yml" || name == "Kustomization"
}

// doubt says why something that is no resource was probably meant to be one.
func (m member) doubt(before member, amongOthers bool) string {
	switch n := node.Resolve(m.node); {
	case n.Kind == yaml.SequenceNode && len(n.Content) > 0 && rootMember(n.Content[0]).isResource():
		return `a bare list of resources is left out; put "---" between them, or wrap them in a "kind: List"`
	case m.kind != "" && node.Get(n, "metadata") != nil:
		return "this looks like a resource but has no apiVersion, so it is left out; add one"
	case m.apiVersion != "" && node.Get(n, "metadata") != nil:
		return "this looks like a resource but has no kind, so it is left out; add one"
	case amongOthers && m.isFragment(before):
		return `this document has no kind, so it is left out; if a stray "---" cut it off from a resource, remove that line`
	default:
		return ""
	}
}

// isFragment reports whether m looks like a part of a resource: it has a field
// that only resources have at their top, or is indented under one, or follows a
// config, whose fields are Mintage's own.
func (m member) isFragment(before member) bool {
	n := node.Resolve(m.node)
	if m.kind != "" || len(n.Content) == 0 {
		return false
	}
	for key := range node.Fields(n) {
		switch key {
		case "metadata", "spec", "data", "stringData", "binaryData", "rules", "roleRef", "subjects", "webhooks", "imagePullSecrets":
			return true
		}
	}
	followsConfig := strings.HasPrefix(before.apiVersion, "mintage.dev/") || strings.HasPrefix(before.apiVersion, "secrets.lok8s.dev/")
	return followsConfig || before.isResource() && n.Column > before.node.Column
}

// standAlone replaces an item's aliases to other items with copies, so that it
// can be edited and written by itself.
func standAlone(item *yaml.Node) *yaml.Node {
	own := map[*yaml.Node]bool{}
	var detach func(n *yaml.Node) *yaml.Node
	detach = func(n *yaml.Node) *yaml.Node {
		if n.Kind == yaml.AliasNode && !own[n.Alias] {
			copied := node.Copy(n)
			copied.Line, copied.Column = n.Line, n.Column
			copied.HeadComment, copied.LineComment, copied.FootComment = n.HeadComment, n.LineComment, n.FootComment
			return copied
		}
		if n.Anchor != "" {
			own[n] = true
		}
		for i, child := range n.Content {
			n.Content[i] = detach(child)
		}
		return n
	}
	return detach(item)
}
