package store

import (
	"cmp"
	"time"
)

// Status is what an audit needs to know of a value. It takes no identity to learn.
type Status struct {
	// Serial tells the value from the entry's others. It is "" if there is no value.
	Serial string
	// Since is when the value was made, or for one that was found, a time when it
	// was there. It and Expires are zero if they are unknown.
	Since, Expires time.Time
	// Exposed says that a recipient who could read the value has been removed.
	Exposed bool
	// Outdated says that the store has a value for a later token.
	Outdated bool
	// Superseded says that the config has a new token, so the next mint replaces the value.
	Superseded bool
}

// Expect names the entries that are about to be read, so that a store in Vault
// can fetch them at once.
func (ed *Editor) Expect(ids []ID) { ed.files.expect(ids...) }

// Status describes the value that a config with a rotate token selects. If the
// token is new, that is the value which it is about to replace.
func (ed *Editor) Status(id ID, token string) (Status, error) {
	e, err := readable(ed.entries.get(id))
	if err != nil {
		return Status{}, err
	}
	g, err := Request{Token: token}.choose(e)
	if g = cmp.Or(g, e.Value); g == nil || err != nil {
		return Status{}, err
	}
	return Status{
		Serial: g.Serial, Since: g.since(), Expires: e.expiryOf(g), Exposed: ed.vol.isExposed(g),
		Outdated: g != e.Value, Superseded: token != "" && !e.hasToken(token),
	}, nil
}

func (g *generation) since() time.Time { return cmp.Or(g.Since, g.Created) }

// expiryOf returns a value's end. The record doesn't know it for one that was put
// there by hand, and then it takes an identity.
func (e *entry) expiryOf(g *generation) time.Time {
	if g != e.Value || g.Source != "" && !e.isEdited() {
		return g.Expires
	}
	value, _ := e.valueOf(e.ID, g)
	return expiry(value.Bytes)
}

// Retire has the run make an entry's value again, as after Editor.Rotate. It does
// nothing unless the value is still the one with that serial.
func (tx *Tx) Retire(id ID, serial string) error {
	e, err := tx.entry(id)
	if err != nil || e.Value == nil || e.Value.Serial != serial {
		return err
	}
	if err := tx.mayWrite(id.String()); err != nil {
		return err
	}
	tx.entries.adoptFound()
	e.retire(byRotate)
	return nil
}
