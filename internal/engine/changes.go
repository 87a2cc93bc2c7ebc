package engine

import (
	"slices"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/store"
)

// ObjectChange is an object of the output that holds a value which changes.
type ObjectChange struct {
	// Resource has the plain name. A Secret's FullName ends in a digest of its
	// values, and is not for showing.
	report.Resource
	FullName string
	// Keys are sorted.
	Keys []string
	Age  Age

	item *input.Resource
}

// Age is what the store tells of an earlier render of an object. The greatest of several holds.
type Age int

// The ages.
const (
	AgeNew     Age = iota // it holds none of the object's values
	AgeUnknown            // it holds only values that a person set, before or after a first render
	AgeOld
)

func ageOf(ids []store.ID, causes map[store.ID]store.Cause, tx *store.Tx) (age Age) {
	for _, id := range ids {
		switch {
		case causes[id] == store.CauseNew:
		case causes[id] == "" && tx.WasOnlySet(id):
			age = AgeUnknown
		default:
			return AgeOld
		}
	}
	return age
}

func objectChanges(values []store.Change, named []*lineage.Named, tx *store.Tx) (changes []ObjectChange) {
	causes := map[store.ID]store.Cause{}
	for _, change := range values {
		causes[change.Normal()] = change.Reason
	}
	for _, n := range named {
		if !n.InOutput() {
			continue
		}
		keys, age := changedEarlier(n.Item.Doc)
		if n.Object != nil && len(n.Object.ChangedKeys) > 0 {
			keys, age = append(keys, n.Object.ChangedKeys...), AgeOld
		}
		var own, borrowed []store.ID
		for _, m := range makersOf(n) {
			for _, value := range m.Values {
				if slices.ContainsFunc(value.Stored, func(id store.ID) bool { return causes[id.Normal()] != "" }) {
					keys = append(keys, value.Key)
				}
				for _, id := range value.Stored {
					if id = id.Normal(); id == generators.IDOf(m.Generator.Generator, id.Key).Normal() {
						own = append(own, id)
					} else {
						borrowed = append(borrowed, id)
					}
				}
			}
		}
		if len(own) == 0 { // another Secret's values tell less of an object's age
			own = borrowed
		}
		age = max(age, ageOf(own, causes, tx))
		if len(keys) == 0 && n.Object != nil && n.Object.IsFirstSealed {
			keys = build.KeysOf(n.Object.Content)
		}
		if len(keys) > 0 {
			object := report.Resource{APIVersion: "v1", Kind: n.Kind, Name: n.Plain, Namespace: n.Namespace}
			changes = append(changes, ObjectChange{object, n.Name, sorted.Set(keys), age, n.Item})
		}
	}
	return changes
}

func makersOf(n *lineage.Named) []build.Maker {
	if n.Object == nil {
		return nil
	}
	return n.Object.Makers
}
