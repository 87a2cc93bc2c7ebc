// Package drift compares two renders of one chart, to find what the chart draws at
// random. It tells where they differ, and never what stands there.
package drift

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/link"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/report"
)

// Secret is a Secret whose values differ.
type Secret struct {
	Name, Namespace string
	Keys            []string
}

// Compare returns the Secrets to pin. It warns of each difference that would remain.
func Compare(one, two []*yaml.RNode, table *refs.Table, log *report.Log) (secrets []Secret) {
	pairs := pairUp(one, two, log)
	for _, p := range pairs {
		if keys := p.drawnKeys(); len(keys) > 0 {
			secrets = append(secrets, Secret{p.one.Name, p.one.Namespace, keys})
		}
	}
	for _, p := range pairs {
		settled := p.settledFields(secrets, table)
		eachDifference(p.one.Doc, p.two.Doc, p.one.AtField(""), func(at report.Place) {
			if !settled[at.Field] {
				log.Warnf(at, "this differs too, and only the values of a Secret can be pinned; give it a fixed value in the chart's values")
			}
		})
	}
	return secrets
}

// pair is one resource in both renders.
type pair struct{ one, two *input.Resource }

func pairUp(one, two []*yaml.RNode, log *report.Log) (pairs []pair) {
	const alone = "only the %s render has this resource; if its name is random, fix that in the chart's values"
	unpaired := map[report.Resource][]*input.Resource{} // hooks may repeat a name
	var seconds []*input.Resource
	for _, item := range two {
		res := input.NewResource(item.YNode())
		unpaired[res.Resource], seconds = append(unpaired[res.Resource], res), append(seconds, res)
	}
	for _, item := range one {
		res := input.NewResource(item.YNode())
		if others := unpaired[res.Resource]; len(others) > 0 {
			pairs, unpaired[res.Resource] = append(pairs, pair{res, others[0]}), others[1:]
		} else {
			log.Warnf(res.At(), alone, "first")
		}
	}
	for _, res := range seconds {
		if len(unpaired[res.Resource]) > 0 {
			log.Warnf(res.At(), alone, "second")
		}
	}
	return pairs
}

// drawnKeys returns the keys of a Secret that both renders have, with other bytes.
func (p pair) drawnKeys() (keys []string) {
	if !p.one.HoldsData() || p.one.Kind != naming.Secret {
		return nil
	}
	one, two := build.ValuesOf(naming.ContentOf(p.one.Doc)), build.ValuesOf(naming.ContentOf(p.two.Doc))
	for _, key := range slices.Sorted(maps.Keys(one)) {
		if other, ok := two[key]; ok && !bytes.Equal(one[key], other) {
			keys = append(keys, key)
		}
	}
	return keys
}

// settledFields returns the paths of the fields that pinning the Secrets makes equal.
func (p pair) settledFields(pinned []Secret, table *refs.Table) map[string]bool {
	settled := map[string]bool{}
	for _, key := range p.drawnKeys() {
		for _, field := range input.DataFields {
			settled[report.Place{Field: field}.Child(key).Field] = true
		}
	}
	for _, ref := range table.Find(p.one.Doc).Refs {
		template, inTemplate := ref.Template()
		isNamed := func(s Secret) bool {
			return s.Name == ref.Name && cmp.Or(s.Namespace, p.one.Namespace) == cmp.Or(p.one.Namespace, s.Namespace)
		}
		if !inTemplate || ref.Kind != naming.Secret || !slices.ContainsFunc(pinned, isNamed) {
			continue
		}
		annotations := report.Place{Field: template.Path()}.Child("metadata").Child("annotations")
		for key := range template.Annotations(p.one.Doc) {
			settled[annotations.Child(key).Field] = link.IsChecksum(key)
		}
	}
	return settled
}

// eachDifference visits the deepest fields in which two nodes differ.
func eachDifference(a, b *yaml.Node, at report.Place, visit func(report.Place)) {
	switch a, b = node.Resolve(a), node.Resolve(b); {
	case a == nil || b == nil || a.Kind != b.Kind || a.Kind == yaml.SequenceNode && len(a.Content) != len(b.Content):
		visit(at)
	case a.Kind == yaml.SequenceNode:
		for i := range a.Content {
			eachDifference(a.Content[i], b.Content[i], at.Index(i), visit)
		}
	case a.Kind == yaml.MappingNode:
		others := maps.Collect(node.Fields(b))
		for key, value := range node.Fields(a) {
			eachDifference(value, others[key], at.Child(key), visit)
			delete(others, key)
		}
		for _, key := range slices.Sorted(maps.Keys(others)) {
			visit(at.Child(key))
		}
	case !node.Equal(a, b):
		visit(at)
	}
}
