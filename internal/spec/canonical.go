package spec

import (
	"cmp"
	"encoding/json"
	"slices"
	"sort"
)

// Canonical returns the part of g that decides its data, in bytes that don't
// depend on places, shorthands or the order of entries, which hosts change.
// They hold literal values, so they are as secret as those are.
//
// Stores keep digests of them: a field added later must be left out while it
// has its default.
func (g *Generator) Canonical() []byte {
	var s Sources
	_ = json.Unmarshal(encode(g.Sources), &s) // a deep copy
	for _, r := range sourceTable() {
		r.sort(&s)
	}
	for _, source := range s.All() {
		if composite, ok := source.(interface{ sortParts() }); ok {
			composite.sortParts()
		}
	}
	s.eachRef(func(r *Ref) { r.Namespace = cmp.Or(r.Namespace, defaultNamespace) })

	tokens := map[string]string{}
	for _, r := range g.Rotate {
		tokens[r.Key] = r.Token
	}
	return encode(struct {
		Kind      string `json:"kind"`
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
		Sources
		RawEnvs bool              `json:"rawEnvs,omitempty"`
		Rotate  map[string]string `json:"rotate,omitempty"`
		Omit    []Entry           `json:"omit,omitempty"`
		Decrypt bool              `json:"decrypt,omitempty"`
	}{g.Kind, g.Name, cmp.Or(g.Namespace, defaultNamespace), s, len(g.Envs) > 0 && g.EnvFormat == EnvFormatRaw, tokens, sorted(g.Omit), g.Decrypts()})
}

// Borrowed returns what other generators say of the values that g's entries
// follow, so that a digest of it changes with an edit there. generatorsOf
// returns the generators of a Secret, in the order in which they apply.
func (g *Generator) Borrowed(generatorsOf func(Ref) []*Generator) (said [][]byte) {
	for _, r := range sourceTable() {
		for _, source := range slices.SortedFunc(slices.Values(r.appendEntries(nil, &g.Sources)), compareSources) {
			if f := source.Footprint(); f.Follows && len(f.Reads) > 0 {
				said = append(said, borrowedBy(source, generatorsOf, map[Source]bool{}))
			}
		}
	}
	return said
}

func borrowedBy(source Source, generatorsOf func(Ref) []*Generator, seen map[Source]bool) (said []byte) {
	if seen[source] {
		return nil
	}
	seen[source] = true
	// The order must not be the config's, which hosts change.
	for _, input := range slices.SortedFunc(slices.Values(source.Footprint().Reads), compareInputs) {
		for _, g := range generatorsOf(Ref{input.Secret.Name, cmp.Or(input.Secret.Namespace, defaultNamespace)}) {
			said = append(said, g.Token(input.Key)...)
			for _, lender := range g.All() {
				if f := lender.Footprint(); f.Follows && f.HasKey(input.Key) {
					said = slices.Concat(said, encode(lender), borrowedBy(lender, generatorsOf, seen))
				}
			}
		}
	}
	return said
}

func compareInputs(a, b Input) int {
	return cmp.Or(cmp.Compare(a.Secret.Name, b.Secret.Name), cmp.Compare(a.Secret.Namespace, b.Secret.Namespace), cmp.Compare(a.Key, b.Key))
}

func encode(value any) []byte {
	encoded, _ := json.Marshal(value) // only strings, numbers and booleans.
	return encoded
}

const defaultNamespace = "default"

// sorted returns a copy of a source, by key.
func sorted[T any, P hasEntry[T]](list []T) []T {
	return sortedBy(append([]T(nil), list...), func(a, b *T) int { return cmp.Compare(P(a).entry().Key, P(b).entry().Key) })
}

// sortedBy sorts a list of sources in place. slices.SortFunc would be compiled
// anew for each type of source, and make the program a megabyte larger.
func sortedBy[T any](list []T, compare func(a, b *T) int) []T {
	sort.Slice(list, func(i, j int) bool { return compare(&list[i], &list[j]) < 0 })
	return list
}
