package generators

import (
	"context"

	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// Needs returns the entries of the store that a generator's config says it may read or mint.
func Needs(g *spec.Generator) []store.ID {
	var ids []store.ID
	for _, source := range g.All() {
		f := source.Footprint()
		for _, key := range f.Stores {
			ids = append(ids, store.ID{Name: g.Name, Namespace: g.Namespace, Key: key})
		}
		for _, input := range f.Reads {
			ids = append(ids, idIn(*input.Secret, input.Key))
		}
	}
	return ids
}

// AllNeeds is Needs with the entries that only the generator's files name.
func AllNeeds(ctx context.Context, g Generator, files *Files) ([]store.ID, error) {
	ids := Needs(g.Generator)
	for _, source := range g.All() {
		if more := entryOf(source).moreReads; more != nil {
			read, err := more(ctx, g, files)
			if err != nil {
				return nil, err
			}
			ids = append(ids, read...)
		}
	}
	return ids, nil
}
