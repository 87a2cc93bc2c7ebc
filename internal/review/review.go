// Package review compares the manifests that a run would give with earlier ones,
// and prints the difference for a person or a program.
//
// A Summary holds no value of a Secret. It knows Secrets and Jobs by their plain
// names, since their suffixes are digests of such values.
package review

import (
	"cmp"
	"slices"

	"mintage.dev/mintage/internal/store"
)

// Summary is what "mintage plan" says. Programs read its JSON, so the fields
// are fixed.
type Summary struct {
	Values   []Value  `json:"values"`
	Objects  []Object `json:"objects"`
	Restarts []ID     `json:"restarts"`
	// Manual is set by "mint --due" alone.
	Manual []Manual `json:"manual,omitempty"`
}

// IsEmpty reports whether nothing would change.
func (s *Summary) IsEmpty() bool { return len(s.Values)+len(s.Objects)+len(s.Restarts) == 0 }

// Value is what would happen to an entry of the store.
type Value struct {
	Namespace string       `json:"namespace"`
	Secret    string       `json:"secret"`
	Key       string       `json:"key"`
	Action    store.Action `json:"action"`
	Reason    store.Cause  `json:"reason"`
}

// Manual is a value that is due, and that is left to a person.
type Manual struct {
	Namespace string `json:"namespace"`
	Secret    string `json:"secret"`
	Key       string `json:"key"`
	// Reason says why it is due, and Manual why it is left.
	Reason string `json:"reason"`
	Manual string `json:"manual"`
}

// ID names a resource, without a suffix and with its namespace spelled out.
type ID struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// String returns "Kind namespace/name".
func (id ID) String() string { return id.Kind + " " + id.Namespace + "/" + id.Name }

func compareIDs(a, b ID) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// SortedIDs sorts ids, and drops those that repeat.
func SortedIDs(ids []ID) []ID {
	slices.SortFunc(ids, compareIDs)
	return slices.Compact(ids)
}

// Action is what would happen to an object.
type Action string

// The actions.
const (
	Create Action = "create"
	Change Action = "change"
	Remove Action = "remove"
)

// Object is what would happen to a ConfigMap or Secret.
type Object struct {
	ID
	Action Action `json:"action"`
	// MayBeNew says of a Change that only a baseline could tell it from a Create.
	MayBeNew bool `json:"mayBeNew,omitempty"`
	// Keys are those that are added, changed or removed.
	Keys []string `json:"keys"`
	// Uncertain are those of Keys that are sealed, and may hold what they did.
	Uncertain []string `json:"uncertain,omitempty"`
	// Fields names what differs beside the data.
	Fields []string `json:"fields,omitempty"`
	// Diff is a unified diff of a ConfigMap, with a file for each key.
	Diff string `json:"diff,omitempty"`
	// Unmoved are the users that do not restart for the new data.
	Unmoved []ID `json:"-"`
}

// Summarize says what changes from a baseline to the manifests of a run, in
// which the store's values change as given. Without a baseline it lists the
// objects that hold those values.
func Summarize(values []Value, before, after *Manifests) *Summary {
	s := &Summary{Values: append([]Value{}, values...), Objects: []Object{}, Restarts: []ID{}}
	slices.SortStableFunc(s.Values, func(a, b Value) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Secret, b.Secret), cmp.Compare(a.Key, b.Key))
	})
	if before == nil {
		s.Objects = append(s.Objects, objectsWithNewValues(after)...)
	} else {
		s.Objects = append(s.Objects, changedObjects(before, after)...)
		s.Restarts = append(s.Restarts, changedWorkloads(before, after)...)
	}
	slices.SortFunc(s.Objects, func(a, b Object) int { return compareIDs(a.ID, b.ID) })
	s.addUsers(before, after)
	return s
}

// addUsers sorts the users of changed data into those that restart and the rest.
// Where the baseline shows a workload, its pod template has decided already.
func (s *Summary) addUsers(before, after *Manifests) {
	restarts := map[ID]bool{}
	for _, id := range s.Restarts {
		restarts[id] = true
	}
	for i := range s.Objects {
		o := &s.Objects[i]
		if len(o.Keys) == 0 || o.Action == Remove || o.Action == Create && before != nil {
			continue
		}
		for _, u := range after.usesOf(o.ID) {
			switch isUnknown := before == nil || before.leavesOut(u.user.Kind); {
			case isUnknown && u.rolls:
				s.Restarts = append(s.Restarts, u.user.ID)
			case o.Action == Change && !restarts[u.user.ID] && (isUnknown || before.resources[u.user.key()] != nil):
				o.Unmoved = append(o.Unmoved, u.user.ID)
			}
		}
		o.Unmoved = SortedIDs(o.Unmoved)
	}
	s.Restarts = SortedIDs(s.Restarts)
}
