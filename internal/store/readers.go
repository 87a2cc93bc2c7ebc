package store

import (
	"cmp"
	"slices"

	"mintage.dev/mintage/internal/sorted"
)

// noteReaders records who can open the values of some entries, before a rekey
// replaces the recipients.
func (v *volume) noteReaders(entries []*entry, next []string) {
	kept := marksOf(next)
	for _, e := range entries {
		for _, g := range e.generations() {
			readers := sorted.Set(slices.Concat(g.FormerReaders, g.EncryptedTo, v.marks))
			g.FormerReaders = slices.DeleteFunc(readers, func(mark string) bool { return slices.Contains(kept, mark) })
		}
	}
}

// isExposed reports whether someone could read a value who is no recipient now.
func (v *volume) isExposed(g *generation) bool {
	return g.Exposed || len(g.FormerReaders) > 0 || slices.ContainsFunc(g.EncryptedTo, v.isRemoved)
}

// Expose records that someone who could open a Secret with an entry's value no
// longer may. It leaves out a value that this run has made.
func (tx *Tx) Expose(id ID) error {
	e, err := tx.entry(id)
	if err != nil || e.inUse() == nil || e.inUse().Exposed {
		return err
	}
	g := e.inUse()
	if !e.isMintedNow(g) {
		if err := tx.mayWrite(id.String()); err != nil {
			return err
		}
		g.Exposed = true
		e.save()
	}
	if g.Source == "template" { // it shows what it was composed from
		for _, in := range g.Inputs {
			err = cmp.Or(err, tx.Expose(in.ID))
		}
	}
	return err
}
