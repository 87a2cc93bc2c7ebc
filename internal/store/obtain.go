package store

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
)

// Obtain returns a value for each of r.IDs, minting them if need be.
func (tx *Tx) Obtain(r Request) (values []Value, err error) {
	entries, chosen := make([]*entry, len(r.IDs)), make([]*generation, len(r.IDs))
	for i, id := range r.IDs {
		if entries[i], err = tx.entry(id); err != nil {
			return nil, err
		}
		if chosen[i], err = r.choose(entries[i]); err != nil {
			return nil, err
		}
	}
	if slices.Contains(chosen, nil) {
		if err := tx.mint(r, entries, chosen); err != nil {
			return nil, err
		}
	}
	values = make([]Value, len(entries))
	for i, e := range entries {
		if values[i], err = tx.serve(r, r.IDs[i], e, chosen[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// mint gives all entries of a request a new value, and puts the new generations in chosen.
func (tx *Tx) mint(r Request, entries []*entry, chosen []*generation) error {
	absent := entries[slices.Index(chosen, nil)]
	if i := slices.IndexFunc(chosen, func(g *generation) bool { return g != nil && g.isGiven() }); i >= 0 && absent.last() == nil {
		return fmt.Errorf("%s was put into the store without %s, and minting would replace both; "+
			"add that with \"mintage store set\", or drop the first with \"mintage store rotate\"", r.IDs[i], absent.ID)
	}
	if r.Mint == nil {
		return missing(absent.ID)
	}
	if err := tx.mayWrite(absent.String()); err != nil {
		return err
	}
	made, err := r.Mint()
	if err == nil && len(made) != len(r.IDs) {
		err = fmt.Errorf("%d values were minted for %v; this is a bug in Mintage", len(made), r.IDs)
	}
	why := r.cause(absent)
	for i := 0; err == nil && i < len(entries); i++ {
		tx.noteMinting(r.IDs[i], entries[i], why)
		chosen[i], err = tx.keep(r, entries[i], made[i])
	}
	return err
}

// keep stores a minted value.
func (tx *Tx) keep(r Request, e *entry, value []byte) (g *generation, err error) {
	g = e.newGeneration(r.Source, r.token(e))
	g.Inputs = r.storedInputs()
	if len(r.IDs) > 1 {
		for _, id := range r.IDs {
			g.Group = append(g.Group, id.Key)
		}
	}
	if r.Recipe != nil {
		if g.Recipe, err = tx.vol.cipher.Encrypt(r.fingerprint()); err != nil {
			return nil, err
		}
	}
	if g.Replaces {
		tx.entries.adoptFound()
	}
	if r.isBehind(e) {
		if r.Renew && e.selected != nil && e.selected != e.Value {
			e.selected.Reason = byRestore // so that it is not chosen again
		}
		g.Retired, g.Reason = tx.vol.now, byBranch
		e.Earlier = slices.Insert(e.Earlier, 0, g)
	} else {
		e.retire(r.reason(e))
		e.Value = g
	}
	return g, e.put(g, value)
}

// serve returns the chosen generation of an entry.
func (tx *Tx) serve(r Request, id ID, e *entry, g *generation) (Value, error) {
	isBehind := r.isBehind(e)
	if g != e.Value && isBehind {
		tx.note(id, ActionReturn, CauseToken)
	} else if g != e.Value && r.Mint != nil {
		// The inputs are again those that g was made from, so g becomes the newest value.
		if err := tx.mayWrite(e.String()); err != nil {
			return Value{}, err
		}
		if err := e.revive(g, byInput); err != nil {
			return Value{}, err
		}
		tx.note(id, ActionReturn, CauseInput)
	}
	e.selected = g
	v, err := e.valueOf(id, g)
	if err == nil && len(v.Bytes) == 0 && !r.AllowEmpty {
		return Value{}, fmt.Errorf("%s in %s is empty; restore it, or delete it if a new value is wanted", e.fileOf(g), tx.vol)
	}
	if v.Outdated = v.Outdated && isBehind; err != nil || r.Recipe == nil || g.Recipe == nil {
		return v, err
	}
	recorded, err := tx.vol.cipher.Decrypt(e.recordFile, g.Recipe)
	if present := r.fingerprint(); len(recorded) == len(present) {
		v.RecipeChanged = !bytes.Equal(recorded[:sha256.Size], present[:sha256.Size])
		v.InputsChanged = !bytes.Equal(recorded[sha256.Size:], present[sha256.Size:])
	}
	return v, err
}

// fingerprint is the digest of the recipe followed by that of the inputs.
func (r Request) fingerprint() []byte {
	recipe, inputs := sha256.Sum256(r.Recipe), sha256.New()
	var digests []string
	for _, v := range r.Inputs {
		digests = append(digests, digest(v.Bytes))
	}
	slices.Sort(digests) // the order of a config's fields doesn't matter
	for _, d := range digests {
		inputs.Write([]byte(d))
	}
	return inputs.Sum(recipe[:])
}
