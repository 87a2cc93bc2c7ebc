package engine

import (
	"cmp"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/report"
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

// refuseRepeats fails if a resource would be printed twice, since whichever is
// applied last wins. Each of kpt's subpackages may have its own.
func refuseRepeats(resources []*input.Resource, h host.Traits, log *report.Log) {
	if !h.Prints || log.Failed() {
		return
	}
	// Helm runs hooks of one name at different times.
	type identity struct{ pkg, group, kind, namespace, name, hook string }
	seen := make(map[identity]*input.Resource, len(resources))
	for _, res := range resources {
		id := identity{res.Pkg, res.Group(), res.Kind, res.Home(), res.Name, res.Annotation("helm.sh/hook")}
		switch first := seen[id]; {
		case !res.IsLive() || res.Name == "":
		case first == nil:
			seen[id] = res
		default:
			log.Errorf(res.At(), "this resource comes twice, and the other is %s; remove one, or list its file in .krmignore", where(first))
		}
	}
}

func where(res *input.Resource) string {
	if res.File == "" {
		return fmt.Sprintf("on line %d", res.Line)
	}
	return "in " + report.Place{File: res.File, Line: res.Line}.String()
}
