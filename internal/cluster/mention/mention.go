// Package mention finds hashed names in objects of any kind, without knowing
// what their fields mean.
package mention

import (
	"slices"
	"strings"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
)

const (
	lastApplied    = "kubectl.kubernetes.io/last-applied-configuration"
	inventoryLabel = "cli-utils.sigs.k8s.io/inventory-id"
)

// Mention is a word that may be a hashed name. Its strings are slices of the
// object's, a Secret's data included: look them up, but don't keep or show them.
type Mention struct {
	Name string
	// Namespace is set if the text says "namespace/name", or a field beside it gives one.
	Namespace string
}

// In reports the mentions in an object's strings and map keys, leaving out the
// fields that only keep records. It may report one several times.
func In(object *cluster.Object, found func(Mention)) {
	s := search{found: found, skipped: records(object)}
	s.value(object.Object, nil)
	if object.ID().IsConfig() && !isInventory(object) {
		eachDecoded(object, func(text string) { inText(text, found) })
	}
}

// records returns the paths of the fields that list other objects without using them.
func records(object *cluster.Object) [][]string {
	paths := [][]string{{"metadata", "managedFields"}}
	switch kind := object.Kind; {
	case kind.Is("argoproj.io", "Application"):
		return append(paths, []string{"operation"},
			[]string{"status", "resources"}, []string{"status", "operationState"}, []string{"status", "conditions"})
	case strings.HasSuffix(kind.Group, ".toolkit.fluxcd.io"), kind.Group == "fluxcd.controlplane.io":
		return append(paths, []string{"status", "inventory"})
	case isInventory(object):
		return append(paths, []string{"data"})
	}
	return paths
}

// isInventory recognises the ConfigMap that kpt used before it had ResourceGroups.
func isInventory(object *cluster.Object) bool {
	return object.Kind.Is("", cluster.ConfigMap) && object.Label(inventoryLabel) != ""
}

type search struct {
	found   func(Mention)
	skipped [][]string
	path    []string
}

// value searches a value whose neighbouring fields name these namespaces.
func (s *search) value(value any, namespaces []string) {
	switch value := value.(type) {
	case string:
		inText(value, func(m Mention) {
			s.found(m)
			for _, namespace := range namespaces {
				s.found(Mention{Name: m.Name, Namespace: namespace})
			}
		})
	case []any:
		for _, item := range value {
			s.value(item, namespaces)
		}
	case map[string]any:
		s.fields(value)
	}
}

func (s *search) fields(fields map[string]any) {
	var namespaces []string
	for key, value := range fields {
		if text, ok := value.(string); ok && (strings.HasSuffix(key, "namespace") || strings.HasSuffix(key, "Namespace")) {
			namespaces = append(namespaces, text)
		}
	}
	for key, value := range fields {
		s.path = append(s.path, key)
		if key != lastApplied && !naming.IsProvenance(key) && !s.atSkipped() {
			inText(key, s.found)
			s.value(value, namespaces)
		}
		s.path = s.path[:len(s.path)-1]
	}
}

func (s *search) atSkipped() bool {
	return slices.ContainsFunc(s.skipped, func(path []string) bool { return slices.Equal(path, s.path) })
}
