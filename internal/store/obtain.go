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
	if i := slices.IndexFunc(chosen, func(g *generation) bool { return g != nil && g.isGiven() }); i >= 0 && absent.last() == nil && !absent.Lost {
		return fmt.Errorf("%s was put into the store without %s, and minting would replace both; "+
			"add that with %s, or drop the first with %s", r.IDs[i], absent.ID, tx.EntryCommand("set", absent.ID), tx.EntryCommand("rotate", r.IDs[i]))
	}
	why := r.cause(absent)
	if err := tx.checkDeparted(absent); err != nil && why != CauseToken {
		return err
	}
	if r.Mint == nil {
		return MissingError{absent.ID, why}
	}
	if err := tx.mayWrite(absent.String()); err != nil {
		return err
	}
	if why == CauseDeleted {
		tx.vol.warnf("the file of %s is gone from %s although its record is there, so the value is minted again; "+
			"if that is not meant, don't apply this, and restore the store from Git or a backup", absent.ID, tx.vol)
	}
	if alone := why == CauseDeleted || why == CauseRotated || absent.last() == nil; alone && r.Remake != nil && !slices.Contains(chosen[1:], nil) {
		return tx.remake(r, entries, chosen, why)
	}
	made, err := r.Mint()
	if err == nil && len(made) != len(r.IDs) {
		err = fmt.Errorf("%d values were minted for %v; this is a bug in Mintage", len(made), r.IDs)
	}
	for i := 0; err == nil && i < len(entries); i++ {
		if tx.noteMinting(r.IDs[i], entries[i], why); r.Source == SourceSet {
			tx.changes[entries[i].ID] = Change{r.IDs[i], ActionSupply, tx.changes[entries[i].ID].Reason}
		}
		chosen[i], err = tx.keep(r, entries[i], made[i])
	}
	return err
}

// remake makes a request's first value again from the others. One that was lost stays
// the same generation, so that nothing which was made from it is made again.
func (tx *Tx) remake(r Request, entries []*entry, chosen []*generation, why Cause) error {
	var others [][]byte
	for i, e := range entries[1:] {
		v, err := e.valueOf(e.ID, chosen[i+1])
		if err != nil {
			return err
		}
		others = append(others, v.Bytes)
	}
	made, err := r.Remake(others)
	if err != nil {
		return err
	}
	e := entries[0]
	tx.noteMinting(r.IDs[0], e, why)
	g := e.last()
	if g == nil || why == CauseRotated || r.supersedes(g) {
		chosen[0], err = tx.keep(r, e, made[0])
		return err
	}
	e.Earlier, e.Value, chosen[0] = e.Earlier[:len(e.Earlier)-1], g, g
	g.Reason, g.Erased = "", false
	return e.put(g, made[0])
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
	tx.note(id, ActionRemake, CauseInput)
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
	tx.note(id, ActionRemake, CauseRenewed)
	return e.valueOf(id, g)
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
	if tx.vol.store.vault != nil && r.Mint != nil && e.Value != nil && e.Private != e.isPrivate() {
		// The config has begun or ceased to withhold the value, so it moves.
		if err := tx.mayWrite(e.String()); err != nil {
			return Value{}, err
		}
		e.noteEdit()
		e.place(e.Value, e.content)
	}
	e.selected = g
	v, err := e.valueOf(id, g)
	if err == nil && len(v.Bytes) == 0 && !r.AllowEmpty {
		return Value{}, fmt.Errorf("%s in %s is empty; restore it, or delete it if a new value is wanted", e.fileOf(g), tx.vol)
	}
	// A value that was found or given has no fingerprint, but this run may have seen an input change.
	v.InputsChanged = g.Recipe == nil && !v.Minted && slices.ContainsFunc(r.Inputs, tx.wasOverwritten)
	if v.Outdated = v.Outdated && isBehind; err != nil || r.Recipe == nil || g.Recipe == nil {
		return v, err
	}
	recorded, err := tx.vol.cipher.Decrypt(e.recordFile, g.Recipe)
	if present := r.fingerprint(); len(recorded) == len(present) {
		v.RecipeChanged = !bytes.Equal(recorded[:sha256.Size], present[:sha256.Size])
		v.InputsChanged = !bytes.Equal(recorded[sha256.Size:], present[sha256.Size:])
		v.OtherInputs = slices.ContainsFunc(r.storedInputs(), func(now input) bool {
			return !slices.ContainsFunc(g.Inputs, func(was input) bool { return was.ID == now.ID && was.Previous == now.Previous })
		})
	}
	return v, err
}

// wasOverwritten reports whether this run gave an input other bytes without rotating it.
func (tx *Tx) wasOverwritten(in Value) bool {
	action := tx.changes[in.ID.Normal()].Action
	return !in.Minted && (action == ActionUpdate || action == ActionRemake)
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
