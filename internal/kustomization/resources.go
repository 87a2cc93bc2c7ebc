package kustomization

import (
	"fmt"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/parallel"
	"mintage.dev/mintage/internal/spec"
)

const idAnnotation = "kustomize.config.k8s.io/id"

// reprint returns a resource as kustomize prints it, which is also how a
// function gets it: with sorted keys, and with 0755 as 493.
func reprint(res *resource.Resource) (*yaml.RNode, error) {
	text, err := res.AsYAML()
	if err != nil {
		return nil, explain(fmt.Errorf("%s %s: %w", res.GetKind(), res.GetName(), err))
	}
	return yaml.Parse(string(text))
}

func asPrinted(resources []*resource.Resource) ([]*yaml.RNode, error) {
	items := make([]*yaml.RNode, len(resources))
	return items, parallel.Each(len(items), func(i int) (err error) {
		items[i], err = reprint(resources[i])
		return err
	})
}

// asGenerated reads a generator's output as kustomize does.
func asGenerated(items []*yaml.RNode) (resmap.ResMap, error) {
	made := resmap.New()
	for _, item := range items {
		res := &resource.Resource{RNode: *item}
		if needsHash, _ := strconv.ParseBool(takeAnnotation(item, naming.AnnotationNeedsHash)); needsHash {
			res.EnableHashSuffix()
		}
		res.SetBehavior(types.NewGenerationBehavior(takeAnnotation(item, naming.AnnotationBehavior)))
		if err := made.Append(res); err != nil {
			return nil, err
		}
	}
	return made, nil
}

// lend returns copies of the resources for a transformer, each with its position.
func lend(resources resmap.ResMap) ([]*yaml.RNode, error) {
	var items []*yaml.RNode
	for i, res := range resources.Resources() {
		item := yaml.NewRNode(node.Clone(res.YNode()))
		if spec.IsConfig(item.YNode()) {
			var err error
			if item, err = reprint(res); err != nil {
				return nil, err
			}
		}
		node.SetText(item.YNode(), strconv.Itoa(i), "metadata", "annotations", idAnnotation)
		items = append(items, item)
	}
	return items, nil
}

// takeBack puts a transformer's output in place of the resources that were lent.
// Unlike kustomize it follows a renamed one, which so keeps its place in the
// order and the vars that read it.
func takeBack(resources resmap.ResMap, items []*yaml.RNode) error {
	lent := resources.Resources()
	gone := slices.Clone(lent)
	var added []*resource.Resource
	for _, item := range items {
		if i, err := strconv.Atoi(takeAnnotation(item, idAnnotation)); err == nil && gone[i] != nil {
			lent[i].RNode, gone[i] = *item, nil
		} else {
			added = append(added, &resource.Resource{RNode: *item})
		}
	}
	for _, res := range gone {
		if res != nil {
			res.RNode = yaml.RNode{}
		}
	}
	resources.DropEmpties()
	for _, res := range added {
		if err := resources.Append(res); err != nil {
			return err
		}
	}
	return nil
}

func takeAnnotation(item *yaml.RNode, key string) string {
	value := node.Text(item.YNode(), "metadata", "annotations", key)
	node.Delete(item.YNode(), "metadata", "annotations", key)
	return value
}

// linkSettings returns a config with what the others say about references and
// provenance, for the run that finishes a build. It is empty if they say nothing.
func linkSettings(configs []*yaml.RNode) []*yaml.RNode {
	settings := yaml.MustParse(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: kustomization}}", spec.APIVersion, spec.KindMintage))
	said := false
	rows := &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq}
	for _, config := range configs {
		for _, field := range []string{"annotateProvenance", "retainProvenance"} {
			if value := node.Get(config.YNode(), field); !node.IsNull(value) {
				node.Set(settings.YNode(), field, value)
				said = true
			}
		}
		rows.Content = append(rows.Content, node.Items(config.YNode(), "references")...)
	}
	if !said && len(rows.Content) == 0 {
		return nil
	}
	node.Set(settings.YNode(), "references", rows)
	return []*yaml.RNode{settings}
}
