package engine

import (
	"slices"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/report"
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
	// IsNew says that the store held none of the object's values before.
	IsNew bool

	item *input.Resource
}

func objectChanges(values []store.Change, named []*lineage.Named) (changes []ObjectChange) {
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
		for _, m := range makersOf(n) {
			for _, value := range m.Values {
				if slices.ContainsFunc(value.Stored, func(id store.ID) bool { return causes[id.Normal()] != "" }) {
					keys = append(keys, value.Key)
				}
				isNew = isNew && !slices.ContainsFunc(value.Stored, func(id store.ID) bool { return causes[id.Normal()] != store.CauseNew })
			}
		}
		if len(keys) == 0 && n.Object != nil && n.Object.IsFirstSealed {
			keys = build.KeysOf(n.Object.Content)
		}
		if len(keys) > 0 {
			object := report.Resource{APIVersion: "v1", Kind: n.Kind, Name: n.Plain, Namespace: n.Namespace}
			changes = append(changes, ObjectChange{object, n.Name, input.SortedSet(keys), isNew, n.Item})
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
