package generators

import (
	"context"
	"reflect"

	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// entry is how to get the values of one entry of a source.
type entry struct {
	slow            []keyField // the private keys that minting it takes
	minted, outside bool       // as in Value
	// dictates is what the entry demands of its stored value, if that is not
	// simply random. Two entries can share a value only if they agree on it.
	dictates string

	resolve func(*task) error
	// outline replaces resolve when only a Secret's keys are wanted. Without it
	// they are those of the entry's footprint.
	outline func(*task) error
	// morePaths returns the files and globs that it reads besides its footprint's.
	morePaths func(dir string, files *Files) []string
	// moreReads returns the stored values that it reads besides its footprint's.
	moreReads func(context.Context, Generator, *Files) ([]store.ID, error)
}

// implementations has a function for each source of spec's table, by its type.
var implementations = map[reflect.Type]func(spec.Source) entry{}

// implement is called by each source's file, from init.
func implement[S spec.Source](describe func(S) entry) {
	implementations[reflect.TypeFor[S]()] = func(s spec.Source) entry { return describe(s.(S)) }
}

func entryOf(s spec.Source) entry { return implementations[reflect.TypeOf(s)](s) }

// single is the resolve function of an entry that gives one key.
func single(get func(*task) (value, error)) func(*task) error {
	return func(t *task) error {
		v, err := get(t)
		if err == nil {
			t.emit(t.Key(), v)
		}
		return err
	}
}
