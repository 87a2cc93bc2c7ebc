package link

import (
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

// NameJobs gives the Jobs that ask for it a suffix from their pod template,
// which the API server lets nobody change.
func NameJobs(resources []*input.Resource, log *report.Log) {
	for _, res := range resources {
		if !res.IsLive() || !hashesItsName(res) {
			continue
		}
		plain, _ := res.WithoutRecordedHash()
		at := res.AtField("metadata.name")
		switch longest := naming.MaxLabel - naming.SuffixLength; {
		case plain == "":
			log.Errorf(at, "a Job with %s needs a name; give it one", naming.AnnotationHashName)
		case len(plain) > longest:
			log.Errorf(at, "the name has %d characters, and with its suffix the API server allows a Job %d; shorten it", len(plain), longest)
		default:
			hash := naming.Suffix(appendCanonical(nil, res.Field("spec", "template")))
			res.Rename(plain + "-" + hash)
			res.SetAnnotation(naming.AnnotationHash, hash)
		}
	}
}

func isJob(res *input.Resource) bool { return res.Kind == "Job" && res.Group() == "batch" }

func hashesItsName(res *input.Resource) bool {
	return isJob(res) && res.Annotation(naming.AnnotationHashName) == "true"
}

// appendCanonical spells out a node whatever its key order, style and comments.
func appendCanonical(out []byte, n *yaml.Node) []byte {
	switch n = node.Resolve(n); {
	case node.IsNull(n):
		return append(out, "null"...)
	case n.Kind == yaml.ScalarNode:
		return strconv.AppendQuoteToASCII(out, n.Value)
	case n.Kind == yaml.SequenceNode:
		out = append(out, '[')
		for _, item := range n.Content {
			out = appendCanonical(out, item)
		}
		return append(out, ']')
	}
	var fields []string
	for key, value := range node.Fields(n) {
		fields = append(fields, string(appendCanonical(strconv.AppendQuoteToASCII(nil, key), value)))
	}
	slices.Sort(fields)
	out = append(out, '{')
	for _, field := range fields {
		out = append(out, field...)
	}
	return append(out, '}')
}
