package review

import (
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spelling"
)

// WarnOfSlips warns of the items in a file of manifests that a mistake keeps from
// being compared with the resources of a run.
func WarnOfSlips(file string, before, after *Manifests, log *report.Log) {
	type place struct{ namespace, name string }
	unmatched := map[place][]*resource{}
	for _, r := range after.all {
		if at := (place{r.Namespace, r.Name}); before.resources[r.key()] == nil {
			unmatched[at] = append(unmatched[at], r)
		}
	}
	for _, old := range before.nameless {
		if node.Text(old.doc, "metadata", "generateName") == "" {
			log.Warnf(report.Place{File: file, Line: old.doc.Line}, "this item has no metadata.name, so it is left out; add one")
		}
	}
	for _, old := range before.all {
		if after.resources[old.key()] != nil {
			continue
		}
		for _, r := range unmatched[place{old.Namespace, naming.Plain(old.Name)}] {
			if r.group == old.group && spelling.IsSlip(old.Kind, r.Kind) || r.Kind == old.Kind && isSlipOfGroup(old.group, r.group) {
				log.Warnf(report.Place{File: file, Line: old.doc.Line}, `this item is not compared with %s, which has another kind or API group; did you mean "apiVersion: %s" and "kind: %s"?`,
					r.ID, node.Text(r.doc, "apiVersion"), node.Text(r.doc, "kind"))
			}
		}
	}
}

// isSlipOfGroup also takes "v1" for "apps/v1". It leaves a kind that two groups have, such as Service.
func isSlipOfGroup(typed, meant string) bool {
	return spelling.IsSlip(typed, meant) || typed == "" && (meant == "apps" || meant == "batch")
}
