package spec

import "mintage.dev/mintage/internal/naming"

// Supplied is a value from outside, which a user puts into the store.
type Supplied struct{ Entry }

func (s *Supplied) Footprint() Footprint {
	f := s.stored()
	f.Rotates = nil
	return f
}

func supplied() shape[Supplied] {
	return within(listedKey(), func(s *Supplied) *Entry { return &s.Entry })
}

// listedKey is a key that stands alone in a list.
func listedKey() shape[Entry] {
	return within(text(naming.CheckKey), func(e *Entry) *string { return &e.Key }).then(func(v value, e *Entry) { e.At = v.at })
}
