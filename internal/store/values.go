package store

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/parallel"
)

// Get returns the value that Obtain selected in this Tx, or else the newest. It
// may be empty.
func (tx *Tx) Get(id ID) (Value, error) {
	e, err := readable(tx.entry(id))
	if err == nil {
		err = tx.entries.checkDeparted(e)
	}
	if err != nil {
		return Value{}, err
	}
	return e.valueOf(id, e.inUse())
}

// Previous returns the value before the one that Get returns, or that one if
// there is none.
func (tx *Tx) Previous(id ID) (Value, error) {
	e, err := readable(tx.entry(id))
	if err != nil {
		return Value{}, err
	}
	v, err := e.valueOf(id, e.previous())
	if err == nil {
		v.Outdated, v.origin.previous = e.inUse() != e.Value, true
	}
	return v, err
}

// Holds reports whether Obtain would do without minting, inputs aside.
func (tx *Tx) Holds(id ID, token string) bool {
	e, err := tx.entry(id)
	if err != nil {
		return true
	}
	g, err := Request{Token: token}.choose(e)
	return g != nil || err != nil
}

// Update overwrites the value that Get returns, or makes a first one. It is no
// rotation: no history is kept and nothing is made again. With equal bytes it
// writes nothing and needs no lock.
func (tx *Tx) Update(id ID, source string, value []byte) (Value, error) {
	e, err := readable(tx.entry(id))
	if err != nil {
		return Value{}, err
	}
	g := e.inUse()
	if v, err := e.valueOf(id, g); g != nil && (err != nil || bytes.Equal(v.Bytes, value)) {
		return v, err
	}
	if err := tx.mayWrite(id.String()); err != nil {
		return Value{}, err
	}
	if g == nil {
		tx.changes.noteMinting(id, e, Request{Token: e.latestToken()}.cause(e))
		g = e.newGeneration(source, e.latestToken())
		e.Value = g
	}
	tx.changes.note(id, ActionUpdate, CauseInput)
	if err := e.put(g, value); err != nil {
		return Value{}, err
	}
	return e.valueOf(id, g)
}

// Recompose overwrites the value that Obtain returned for a request, whose inputs
// have changed without a rotation. It is no rotation itself: what was made from it
// finds its own inputs changed, and decides likewise.
func (tx *Tx) Recompose(r Request, id ID, value []byte) (Value, error) {
	e, err := tx.entry(id)
	if err == nil {
		err = tx.mayWrite(id.String())
	}
	if err != nil {
		return Value{}, err
	}
	g := e.inUse()
	if g.Recipe, err = tx.vol.cipher.Encrypt(r.fingerprint()); err == nil {
		g.Inputs = r.storedInputs()
		err = e.put(g, value)
	}
	if err != nil {
		return Value{}, err
	}
	tx.changes.note(id, ActionRemake, CauseInput)
	return e.valueOf(id, g)
}

// Reissue overwrites the first of the values that Obtain returned for a request, as with
// a new certificate for the same key. Nothing that was made from it is minted again.
func (tx *Tx) Reissue(r Request, value []byte) (Value, error) {
	id := r.IDs[0]
	e, err := tx.entry(id)
	if err == nil {
		err = tx.mayWrite(id.String())
	}
	if err != nil {
		return Value{}, err
	}
	g := e.inUse()
	g.Inputs = r.storedInputs()
	if err := e.put(g, value); err != nil {
		return Value{}, err
	}
	tx.changes.note(id, ActionRemake, CauseRenewed)
	return e.valueOf(id, g)
}

// Known reports whether the store held a value of the entry at any time before
// this Tx. It is true for an entry that can't be read, which has its own error.
func (tx *Tx) Known(id ID) bool {
	e, err := readable(tx.entry(id))
	return err != nil || slices.ContainsFunc(e.generations(), func(g *generation) bool { return !e.isMintedNow(g) })
}

// NeverHeld reports whether the store is sure that an entry never had a value.
// It can't be after an edit by hand, a purge, or without an identity.
func (tx *Tx) NeverHeld(id ID, value []byte) bool {
	e, err := readable(tx.entry(id))
	return err == nil && !e.isEdited() && !slices.ContainsFunc(e.generations(), func(g *generation) bool {
		if wasOverwritten := g.Revision == "" || !strings.HasPrefix(g.Serial, g.Revision); g.Erased || wasOverwritten {
			return true
		}
		held, err := e.valueOf(id, g)
		return err != nil || bytes.Equal(held.Bytes, value)
	})
}

// Version returns a public word that changes when the newest value does, or ""
// if there is none. It needs no identity, and survives Encrypt and Rekey. Two
// edits by hand of a plain value have one version: there, compare the values.
func (tx *Tx) Version(id ID) string {
	if tx.open() != nil {
		return ""
	}
	switch e, err := tx.entries.load(id.Normal()); {
	case err != nil || e.Value == nil:
		return ""
	case !e.isEdited():
		return e.Value.Revision
	case tx.vol.encrypted() && e.stray == "":
		return digest(e.content)[:16]
	default:
		return "edited" // the digest of a plain value would not be safe to publish
	}
}

// IsSuperseded reports whether Obtain would make an entry's newest value again, since
// an input has been replaced. It needs no identity. reads are what the config makes the
// value from, and count if its record has no inputs, as after an import.
func (tx *Tx) IsSuperseded(id ID, reads []ID) bool {
	if tx.open() != nil {
		return false
	}
	e, err := tx.entries.load(id.Normal())
	if err != nil || e.Value == nil {
		return false
	}
	inputs := e.Value.Inputs
	if len(inputs) == 0 {
		for _, read := range reads {
			inputs = append(inputs, input{ID: read.Normal()})
		}
	}
	return slices.ContainsFunc(inputs, func(in input) bool {
		from, err := tx.entries.load(in.ID)
		if err != nil || from.inUse() == nil {
			return false
		}
		present := origin{from, from.inUse(), in.Previous}
		if in.Previous {
			present.generation = from.previous()
		}
		return present.supersedes(e.Value)
	})
}

// Prefetch reads and decrypts entries on all cores. Whatever goes wrong is left
// for the call that needs the value.
func (tx *Tx) Prefetch(ids []ID) {
	if len(ids) < 2 || tx.open() != nil {
		return
	}
	tx.files.expect(ids...)
	fetched := make([]map[string][]byte, len(ids))
	_ = parallel.Each(len(ids), func(i int) error {
		file := valueFile(ids[i])
		fetched[i] = map[string][]byte{}
		for _, name := range slices.Compact([]string{recordFile(file), file, tx.vol.stored(file)}) {
			if content, err := tx.files.snapshot.Read(name); err == nil {
				fetched[i][name] = content
			}
		}
		_, _ = tx.vol.cipher.Decrypt(file, fetched[i][tx.vol.stored(file)]) // the cipher keeps the result
		return nil
	})
	for _, files := range fetched {
		maps.Copy(tx.files.fetched, files)
	}
}
