package migrate

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/spec"
)

const (
	configMapList = "configMapGenerator"
	secretList    = "secretGenerator"
	listOptions   = "generatorOptions"
)

// newConfig returns a config without generators. With a function, kustomize runs it.
func newConfig(name, function string) *yaml.Node {
	doc := node.FromStringMap(map[string]string{"apiVersion": spec.APIVersion, "kind": spec.KindMintage})
	node.SetText(doc, name, "metadata", "name")
	if function != "" {
		node.SetText(doc, function, "metadata", "annotations", "config.kubernetes.io/function")
	}
	return doc
}

// addLists gives a config the generator lists of a kustomization.
func addLists(config, kustomization *yaml.Node) {
	copied := node.Copy(kustomization)
	for pair := range slices.Chunk(copied.Content, 2) {
		if isListField(pair[0].Value) && !node.IsNull(pair[1]) {
			config.Content = append(config.Content, pair...)
		}
	}
	// In kustomize a general true beats an entry's false, and in Mintage the entry wins.
	for _, option := range []string{"disableNameSuffixHash", "immutable"} {
		for _, entry := range entriesOf(config) {
			if node.IsTrue(config, listOptions, option) && !node.IsTrue(entry, "options", option) {
				node.Delete(entry, "options", option)
			}
		}
	}
}

func isListField(field string) bool {
	return field == configMapList || field == secretList || field == listOptions
}

func entriesOf(config *yaml.Node) []*yaml.Node {
	return slices.Concat(node.Items(config, configMapList), node.Items(config, secretList))
}

// concessions make Mintage read a config more as kustomize would. Each is made
// only if it is needed.
var concessions = []func(config *yaml.Node){
	func(config *yaml.Node) { // quotes and comments in a .env file are part of the value
		for _, entry := range entriesOf(config) {
			if node.Get(entry, "envs") != nil || node.Get(entry, "env") != nil {
				node.Set(entry, "envFormat", node.String(spec.EnvFormatRaw))
			}
		}
	},
	func(config *yaml.Node) { // an overlay may add the keys that a type requires
		for _, entry := range node.Items(config, secretList) {
			if kind := node.Text(entry, "type"); kind != "" && kind != opaque {
				node.Set(entry, "validate", node.Bool(false))
			}
		}
	},
}
