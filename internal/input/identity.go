package input

import (
	"cmp"
	"slices"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
)

// Identity is what a ConfigMap or Secret keeps through the stages of a run.
type Identity struct {
	// Plain is its name without a hash.
	Kind, Plain, Namespace string
	// Implied is the namespace that the user gave for objects which write none.
	Implied string
	// Aliases are the other names by which references may know it.
	Aliases []string
	At      report.Place
	Pkg     string
	// Owner says who generated it. It is "" for a hand-written object.
	Owner string
	// Hashed says that the name gets a suffix.
	Hashed bool
	// Unstamped says that it, and so its users, carry no provenance.
	Unstamped bool
}

// ID lets a Catalog hold any type that embeds an Identity.
func (id *Identity) ID() *Identity { return id }

func (id *Identity) String() string {
	return report.Resource{Kind: id.Kind, Name: id.Plain, Namespace: id.Namespace}.String()
}

// Home returns the namespace that the object will be in.
func (id *Identity) Home() string { return cmp.Or(id.Namespace, id.Implied, DefaultNamespace) }

// Address returns what a reference to the plain name says.
func (id *Identity) Address() Address { return Address{id.Kind, id.Home(), id.Plain} }

// IsGenerated reports whether references to the object follow its name.
func (id *Identity) IsGenerated() bool { return id.Owner != "" }

// Address is what a reference says. The namespace is spelled out, or is AnyNamespace.
type Address struct{ Kind, Namespace, Name string }

// AnyNamespace is the namespace of an address that doesn't tell one.
const AnyNamespace = ""

// Anywhere returns the address without its namespace.
func (a Address) Anywhere() Address { return Address{a.Kind, AnyNamespace, a.Name} }

type identified interface {
	comparable
	ID() *Identity
}

// Catalog finds objects by any name that they have had.
type Catalog[T identified] map[Address][]T

// Add enters objects under all their names.
func (c Catalog[T]) Add(objects ...T) {
	for _, o := range objects {
		id := o.ID()
		for _, name := range append([]string{id.Plain}, id.Aliases...) {
			for _, namespace := range []string{id.Home(), AnyNamespace} {
				at := Address{id.Kind, namespace, name}
				if n := len(c[at]); n == 0 || c[at][n-1] != o {
					c[at] = append(c[at], o)
				}
			}
		}
	}
}

// Lookup returns the objects that an address may mean. A name with a suffix that
// no object has is taken for an earlier generation.
func (c Catalog[T]) Lookup(at Address) []T {
	if found := c[at]; len(found) > 0 {
		return found
	}
	plain, _, ok := naming.Split(at.Name)
	if !ok {
		return nil
	}
	at.Name = plain
	return Filter(c[at], func(o T) bool { return o.ID().IsGenerated() })
}

// Filter returns the candidates that pass a test, in a new slice.
func Filter[T any](candidates []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(candidates), func(c T) bool { return !keep(c) })
}

// Prefer is Filter, unless that leaves nothing.
func Prefer[T any](candidates []T, better func(T) bool) []T {
	if len(candidates) > 1 && slices.ContainsFunc(candidates, better) {
		return Filter(candidates, better)
	}
	return candidates
}
