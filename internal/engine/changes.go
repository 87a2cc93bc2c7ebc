package engine

import (
	"slices"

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
	// IsNew says that the store shows no sign of an earlier render of the object.
	IsNew bool

	item *input.Resource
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
		keys, isNew := changedEarlier(n.Item.Doc)
		if n.Object != nil && len(n.Object.ChangedKeys) > 0 {
			keys, isNew = append(keys, n.Object.ChangedKeys...), false
		}
		var own, borrowed []store.ID
		for _, m := range makersOf(n) {
			for _, value := range m.Values {
				if slices.ContainsFunc(value.Stored, func(id store.ID) bool { return causes[id.Normal()] != "" }) {
					keys = append(keys, value.Key)
				}
				for _, id := range value.Stored {
					switch id = id.Normal(); {
					case causes[id] == "" && tx.WasOnlySet(id):
					case id == store.ID{Name: m.Generator.Name, Namespace: m.Generator.Namespace, Key: id.Key}.Normal():
						own = append(own, id)
					default:
						borrowed = append(borrowed, id)
					}
				}
			}
		}
		if len(own) == 0 { // another Secret's values tell less of an object's age
			own = borrowed
		}
		isNew = isNew && !slices.ContainsFunc(own, func(id store.ID) bool { return causes[id] != store.CauseNew })
		if len(keys) == 0 && n.Object != nil && n.Object.IsFirstSealed {
			keys = build.KeysOf(n.Object.Content)
		}
		if len(keys) > 0 {
			object := report.Resource{APIVersion: "v1", Kind: n.Kind, Name: n.Plain, Namespace: n.Namespace}
			changes = append(changes, ObjectChange{object, n.Name, sorted.Set(keys), isNew, n.Item})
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
