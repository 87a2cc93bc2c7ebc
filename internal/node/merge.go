package node

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// DisputedKeys returns the keys, at any depth, that stand before a merge key which
// gives them another value. kubectl takes the merged value. kpt, kustomize and
// this package take the key's own.
func DisputedKeys(n *yaml.Node) (keys []*yaml.Node) {
	visit(n, func(mapping *yaml.Node) {
		at := mergeIndex(mapping)
		if at <= 0 || !isMapping(mapping) {
			return
		}
		merged := map[string]*yaml.Node{}
		for key, value := range Fields(merging(mapping.Content[at+1])) {
			merged[key] = value
		}
		for entry := range slices.Chunk(mapping.Content[:at], 2) {
			if other := merged[keyText(entry[0])]; other != nil && !Equal(other, entry[1]) {
				keys = append(keys, entry[0])
			}
		}
	})
	return keys
}
