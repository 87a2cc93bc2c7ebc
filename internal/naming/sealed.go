package naming

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
)

// A SealedSecret stands for the Secret that the sealed-secrets controller makes of it.
const (
	SealedSecret           = "SealedSecret"
	SealedSecretAPIVersion = "bitnami.com/v1alpha1"
)

// AnnotationCiphertext holds the content hash of a sealed Secret whose suffix is
// another, so that an edit of its data can still be told.
const AnnotationCiphertext = "mintage.dev/ciphertext-hash"

// IsSealedSecret reports whether a resource is a SealedSecret.
func IsSealedSecret(doc *yaml.Node) bool {
	return node.Text(doc, "kind") == SealedSecret && node.Text(doc, "apiVersion") == SealedSecretAPIVersion
}

// sealedContent is the content of a SealedSecret's Secret, as ciphertext.
func sealedContent(doc *yaml.Node) Content {
	return Content{Kind: Secret, Type: node.Text(doc, "spec", "template", "type"), Data: node.StringMap(node.Get(doc, "spec", "encryptedData"))}
}
