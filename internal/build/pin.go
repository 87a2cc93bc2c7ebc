package build

import (
	"cmp"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
)

// Pinned is the annotation of a Secret that holds pinned values, so that a later run
// which sees its users can replace their checksums.
const Pinned = "mintage.dev/pinned"

// Draws returns, for each generator that pins values, the Secret that it merges onto.
func Draws(all []*input.Generator, existing []*input.Existing) map[*input.Generator]generators.Draw {
	pinning := input.Filter(all, func(g *input.Generator) bool { return len(g.Pin) > 0 })
	if len(pinning) == 0 {
		return nil
	}
	bases, draws := input.Catalog[*Object]{}, map[*input.Generator]generators.Draw{}
	bases.Add(basesAmong(existing)...)
	for _, g := range pinning {
		found := findBases(g, bases)
		if len(found) != 1 {
			continue // the merge reports that
		}
		base := found[0].Base.Item
		draws[g] = generators.Draw{Name: base.Name, Namespace: cmp.Or(base.Namespace, base.Implied), Values: ValuesOf(naming.ContentOf(base.Doc))}
	}
	return draws
}

// ValuesOf returns the bytes of every key, as the API server would store them.
func ValuesOf(c naming.Content) map[string][]byte {
	values := map[string][]byte{}
	for _, key := range KeysOf(c) {
		values[key], _ = ValueOf(c, key)
	}
	return values
}
