package generators

import (
	"context"

	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// IDOf returns the entry of the store for one of a generator's keys. With no key it
// stands for the generator's Secret.
func IDOf(g *spec.Generator, key string) store.ID {
	return store.ID{Name: g.Name, Namespace: g.Namespace, Key: key}
}

// IDsOf returns the entries that inputs name.
func IDsOf(inputs []spec.Input) (ids []store.ID) {
	for _, input := range inputs {
		ids = append(ids, idIn(*input.Secret, input.Key))
	}
	return ids
}

// Needs returns the entries of the store that a generator's config says it may read or mint.
func Needs(g *spec.Generator) []store.ID {
	var ids []store.ID
	for _, source := range g.All() {
		f := source.Footprint()
		for _, key := range f.Stores {
			ids = append(ids, IDOf(g, key))
		}
		ids = append(ids, IDsOf(f.Reads)...)
	}
	return ids
}

// AllNeeds is Needs with the entries that only the generator's files name. Some may repeat.
func AllNeeds(ctx context.Context, g Generator, files *Files) ([]store.ID, error) {
	ids := Needs(g.Generator)
	for _, source := range g.All() {
		read, err := Reads(ctx, g, source, files)
		if err != nil {
			return nil, err
		}
		ids = append(ids, read...)
	}
	return ids, nil
}

// Reads returns the values that one of a generator's entries is made from: those
// of its footprint, and then those that only its files name.
func Reads(ctx context.Context, g Generator, source spec.Source, files *Files) (ids []store.ID, err error) {
	ids = IDsOf(source.Footprint().Reads)
	var more []store.ID
	if reads := entryOf(source).moreReads; reads != nil {
		more, err = reads(ctx, g, files)
	}
	return append(ids, more...), err
}
