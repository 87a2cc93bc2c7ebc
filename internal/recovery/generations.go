// Package recovery reads the Secrets that "store import" is given, and works out which
// of them rebuild a store, and what they lack.
package recovery

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/sorted"
)

// lineage identifies the generations of one Secret.
type lineage struct{ namespace, plain string }

func lineageOf(namespace, name string) lineage {
	return lineage{input.Effective(namespace), naming.Plain(name)}
}

// InUse keeps of each Secret the generation that the workloads among items use. It
// fails where they use several, or one that is absent, or none of several that differ.
func InUse(secrets, items []*yaml.Node) (chosen []*yaml.Node, err error) {
	var order []lineage
	generations := map[lineage][]*yaml.Node{}
	for _, secret := range secrets {
		at := lineageOf(node.Text(secret, "metadata", "namespace"), nameOf(secret))
		if generations[at] == nil {
			order = append(order, at)
		}
		generations[at] = append(generations[at], secret)
	}
	uses := usesIn(items)
	for _, at := range order {
		candidates, used := generations[at], uses[at]
		if !slices.ContainsFunc(slices.Collect(maps.Keys(used)), func(name string) bool { return name != at.plain }) && !hasName(candidates, at.plain) {
			used = nil // manifests that are not rendered yet
		}
		present := input.Filter(candidates, func(secret *yaml.Node) bool { return len(used) == 0 || used[nameOf(secret)] != nil })
		isAbsent := slices.ContainsFunc(slices.Collect(maps.Keys(used)), func(name string) bool { return !hasName(present, name) })
		if isAbsent || differ(present) {
			err = errors.Join(err, noSingleGeneration(at, candidates, used))
		}
		chosen = append(chosen, present...)
	}
	return chosen, err
}

func nameOf(doc *yaml.Node) string { return node.Text(doc, "metadata", "name") }

func hasName(secrets []*yaml.Node, name string) bool {
	return slices.ContainsFunc(secrets, func(secret *yaml.Node) bool { return nameOf(secret) == name })
}

// differ reports whether two generations have other values for one key.
func differ(generations []*yaml.Node) bool {
	values := map[string]string{}
	for _, secret := range generations {
		for key, value := range node.Fields(node.Get(secret, "data")) {
			text := strings.Join(strings.Fields(value.Value), "") // base64 may be wrapped
			if other, ok := values[key]; ok && other != text {
				return true
			}
			values[key] = text
		}
	}
	return false
}

// usesIn returns, for each Secret, the full names that are in use and by whom.
func usesIn(items []*yaml.Node) map[lineage]map[string][]string {
	table, _ := refs.NewTable(nil) // only a user's rows can be wrong
	uses := map[lineage]map[string][]string{}
	for _, item := range items {
		if isHistory(item) {
			continue
		}
		for _, ref := range table.Find(item).Refs {
			if ref.Kind != naming.Secret || ref.Output || ref.ReadOnly {
				continue
			}
			at := lineageOf(node.Text(item, "metadata", "namespace"), ref.Name)
			if ref.Scope == refs.Named {
				at.namespace = input.Effective(ref.Namespace)
			}
			if uses[at] == nil {
				uses[at] = map[string][]string{}
			}
			uses[at][ref.Name] = append(uses[at][ref.Name], node.Text(item, "kind")+" "+nameOf(item))
		}
	}
	return uses
}

// isHistory reports whether a workload has ended, or is kept only for a rollback.
func isHistory(item *yaml.Node) bool {
	switch node.Text(item, "kind") {
	case "ControllerRevision":
		return true
	case "ReplicaSet":
		return node.Text(item, "spec", "replicas") == "0" && node.Get(item, "metadata", "ownerReferences") != nil
	case "Pod":
		return slices.Contains([]string{"Succeeded", "Failed"}, node.Text(item, "status", "phase"))
	case "Job":
		return slices.ContainsFunc(node.Items(item, "status", "conditions"), func(c *yaml.Node) bool {
			return node.Text(c, "status") == "True" && slices.Contains([]string{"Complete", "Failed"}, node.Text(c, "type"))
		})
	}
	return false
}

func noSingleGeneration(at lineage, candidates []*yaml.Node, used map[string][]string) error {
	names := slices.Collect(maps.Keys(used))
	for _, secret := range candidates {
		names = append(names, nameOf(secret))
	}
	var list strings.Builder
	for _, name := range sorted.Set(names) {
		users := "used by no workload in the input"
		if used[name] != nil {
			users = "used by " + strings.Join(sorted.Set(used[name]), ", ")
		}
		if !hasName(candidates, name) {
			users += ", but not in the input"
		}
		fmt.Fprintf(&list, "\n  %s: %s", name, users)
	}
	return fmt.Errorf("no single one of the generations of the Secret %s/%s is in use, so nothing was imported; "+
		"add the workloads to the input, wait until a rollout has ended, or import only the one in use:%s", at.namespace, at.plain, &list)
}
