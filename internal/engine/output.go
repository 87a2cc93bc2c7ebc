package engine

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
)

// output returns the items that the host gets back.
func output(resources []*input.Resource, h host.Traits) []*yaml.RNode {
	resources = slices.DeleteFunc(slices.Clone(resources), func(res *input.Resource) bool {
		return res.Removed || h.Prints && !res.IsLive() || h.IsMidBuild && (res.Role == input.RoleConfig || res.Role == input.RoleStore)
	})
	if h.Prints {
		slices.SortStableFunc(resources, func(a, b *input.Resource) int { return cmp.Compare(applyOrder(a), applyOrder(b)) })
	}
	items := make([]*yaml.RNode, len(resources))
	for i, res := range resources {
		items[i] = yaml.NewRNode(res.Doc)
	}
	return items
}

// applyOrder puts first what others need to exist, since kubectl applies in order.
func applyOrder(res *input.Resource) int {
	switch {
	case res.APIVersion == "v1" && res.Kind == "Namespace":
		return 0
	case res.Made:
		return 1
	}
	return 2
}
