package spec

import "mintage.dev/mintage/internal/naming"

// Supplied is a value from outside, which a user puts into the store.
type Supplied struct{ Entry }

func (s *Supplied) Footprint() Footprint {
	f := s.stored()
	f.Rotates = nil
	return f
}

const suppliedDoc = `A list of keys whose values come from outside, such as a vendor's API key. Give each value with
'mintage store set', with 'mintage store import', or at the prompt of 'mintage mint'. Until then a
render fails, and prints the command to run. Mintage never mints or rotates such a value.`

func supplied() shape[Supplied] {
	return within(listedKey(), func(s *Supplied) *Entry { return &s.Entry })
}

// listedKey is a key that stands alone in a list.
func listedKey() shape[Entry] {
	return within(text(naming.CheckKey), func(e *Entry) *string { return &e.Key }).then(func(v value, e *Entry) { e.At = v.at })
}
