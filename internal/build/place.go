package build

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/report"
)

// Place gives each object that has no namespace that of its users. wants yields
// each resource with each address that it refers to.
func Place(objects []*Object, existing []*input.Existing, wants iter.Seq2[*input.Resource, input.Address], log *report.Log) {
	free, placed := make(input.Catalog[*Object], 2*len(objects)), input.Catalog[*input.Identity]{}
	for _, o := range objects {
		switch {
		case o.Base == nil && o.Namespace == "" && !o.IsLok8s() && !o.HostMerges && o.distribution() == nil:
			free.Add(o)
		case o.Base == nil || !o.Base.Orphan:
			placed.Add(o.ID())
		}
	}
	if len(free) == 0 {
		return
	}
	for _, e := range existing {
		if !e.Earlier && !e.Orphan {
			placed.Add(e.ID())
		}
	}

	// For each object, the namespaces of its users: spelled out, and as written.
	homes := make(map[*Object]map[string]string, len(objects))
	for user, want := range wants {
		if want.Namespace == input.AnyNamespace || len(placed.Lookup(want)) > 0 {
			continue
		}
		for _, o := range input.Prefer(free.Lookup(want.Anywhere()), func(o *Object) bool { return o.Pkg == user.Pkg }) {
			if homes[o] == nil {
				homes[o] = map[string]string{}
			}
			if want.Namespace != user.Home() || user.Namespace != "" {
				homes[o][want.Namespace] = want.Namespace
			} else if _, ok := homes[o][want.Namespace]; !ok {
				homes[o][want.Namespace] = ""
			}
		}
	}

	for _, o := range objects {
		switch namespaces := slices.Sorted(maps.Keys(homes[o])); len(namespaces) {
		case 0:
		case 1:
			o.Namespace = homes[o][namespaces[0]]
		default:
			log.Errorf(o.At, "%s has no namespace, and its users are in several (%s); use distribute to give each a copy", o, strings.Join(namespaces, ", "))
			o.Withheld = true // so that it causes no further errors
		}
	}
}
