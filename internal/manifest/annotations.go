package manifest

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest/syntax"
	"mintage.dev/mintage/internal/node"
)

// isLocation reports whether an annotation says where a resource was read.
func isLocation(key string) bool {
	switch key {
	case kioutil.PathAnnotation, kioutil.IndexAnnotation, kioutil.IdAnnotation, kioutil.SeqIndentAnnotation,
		"config.kubernetes.io/path", "config.kubernetes.io/index", "config.k8s.io/id":
		return true
	}
	return false
}

// IsHostAnnotation reports whether an annotation means nothing to a cluster.
// Some of these belong in a package's files: kpt updates by them.
func IsHostAnnotation(key string) bool {
	return isLocation(key) || key == "kustomize.config.k8s.io/id" ||
		strings.HasPrefix(key, "internal.config.kubernetes.io/") || strings.HasPrefix(key, "internal.kpt.dev/")
}

// checkMetadata refuses what would be lost when an annotation is added.
func checkMetadata(item *yaml.Node) error {
	for _, path := range [][]string{{"metadata"}, {"metadata", "annotations"}, {"metadata", "labels"}} {
		if n := node.Get(item, path...); !node.IsNull(n) && n.Kind != yaml.MappingNode {
			return &syntax.Error{Line: n.Line, Message: strings.Join(path, ".") + ` is not a mapping; write its entries as "key: value"`}
		}
	}
	return nil
}

func setLocation(item *yaml.Node, path string, index int) {
	annotations := node.Own(item, "metadata", "annotations")
	node.Set(annotations, kioutil.PathAnnotation, node.String(path))
	node.Set(annotations, kioutil.IndexAnnotation, node.String(strconv.Itoa(index)))
}

// locationOf returns an item's file, and its index there or -1.
func locationOf(item *yaml.Node) (path string, index int) {
	annotations := annotationsOf(item)
	index, err := strconv.Atoi(node.Text(annotations, kioutil.IndexAnnotation))
	if err != nil {
		index = -1
	}
	return node.Text(annotations, kioutil.PathAnnotation), index
}

func annotationsOf(item *yaml.Node) *yaml.Node { return node.Get(item, "metadata", "annotations") }

// withoutAnnotations returns item less some annotations, and less the mappings
// which that empties. The item itself is not changed.
func withoutAnnotations(item *yaml.Node, unwanted func(key string) bool) *yaml.Node {
	all := annotationsOf(item)
	kept := all
	for key := range node.Fields(all) {
		if unwanted(key) {
			kept = with(kept, key, nil)
		}
	}
	if kept == all {
		return item
	}
	return with(item, "metadata", nilIfEmpty(with(node.Get(item, "metadata"), "annotations", nilIfEmpty(kept))))
}

// with returns a copy of a mapping in which key has a value, or for nil is gone.
func with(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	edited := *node.Resolve(mapping)
	edited.Content = slices.Clone(edited.Content)
	if value != nil {
		node.Set(&edited, key, value)
		return &edited
	}
	node.Remove(&edited, key)
	if node.Get(&edited, key) != nil { // it is merged in
		return with(node.Copy(&edited), key, nil)
	}
	// Undo node.Own, which merges a shared mapping into a new one to add to it.
	if only := edited.Content; len(only) == 2 && only[0].Tag == yaml.MergeTag && node.Resolve(only[1]).Kind == yaml.MappingNode {
		return only[1]
	}
	return &edited
}

func nilIfEmpty(mapping *yaml.Node) *yaml.Node {
	if mapping.Kind == yaml.MappingNode && len(mapping.Content) == 0 && mapping.Anchor == "" {
		return nil
	}
	return mapping
}
