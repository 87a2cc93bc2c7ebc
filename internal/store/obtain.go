package store

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
)

// Obtain returns a value for each of r.IDs, minting them if need be.
func (tx *Tx) Obtain(r Request) (values []Value, err error) {
	o := order{Request: r, tx: tx, entries: make([]*entry, len(r.IDs)), chosen: make([]*generation, len(r.IDs))}
	for i, id := range r.IDs {
		if o.entries[i], err = tx.entry(id); err != nil {
			return nil, err
		}
		if o.chosen[i], err = r.choose(o.entries[i]); err != nil {
			return nil, err
		}
	}
	if slices.Contains(o.chosen, nil) {
		if err := o.mint(); err != nil {
			return nil, err
		}
	}
	values = make([]Value, len(r.IDs))
	for i, id := range r.IDs {
		if values[i], err = o.serve(id, o.entries[i], o.chosen[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// order is a request that is being served.
type order struct {
	Request
	tx      *Tx
	entries []*entry      // one for each of IDs
	chosen  []*generation // for each entry; nil while its value is to be minted
}

// mint gives all entries a new value.
func (o order) mint() error {
	absent := o.entries[slices.Index(o.chosen, nil)]
	if i := slices.IndexFunc(o.chosen, func(g *generation) bool { return g != nil && g.isGiven() }); i >= 0 && absent.last() == nil && !absent.Lost {
		return fmt.Errorf("%s was put into the store without %s, and minting would replace both; "+
			"add that with %s, or drop the first with %s", o.IDs[i], absent.ID, o.tx.Hints().Entry("set", absent.ID), o.tx.Hints().Entry("rotate", o.IDs[i]))
	}
	why := o.cause(absent)
	if err := o.tx.entries.checkDeparted(absent); err != nil && why != CauseToken {
		return err
	}
	if b := o.tx.vol.store.vault; b != nil && why == CauseDeleted {
		return b.errGone(absent.ID, o.tx.Hints())
	}
	if o.Mint == nil {
		return MissingError{absent.ID, why}
	}
	if err := o.tx.mayWrite(absent.String()); err != nil {
		return err
	}
	if absent.MovedTo != nil && absent.Value == nil {
		to := o.tx.entries.destination(absent)
		o.tx.vol.warnf("%s was moved to %s, so it gets a new value; if an application still uses the old one, move it back with %s",
			absent.ID, to, o.tx.Hints().Command("move", secretOf(to), secretOf(absent.ID), "--force"))
	}
	if why == CauseDeleted {
		o.tx.vol.warnf("the file of %s is gone from %s although its record is there, so the value is minted again; "+
			"if that is not meant, don't apply this, and restore the store from Git or a backup", absent.ID, o.tx.vol)
	}
	if alone := why == CauseDeleted || why == CauseRotated || absent.last() == nil; alone && o.Remake != nil && !slices.Contains(o.chosen[1:], nil) {
		return o.remake(why)
	}
	if i := slices.IndexFunc(o.chosen, func(g *generation) bool { return g != nil }); i >= 0 && absent.last() == nil && !absent.Lost {
		o.tx.vol.warnf("%s is in %s without %s, so both are minted again; if that is not meant, don't apply this, "+
			"and restore the store from Git or a backup", o.IDs[i], o.tx.vol, absent.ID)
	}
	made, err := o.Mint()
	if err == nil && len(made) != len(o.IDs) {
		err = fmt.Errorf("%d values were minted for %v; this is a bug in Mintage", len(made), o.IDs)
	}
	for i := 0; err == nil && i < len(o.entries); i++ {
		if o.tx.changes.noteMinting(o.IDs[i], o.entries[i], why); o.Source == SourceSet {
			o.tx.changes[o.entries[i].ID] = Change{o.IDs[i], ActionSupply, o.tx.changes[o.entries[i].ID].Reason}
		}
		o.chosen[i], err = o.keep(o.entries[i], made[i])
	}
	return err
}

// remake makes a request's first value again from the others. One that was lost stays
// the same generation, so that nothing which was made from it is made again.
func (o order) remake(why Cause) error {
	var others [][]byte
	for i, e := range o.entries[1:] {
		v, err := e.valueOf(e.ID, o.chosen[i+1])
		if err != nil {
			return err
		}
		others = append(others, v.Bytes)
	}
	made, err := o.Remake(others)
	if err != nil {
		return err
	}
	e := o.entries[0]
	o.tx.changes.noteMinting(o.IDs[0], e, why)
	g := e.last()
	if g == nil || why == CauseRotated || o.supersedes(g) {
		o.chosen[0], err = o.keep(e, made[0])
		return err
	}
	e.Earlier, e.Value, o.chosen[0] = e.Earlier[:len(e.Earlier)-1], g, g
	g.Reason, g.Erased = "", false
	return e.put(g, made[0])
}

// keep stores a minted value.
func (o order) keep(e *entry, value []byte) (g *generation, err error) {
	g = e.newGeneration(o.Source, o.token(e))
	g.Inputs = o.storedInputs()
	if len(o.IDs) > 1 {
		for _, id := range o.IDs {
			g.Group = append(g.Group, id.Key)
		}
	}
	if o.Recipe != nil {
		if g.Recipe, err = o.tx.vol.cipher.Encrypt(o.fingerprint()); err != nil {
			return nil, err
		}
	}
	if g.Replaces {
		o.tx.entries.adoptFound()
	}
	if o.isBehind(e) {
		if o.Renew && e.selected != nil && e.selected != e.Value {
			e.selected.Reason = byRestore // so that it is not chosen again
		}
		g.Retired, g.Reason = o.tx.vol.now, byBranch
		e.Earlier = slices.Insert(e.Earlier, 0, g)
	} else {
		e.retire(o.reason(e))
		e.Value = g
	}
	return g, e.put(g, value)
}

// serve returns the chosen generation of an entry.
func (o order) serve(id ID, e *entry, g *generation) (Value, error) {
	isBehind := o.isBehind(e)
	if g != e.Value && isBehind {
		o.tx.changes.note(id, ActionReturn, CauseToken)
	} else if g != e.Value && o.Mint != nil {
		// The inputs are again those that g was made from, so g becomes the newest value.
		if err := o.tx.mayWrite(e.String()); err != nil {
			return Value{}, err
		}
		if err := e.revive(g, byInput); err != nil {
			return Value{}, err
		}
		o.tx.changes.note(id, ActionReturn, CauseInput)
	}
	e.selected = g
	v, err := e.valueOf(id, g)
	if err == nil && len(v.Bytes) == 0 && !o.AllowEmpty {
		return Value{}, fmt.Errorf("%s in %s is empty; restore it, or delete it if a new value is wanted", e.fileOf(g), o.tx.vol)
	}
	// A value that was found or given has no fingerprint, but this run may have seen an input change.
	v.InputsChanged = g.Recipe == nil && !v.Minted && slices.ContainsFunc(o.Inputs, o.tx.changes.wasOverwritten)
	if v.Outdated = v.Outdated && isBehind; err != nil || o.Recipe == nil || g.Recipe == nil {
		return v, err
	}
	recorded, err := o.tx.vol.cipher.Decrypt(e.recordFile, g.Recipe)
	if present := o.fingerprint(); len(recorded) == len(present) {
		v.RecipeChanged = !bytes.Equal(recorded[:sha256.Size], present[:sha256.Size])
		v.InputsChanged = !bytes.Equal(recorded[sha256.Size:], present[sha256.Size:])
		v.OtherInputs = slices.ContainsFunc(o.storedInputs(), func(now input) bool {
			return !slices.ContainsFunc(g.Inputs, func(was input) bool { return was.ID == now.ID && was.Previous == now.Previous })
		})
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
