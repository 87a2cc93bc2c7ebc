package generators

import (
	"errors"
	"fmt"

	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

func init() { implement(suppliedEntry) }

func suppliedEntry(s *spec.Supplied) entry {
	return entry{resolve: single(func(t *task) (value, error) {
		found, err := t.Store.Get(t.id(s.Key))
		if answer, ok := t.Answers[t.id(s.Key).Normal()]; errors.Is(err, store.ErrMissing) && !t.Frozen && (ok || t.Preview && t.Answers != nil) {
			found, err = t.obtain(s.Key, store.Request{Source: store.SourceSet}, func() ([]byte, error) {
				if ok {
					return answer, nil
				}
				return standIn(t)
			})
		}
		switch {
		case errors.Is(err, store.ErrMissing):
			err = fmt.Errorf("the value of %s comes from outside, and the store doesn't have it; supply it with %s", t.id(s.Key), t.Store.Hints().Entry("set", t.id(s.Key)))
		case err == nil && len(found.Bytes) == 0 && found.Source == "":
			err = fmt.Errorf("the stored value of %s is empty; restore its file, or supply it with %s", found.ID, t.Store.Hints().Entry("set", found.ID))
		}
		return valueOf(found), err
	})}
}

// Origin says where the next value of a stored entry would come from.
type Origin int

// The origins.
const (
	Unknown Origin = iota // a variable, a command, or a config that was not seen
	Minted
	Supplied
)

// Origins returns the origin of the entries that generators store, by their normal IDs.
func Origins(generators []*spec.Generator) map[store.ID]Origin {
	origins := map[store.ID]Origin{}
	for _, g := range generators {
		for _, source := range g.All() {
			f, origin := source.Footprint(), Unknown
			if e := entryOf(source); len(f.Rotates) == 0 {
				origin = Supplied
			} else if e.minted || !e.outside {
				origin = Minted
			}
			for _, key := range f.Stores {
				id := IDOf(g, key).Normal()
				origins[id] = max(origins[id], origin)
			}
		}
	}
	return origins
}
