package input

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

// Encrypted are the resources that someone else has encrypted with SOPS, as they
// were before the run. Their MAC covers every field, so no edit may be written back.
type Encrypted []original

type original struct {
	res         *Resource
	doc         *yaml.Node
	isGenerated bool
}

func (p *Package) encrypted() (all Encrypted) {
	for _, res := range p.Resources {
		if !p.Host.WritesBack || !res.IsLive() || res.Field("sops", "mac") == nil {
			continue
		}
		// Mintage seals so that the metadata may change.
		isGenerated := res.HoldsData() && IsConfigOwner(ownerOf(res))
		if !isGenerated || node.Text(res.Doc, "sops", "mac_only_encrypted") != "true" {
			all = append(all, original{res, node.Clone(res.Doc), isGenerated})
		}
	}
	return all
}

// Restore undoes the run's edits. They can do without marks of provenance; any
// other edit is an error.
func (all Encrypted) Restore(log *report.Log) {
	for _, was := range all {
		if was.isGenerated && (was.res.Made || was.res.Removed) {
			continue // its config has replaced it whole
		}
		eachChange(was.doc, was.res.Doc, was.res.At(), func(at report.Place) {
			log.Errorf(at, "this field must change, but the document is encrypted with SOPS, and an edit would break its MAC, so that it no longer opens; "+
				"render without writing back, move the field to a file that is not encrypted, or give the object a plain name with disableNameSuffixHash")
		})
		was.res.Doc = was.doc
	}
}

// eachChange visits the fields that were added or changed, but for provenance.
func eachChange(before, after *yaml.Node, at report.Place, visit func(report.Place)) {
	switch after, items := node.Resolve(after), node.Items(node.Resolve(before)); {
	case node.Equal(before, after):
	case after.Kind == yaml.MappingNode:
		for key, value := range node.Fields(after) {
			if !naming.IsProvenance(key) {
				eachChange(node.Get(before, key), value, at.Child(key), visit)
			}
		}
	case after.Kind == yaml.SequenceNode && len(items) == len(after.Content):
		for i, item := range after.Content {
			eachChange(items[i], item, at.Index(i), visit)
		}
	default:
		visit(at)
	}
}
