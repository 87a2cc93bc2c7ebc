package generators

import (
	"fmt"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

func init() { implement(randomEntry) }

func randomEntry(r *spec.Random) entry {
	return entry{minted: true, resolve: single(func(t *task) (value, error) {
		request := store.Request{Source: "random", Recipe: fmt.Appendf(nil, "%d %s", r.Count, r.Encoding)}
		found, err := t.obtain(r.Key, request, func() ([]byte, error) {
			if r.Encoding == spec.UUID {
				return mint.UUID(t.Sys.Rand)
			}
			return mint.Bytes(t.Sys.Rand, r.Count, r.Encoding)
		})
		if found.RecipeChanged {
			t.drifted(found.ID, "has another size or encoding")
		}
		return valueOf(found), err
	})}
}
