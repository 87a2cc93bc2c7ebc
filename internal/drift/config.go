package drift

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/spec"
)

// PinningConfig returns the config that keeps the Secrets' differing values in the store.
func PinningConfig(secrets []Secret) *yaml.RNode {
	generators := &yaml.Node{Kind: yaml.SequenceNode}
	for _, secret := range secrets {
		g, keys := node.Mapping(), &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		node.Append(g, "name", node.String(secret.Name))
		// With the namespace, an import of the live Secret fills this generator's entries.
		if input.Effective(secret.Namespace) != input.DefaultNamespace {
			node.Append(g, "namespace", node.String(secret.Namespace))
		}
		node.Append(g, "behavior", node.String(spec.BehaviorMerge))
		for _, key := range secret.Keys {
			keys.Content = append(keys.Content, node.String(key))
		}
		node.Append(g, "pin", keys)
		generators.Content = append(generators.Content, g)
	}
	config := node.FromStringMap(map[string]string{"apiVersion": spec.APIVersion, "kind": spec.KindMintage})
	node.SetText(config, "pinned", "metadata", "name")
	node.Append(config, "secretGenerator", generators)
	return yaml.NewRNode(config)
}
