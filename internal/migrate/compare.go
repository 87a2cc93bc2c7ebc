package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

// differences says where two builds would give a cluster different objects. It
// names no value, and no Secret's suffix, which is a digest of its values.
func differences(before, after []*yaml.RNode) (found []string) {
	old := map[report.Resource]*yaml.Node{}
	for _, item := range before {
		old[host.IDOf(item.YNode())] = essence(item.YNode())
	}
	var added []string
	for _, item := range after {
		id := host.IDOf(item.YNode())
		if old[id] == nil {
			added = append(added, plainName(id))
		} else if at, ok := firstDifference(old[id], essence(item.YNode()), report.Place{}); ok {
			found = append(found, fmt.Sprintf("%s would differ in %s", plainName(id), at.Field))
		}
		delete(old, id)
	}
	for id := range old {
		if i := slices.Index(added, plainName(id)); i >= 0 {
			found, added = append(found, plainName(id)+" would get another name"), slices.Delete(added, i, i+1)
		} else {
			found = append(found, plainName(id)+" would be gone")
		}
	}
	for _, name := range added {
		found = append(found, name+" would be new")
	}
	return slices.Sorted(slices.Values(found))
}

func plainName(id report.Resource) string {
	if id.Kind == naming.Secret || id.Kind == naming.ConfigMap {
		id.Name = naming.Plain(id.Name)
	}
	return id.String()
}

// essence returns an object without the marks of Mintage and kustomize, and a
// Secret as the API server would store it.
func essence(item *yaml.Node) *yaml.Node {
	doc := node.Copy(item)
	node.Delete(doc, "metadata", "labels", naming.LabelGenerated)
	for key := range node.StringMap(node.Get(doc, "metadata", "annotations")) {
		if naming.IsProvenance(key) || slices.Contains([]string{
			naming.AnnotationGenerator, naming.AnnotationHash, "config.kubernetes.io/origin", "alpha.config.kubernetes.io/transformations",
		}, key) || strings.HasPrefix(key, "kustomize.config.k8s.io/") {
			node.Delete(doc, "metadata", "annotations", key)
		}
	}
	if values, err := manifest.SecretValues(doc); err == nil && node.Text(doc, "kind") == naming.Secret {
		data := map[string]string{}
		for key, value := range values {
			data[key] = string(value)
		}
		node.Delete(doc, "stringData")
		node.Set(doc, "data", node.FromStringMap(data))
		if node.Text(doc, "type") == opaque {
			node.Delete(doc, "type")
		}
	}
	if node.Text(doc, "immutable") != "" {
		node.Set(doc, "immutable", node.Bool(node.IsTrue(doc, "immutable")))
	}
	for _, path := range [][]string{{"metadata", "labels"}, {"metadata", "annotations"}, {"metadata", "creationTimestamp"}, {"data"}, {"type"}} {
		if field := node.Get(doc, path...); field != nil && len(field.Content) == 0 && node.Text(field) == "" {
			node.Delete(doc, path...)
		}
	}
	return doc
}

func firstDifference(a, b *yaml.Node, at report.Place) (report.Place, bool) {
	switch {
	case a == nil || b == nil || a.Kind != b.Kind:
		return at, true
	case a.Kind == yaml.MappingNode:
		keys := maps.Collect(node.Fields(a))
		maps.Insert(keys, node.Fields(b))
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			if place, ok := firstDifference(node.Get(a, key), node.Get(b, key), at.Child(key)); ok {
				return place, true
			}
		}
		return at, false
	case a.Kind == yaml.SequenceNode && len(a.Content) == len(b.Content):
		for i := range a.Content {
			if place, ok := firstDifference(a.Content[i], b.Content[i], at.Index(i)); ok {
				return place, true
			}
		}
		return at, false
	}
	return at, !node.Equal(a, b)
}
