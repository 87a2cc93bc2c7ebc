// Package link is the stage that points references and placeholders at the final
// names, names the Jobs that ask for it, and records who uses what.
package link

import (
	"iter"
	"slices"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/parallel"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/report"
)

// Index holds the references of a run's resources. Each resource is walked once.
type Index struct {
	table *refs.Table
	users []*user
}

// user is a resource, with what it refers to.
type user struct {
	*input.Resource
	found refs.Found
	// isTimed says that it has a hook, a wave or a weight.
	isTimed bool
	spots   []*spot
	// spotAt has the spots by their paths.
	spotAt map[string]*spot
	// hasMemo says that an earlier run has noted its spots, and damagedMemo that
	// they could not be read.
	hasMemo, damagedMemo bool

	// uses are its links to generated objects.
	uses []use
	// strangers are the objects that it names and the run didn't generate, by
	// kind and name alone.
	strangers map[input.Address]bool
}

// use is a reference to a generated object.
type use struct {
	object *lineage.Named
	// template is the pod template that the reference is in, if any.
	template refs.Template
}

// NewIndex finds the references and placeholders in resources. It edits nothing.
func NewIndex(resources []*input.Resource, table *refs.Table, log *report.Log) *Index {
	index := &Index{table: table, users: make([]*user, len(resources))}
	for i, res := range resources {
		index.users[i] = &user{Resource: res}
	}
	report.Each(log, index.users, func(u *user, log *report.Log) {
		if u.IsLive() {
			warnOfDisputedKeys(u.Resource, log)
			u.read(table)
		}
	})
	found := make([]refs.Found, len(resources))
	for i, u := range index.users {
		found[i] = u.found
	}
	refs.Settle(found)
	return index
}

// read notes what the later steps need to know of the resource.
func (u *user) read(table *refs.Table) {
	if u.isTimed = timingOf(u.Resource) != (timing{}); !u.skipsReferences() {
		u.found = table.Find(u.Doc)
		u.findSpots()
	}
}

// usersOf returns the live resources. They are those of the index, in order, and
// then new ones. What the run has made since is walked now.
func (index *Index) usersOf(resources []*input.Resource) []*user {
	users := make([]*user, len(resources))
	copy(users, index.users)
	parallel.Small(len(resources), func(i int) {
		if res := resources[i]; res.Made && res.IsLive() {
			users[i] = &user{Resource: res}
			users[i].read(index.table)
		}
	})
	return slices.DeleteFunc(users, func(u *user) bool { return u == nil || !u.IsLive() })
}

// Wants yields each resource with each object that it asks for.
func (index *Index) Wants() iter.Seq2[*input.Resource, input.Address] {
	return func(yield func(*input.Resource, input.Address) bool) {
		for _, u := range index.users {
			for _, ref := range u.found.Refs {
				if !ref.Output && !yield(u.Resource, u.addressOf(ref)) {
					return
				}
			}
			for _, s := range u.spots {
				for _, p := range s.placeholders {
					// A resource without a namespace may be of cluster scope, but rarely is.
					if !yield(u.Resource, u.nearby(p.kind, p.name)) {
						return
					}
				}
			}
		}
	}
}

func (u *user) skipsReferences() bool { return u.Annotation(naming.AnnotationSkipReferences) == "true" }

// nearby returns the address of an object in the user's own namespace.
func (u *user) nearby(kind, name string) input.Address {
	return input.Address{Kind: kind, Namespace: u.Home(), Name: name}
}

// addressOf returns what a reference asks for.
func (u *user) addressOf(ref refs.Ref) input.Address {
	at := u.nearby(ref.Kind, ref.Name)
	switch ref.Scope {
	case refs.Same:
	case refs.Named:
		at.Namespace = input.Effective(ref.Namespace)
	case refs.Anywhere, refs.Every:
		at.Namespace = input.AnyNamespace
	}
	return at
}

func (u *user) addStranger(kind, name string) {
	if u.strangers == nil {
		u.strangers = map[input.Address]bool{}
	}
	u.strangers[input.Address{Kind: kind, Name: name}] = true
}

func (u *user) hasStranger(kind, name string) bool {
	return u.strangers[input.Address{Kind: kind, Name: name}]
}
