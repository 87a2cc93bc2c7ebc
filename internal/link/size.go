package link

import (
	"encoding/json"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

// checkAnnotations refuses too many annotations, and warns of an object that
// client-side apply can't copy into one.
func checkAnnotations(o *lineage.Named, log *report.Log) {
	own := annotationBytes(o.Item.Doc)
	switch {
	case own > naming.MaxAnnotations:
		log.Errorf(o.At, "%s has %d bytes of annotations, over the API server's limit of 256 KiB; shorten them", o, own)
	case own+appliedBytes(o.Item.Doc) > naming.MaxAnnotations:
		log.Warnf(o.At, "%s is too large for client-side apply, which copies it into an annotation; use kubectl apply --server-side", o)
	}
}

func annotationBytes(doc *yaml.Node) (size int) {
	for key, value := range node.Fields(node.Get(doc, "metadata", "annotations")) {
		size += len(key) + len(value.Value)
	}
	return size
}

// appliedBytes is the size of the annotation that client-side apply adds.
func appliedBytes(doc *yaml.Node) int {
	// kubectl may add a namespace.
	return len("kubectl.kubernetes.io/last-applied-configuration") + len(`"namespace":"",`) + naming.MaxLabel + jsonBytes(doc)
}

func jsonBytes(n *yaml.Node) int {
	if n = node.Resolve(n); n.Kind == yaml.ScalarNode {
		if len(n.Value) <= naming.MaxName {
			return len(n.Value) + len(`""`) // escapes add little to so short a text
		}
		quoted, _ := json.Marshal(n.Value) // a string always encodes.
		return len(quoted)
	}
	size := len("{}")
	for _, child := range n.Content {
		size += jsonBytes(child) + len(",")
	}
	return size
}
