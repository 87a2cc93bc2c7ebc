package check

import (
	"encoding/base64"
	"maps"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// config is a ConfigMap or Secret as a manifest or the cluster has it.
type config struct {
	// from is the object itself, or the SealedSecret that it will be made from.
	from cluster.ID
	// secretType, immutable and hash are empty if they are left out.
	secretType, immutable, hash string
	values                      map[string]value
	// encrypted says that only the keys of values can be compared.
	encrypted bool
}

// value is what the API server keeps under a key. To it, moving a key from a
// ConfigMap's data to its binaryData is a change.
type value struct {
	bytes  string
	binary bool
}

func configOf(id cluster.ID, doc *yaml.Node) *config {
	c := &config{from: id, encrypted: node.Get(doc, "sops") != nil, hash: node.Text(doc, "metadata", "annotations", naming.AnnotationHash)}
	content := naming.ContentOf(doc)
	if id.IsSealed() {
		content = naming.Content{Kind: cluster.Secret, StringData: map[string]string{}}
		maps.Copy(content.StringData, node.StringMap(node.Get(doc, "spec", "encryptedData")))
		doc, c.encrypted = node.Get(doc, "spec", "template"), true
		maps.Copy(content.StringData, node.StringMap(node.Get(doc, "data")))
	}
	c.secretType, c.immutable, c.values = node.Text(doc, "type"), node.Text(doc, "immutable"), valuesOf(content)
	return c
}

func valuesOf(c naming.Content) map[string]value {
	values, encoded, text := map[string]value{}, c.BinaryData, c.Data
	if c.Kind == cluster.Secret {
		encoded, text = c.Data, c.StringData
	}
	for key, base := range encoded {
		// What isn't base64 is the API server's to refuse.
		decoded, _ := base64.StdEncoding.DecodeString(base)
		values[key] = value{string(decoded), c.Kind == cluster.ConfigMap}
	}
	for key, bytes := range text {
		values[key] = value{bytes: bytes}
	}
	return values
}

// patchesSecret reports whether a SealedSecret only adds keys to a Secret that has others.
func patchesSecret(doc *yaml.Node) bool {
	const patch = "sealedsecrets.bitnami.com/patch"
	return node.Text(doc, "metadata", "annotations", patch) == "true" ||
		node.Text(doc, "spec", "template", "metadata", "annotations", patch) == "true"
}
