package input

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// The owners of generated objects that no config made.
const (
	// OwnerAuthor owns a hand-written object that asks for a hash.
	OwnerAuthor    = "hand-written"
	ownerKustomize = "kustomize"
)

// OwnerComment marks lok8s's objects in place. They may carry no label or
// annotation of Mintage's, and yet the next run must tell them from hand-written ones.
const OwnerComment = "# " + naming.AnnotationGenerator + ": "

// OwnerName returns a config's name as generated objects record it.
func OwnerName(kind, namespace, name string) string {
	if Effective(namespace) == DefaultNamespace {
		return kind + "/" + name
	}
	return kind + "/" + namespace + "/" + name
}

// ownerOf returns who generated a ConfigMap or Secret, or "".
func ownerOf(res *Resource) string {
	if node.Text(res.Doc, "metadata", "labels", naming.LabelGenerated) == "true" {
		return res.Annotation(naming.AnnotationGenerator)
	}
	if owner, ok := strings.CutPrefix(res.Field("kind").LineComment, OwnerComment); ok {
		return strings.TrimSpace(owner)
	}
	return ""
}

// IsConfigOwner reports whether an owner is a config, which wrote the whole object.
func IsConfigOwner(owner string) bool { return strings.Contains(owner, "/") }

// IsOutput reports whether a run has written or named an object.
func IsOutput(doc *yaml.Node) bool { return ownerOf(&Resource{Doc: doc}) != "" }
