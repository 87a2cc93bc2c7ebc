package spec

import (
	"cmp"
	"slices"

	"mintage.dev/mintage/internal/report"
)

// Source is one entry of a source, such as a *Passwd.
type Source interface{ Footprint() Footprint }

// Footprint is what an entry gives, stores and reads, as far as the config tells.
type Footprint struct {
	At report.Place
	// Gives are its keys in the generated object, unless only its files can tell.
	Gives []Output
	// Stores are its entries in the store, and Rotates the keys by which a rotate
	// token may name it.
	Stores, Rotates []string
	Reads           []Input
	// Path is the file, folder or glob that it reads.
	Path string
	// Follows says that an edit of the entry, or of a value that it reads, changes
	// its value at the next run.
	Follows bool
	// Renewal says how its stored values are replaced when they are due.
	Renewal Renewal
	// Computed says that the keys which it doesn't store are made from stored values
	// at every run, so that "store import" leaves them out.
	Computed bool
	// Type is the type that it gives a Secret whose config names none.
	Type string
}

// Renewal is how an entry gets a new value.
type Renewal int

// The renewals. "mint --due" rotates only what is renewed ByMinting.
const (
	ByPerson   Renewal = iota // a person gives it
	ByChart                   // it is pinned, and a chart draws it
	ByRollover                // it is a CA, and its users must trust the next one first
	ByInputs                  // it changes with its inputs, and only then
	ByMinting
)

// Output is a key of the generated object.
type Output struct {
	Entry
	StoredAs string // the entry of the store that it comes from, or ""
}

// Input is a key or a stored value of some Secret. The Ref is the entry's own.
type Input struct {
	Secret *Ref
	Key    string
}

// Entry is what most entries have: the key that it fills, or in a template the
// field's name, and where it is written.
type Entry struct {
	Key string       `json:"key,omitempty"`
	At  report.Place `json:"-"`
}

// unstored is the footprint of an entry whose value is made at every run.
func (e Entry) unstored() Footprint { return Footprint{At: e.At, Gives: []Output{{Entry: e}}} }

// stored is the footprint of an entry whose value is kept under its own key.
func (e Entry) stored() Footprint {
	return Footprint{At: e.At, Gives: []Output{{e, e.Key}}, Stores: []string{e.Key}, Rotates: []string{e.Key}}
}

func (f Footprint) withPath(path string) Footprint {
	f.Path = path
	return f
}

func (f Footprint) renewed(by Renewal) Footprint {
	f.Renewal = by
	return f
}

func (f Footprint) computed() Footprint {
	f.Computed = true
	return f
}

func (f Footprint) following(inputs ...Input) Footprint {
	f.Reads, f.Follows = inputs, true
	return f
}

// Key returns the first key that the entry gives, or "".
func (f Footprint) Key() string {
	if len(f.Gives) == 0 {
		return ""
	}
	return f.Gives[0].Key
}

// HasKey reports whether the entry gives that key.
func (f Footprint) HasKey(key string) bool {
	return slices.ContainsFunc(f.Gives, func(o Output) bool { return o.Key == key })
}

func compareSources(a, b Source) int {
	x, y := a.Footprint(), b.Footprint()
	return cmp.Or(cmp.Compare(x.Key(), y.Key()), cmp.Compare(x.Path, y.Path))
}

// FirstStoreUse returns the place of the first entry that needs the store.
func (s *Sources) FirstStoreUse() (at report.Place, ok bool) {
	for _, source := range s.All() {
		if f := source.Footprint(); len(f.Stores)+len(f.Reads) > 0 {
			return f.At, true
		}
	}
	return at, false
}

// eachRef visits every mention of a Secret.
func (s *Sources) eachRef(visit func(*Ref)) {
	for _, source := range s.All() {
		for _, input := range source.Footprint().Reads {
			visit(input.Secret)
		}
	}
}

// Omits reports whether the generator leaves a key out of its object.
func (g *Generator) Omits(key string) bool {
	return slices.ContainsFunc(g.Omit, func(omitted Entry) bool { return omitted.Key == key })
}

func (s *Sources) footprints() []Footprint {
	sources := s.All()
	all := make([]Footprint, len(sources))
	for i, source := range sources {
		all[i] = source.Footprint()
	}
	return all
}

func checkKeys(d *decoder, footprints []Footprint) {
	outputs, stored := make([]Entry, 0, len(footprints)), []Entry(nil)
	for _, f := range footprints {
		for _, o := range f.Gives {
			outputs = append(outputs, o.Entry)
		}
		for _, key := range f.Stores {
			stored = append(stored, Entry{key, f.At})
		}
	}
	before := d.errors
	eachRepeat(outputs, func(first, again Entry) {
		d.errorAt(again.At, "the key %q also comes from %s; keep one of them", again.Key, first.At.Field)
	})
	if d.errors > before {
		return
	}
	eachRepeat(stored, func(first, again Entry) {
		d.errorAt(again.At, "this and %s would share the store's entry %q; rename one of them", first.At.Field, again.Key)
	})
}

func eachRepeat(all []Entry, found func(first, again Entry)) {
	firsts := make(map[string]int, len(all))
	for i, e := range all {
		if first, ok := firsts[e.Key]; ok {
			found(all[first], e)
		} else if e.Key != "" {
			firsts[e.Key] = i
		}
	}
}
