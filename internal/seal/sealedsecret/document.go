package sealedsecret

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// The annotations that widen a SealedSecret's scope.
const (
	namespaceWide = "sealedsecrets.bitnami.com/namespace-wide"
	clusterWide   = "sealedsecrets.bitnami.com/cluster-wide"
)

// Binding is what a SealedSecret must be called for its values to open. The scope
// strict binds both fields, namespace-wide the first, and cluster-wide none.
type Binding struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

func (b Binding) label() []byte {
	if b.Name == "" {
		return []byte(b.Namespace)
	}
	return []byte(b.Namespace + "/" + b.Name)
}

// Data is the sealed data of a Secret. Its JSON is kept in stores, so the field
// names are fixed.
type Data struct {
	// Key is the fingerprint of the controller's key.
	Key string `json:"key"`
	Binding
	Values map[string]string `json:"values"`
}

// Convert turns a Secret without data into a SealedSecret with these.
func (d *Data) Convert(doc *yaml.Node) {
	node.Delete(doc, "metadata", "annotations", namespaceWide)
	node.Delete(doc, "metadata", "annotations", clusterWide)
	switch {
	case d.Namespace == "":
		node.SetText(doc, "true", "metadata", "annotations", clusterWide)
	case d.Name == "":
		node.SetText(doc, "true", "metadata", "annotations", namespaceWide)
	}

	// The template's name and namespace stay as they were sealed when a host
	// changes the object's own, so they tell that it did.
	template, metadata := node.Mapping(), node.Mapping()
	node.Append(template, "metadata", metadata)
	node.Append(metadata, "name", node.String(node.Text(doc, "metadata", "name")))
	if d.Name != "" {
		node.SetText(metadata, d.Name, "name")
	}
	if d.Namespace != "" {
		node.Append(metadata, "namespace", node.String(d.Namespace))
	}
	for _, field := range []string{"labels", "annotations"} {
		values := node.StringMap(node.Get(doc, "metadata", field))
		maps.DeleteFunc(values, func(key, _ string) bool { return !isForSecret(key) })
		node.Append(metadata, field, node.FromStringMap(values))
	}
	for _, field := range []string{"type", "immutable"} {
		if value := node.Get(doc, field); value != nil {
			node.Append(template, field, value)
			node.Remove(doc, field)
		}
	}

	spec := node.Mapping()
	node.Append(spec, "encryptedData", node.FromStringMap(d.Values))
	node.Append(spec, "template", template)
	node.SetText(doc, naming.SealedSecretAPIVersion, "apiVersion")
	node.SetText(doc, naming.SealedSecret, "kind")
	node.Append(doc, "spec", spec)
}

func isForSecret(key string) bool {
	return !manifest.IsHostAnnotation(key) && key != naming.AnnotationNeedsHash && key != naming.AnnotationCiphertext
}

// CheckBinding reports a SealedSecret that a host has renamed or moved further
// than its scope allows.
func CheckBinding(doc *yaml.Node) error {
	if node.Text(doc, "metadata", "annotations", clusterWide) == "true" {
		return nil
	}
	sealedFor := func(field string) string { return node.Text(doc, "spec", "template", "metadata", field) }
	if was, now := sealedFor("namespace"), node.Text(doc, "metadata", "namespace"); was != now {
		return fmt.Errorf("it was sealed for the namespace %s and has since been moved to %q, where its scope won't let it open; "+
			"run Mintage after whatever moves it, or set the scope cluster-wide", was, now)
	}
	if sealedFor("name") != node.Text(doc, "metadata", "name") && node.Text(doc, "metadata", "annotations", namespaceWide) != "true" {
		return errors.New("it has been renamed since it was sealed, and under the scope strict it won't open; " +
			"run Mintage after whatever renames it, or set the scope namespace-wide")
	}
	return nil
}

// UpdateTemplate gives the Secret the name, label and annotations that a run has
// given its SealedSecret.
func UpdateTemplate(doc *yaml.Node) {
	metadata := node.Own(doc, "spec", "template", "metadata")
	if name := node.Text(doc, "metadata", "name"); name != node.Text(metadata, "name") {
		node.SetText(metadata, name, "name")
	}
	isMintages := func(key string) bool {
		return isForSecret(key) && (strings.HasPrefix(key, "mintage.dev/") || naming.IsProvenance(key))
	}
	for _, field := range []string{"labels", "annotations"} {
		was, now := node.StringMap(node.Get(metadata, field)), map[string]string{}
		for key, value := range was {
			if !isMintages(key) {
				now[key] = value
			}
		}
		for key, value := range node.Fields(node.Get(doc, "metadata", field)) {
			if isMintages(key) {
				now[key] = value.Value
			}
		}
		if !maps.Equal(was, now) {
			node.Set(metadata, field, node.FromStringMap(now))
		}
	}
}
