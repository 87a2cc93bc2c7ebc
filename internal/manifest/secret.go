package manifest

import (
	"encoding/base64"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// SecretValues returns a Secret's values as the API server would store them. Its error
// holds none of them.
func SecretValues(secret *yaml.Node) (map[string][]byte, error) {
	values := map[string][]byte{}
	for _, field := range []string{"data", "stringData"} {
		for key, value := range node.Fields(node.Get(secret, field)) {
			if err := naming.CheckKey(key); err != nil {
				return nil, fmt.Errorf("in %s, %w", field, err) // not quoted: a mistyped "key=value" is all key
			}
			var err error
			if values[key] = []byte(node.Text(value)); field == "data" {
				values[key], err = base64.StdEncoding.DecodeString(node.Text(value))
			}
			if err != nil || value.Kind != yaml.ScalarNode {
				return nil, fmt.Errorf("%s.%s is not a value that the API server would take", field, key)
			}
		}
	}
	return values, nil
}
