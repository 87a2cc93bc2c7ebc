package generators

import (
	"slices"
	"strings"
	"sync"

	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// Privacy returns the function for store.Options.IsPrivate. A value is private if
// its generator stores it and doesn't put it in the Secret. For an entry of another
// generator, what was decided before holds, or else what its key usually means.
// The generators are asked for only when they are needed.
func Privacy(generators func() []*spec.Generator) func(id store.ID, source string, before bool) bool {
	decided := sync.OnceValue(func() map[store.ID]bool {
		private := map[store.ID]bool{}
		for _, g := range generators() {
			for _, source := range g.All() {
				f := source.Footprint()
				for _, key := range f.Stores {
					id := IDOf(g, key).Normal()
					private[id] = private[id] || !isGiven(g, f, key)
				}
			}
		}
		return private
	})
	return func(id store.ID, source string, before bool) bool {
		if private, ok := decided()[id]; ok {
			return private
		}
		return before || id.Key == spec.CAKeyKey || source == htpasswdSource && !strings.HasSuffix(id.Key, spec.LineSuffix)
	}
}

// isGiven reports whether a stored value goes into the Secret. Only its first
// output is the value itself: another may be derived, as a public key is.
func isGiven(g *spec.Generator, f spec.Footprint, key string) bool {
	i := slices.IndexFunc(f.Gives, func(o spec.Output) bool { return o.StoredAs == key })
	return i >= 0 && !g.Omits(f.Gives[i].Key)
}
