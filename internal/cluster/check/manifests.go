package check

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

// Manifests checks what the cluster would be like after some manifests were
// applied to it. Those without a namespace go to the given one.
func Manifests(ctx context.Context, client *cluster.Client, docs []*yaml.Node, namespace string) (*Report, error) {
	var users []user
	configs := map[cluster.ID]*config{}
	// A controller will write these, so neither they nor their keys can be checked yet.
	outputs := map[cluster.ID]bool{}
	for _, doc := range docs {
		id := idOf(doc, namespace)
		if id.IsSealed() && patchesSecret(doc) {
			outputs[id.Provides()] = true
		} else if id.Provides().IsConfig() {
			configs[id.Provides()] = configOf(id, doc)
		}
		found := cluster.Table.Find(doc)
		for _, ref := range found.Refs {
			if target, known := cluster.Target(ref, id.Namespace); known && ref.Output {
				outputs[target] = true
			}
		}
		if needs := needsOf(found, id.Namespace); len(needs) > 0 {
			users = append(users, user{ID: id, needs: needs})
		}
	}

	var outside []need
	for _, u := range users {
		for _, n := range u.needs {
			if configs[n.target] == nil && !outputs[n.target] {
				outside = append(outside, n)
			}
		}
	}
	r := &Report{Checked: len(users), Problems: []Problem{}}
	found, err := fetchTargets(ctx, client, outside, r)
	if err != nil {
		return nil, err
	}
	for id, c := range configs {
		found[id] = Contents{Exists: true, Keys: slices.Collect(maps.Keys(c.values))}
	}
	for _, u := range users {
		absent, err := absences(ctx, u.needs, found.lookup)
		if err != nil {
			return nil, err
		}
		for _, absence := range absent {
			r.Problems = append(r.Problems, Problem{Severity: report.Error, Object: u.ID, Absence: absence, Message: absence.String()})
		}
	}
	if err := r.addImmutable(ctx, client, configs); err != nil {
		return nil, err
	}
	r.sort()
	return r, nil
}

func idOf(doc *yaml.Node, namespace string) cluster.ID {
	kind := schema.FromAPIVersionAndKind(node.Text(doc, "apiVersion"), node.Text(doc, "kind"))
	return cluster.ID{
		Group: kind.Group, Kind: node.Text(doc, "kind"), Name: node.Text(doc, "metadata", "name"),
		Namespace: cmp.Or(node.Text(doc, "metadata", "namespace"), namespace),
	}
}
