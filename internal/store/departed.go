package store

import "fmt"

// isPruned reports whether a prune took the entry's newest value.
func (e *entry) isPruned() bool {
	return e.Value == nil && e.last() != nil && e.last().Reason == byPrune
}

// isTombstone reports whether the record only says that its values were moved, purged or lost.
func (e *entry) isTombstone() bool {
	return e.MovedTo != nil || e.Lost || e.isPruned() && e.last().Erased
}

// unprune gives a run the value that a prune took, since it is needed after all.
// A run that can't store uses it and leaves it pruned.
func (tx *Tx) unprune(e *entry) error {
	if !e.isPruned() || e.last().Erased {
		return nil
	}
	if !tx.vol.store.options.ReadOnly {
		if err := tx.mayWrite(e.String()); err != nil {
			return err
		}
	}
	tx.changes.note(e.ID, ActionReturn, CausePruned)
	return e.revive(e.last(), byPrune)
}

// checkDeparted fails for an entry whose value was moved, purged or lost, unless the user
// has confirmed a new one. An application may still be using the old.
func (c *catalog) checkDeparted(e *entry) error {
	s := c.vol.store
	switch {
	case !e.isTombstone() || e.Value != nil || s.options.Confirmed:
		return nil
	case e.Lost:
		return fmt.Errorf("%s was not in the imported Secret; if you have it elsewhere, store it with %s. "+
			"To make a new one, and to replace all that was made from it, run %s", e.ID, s.Hints().Entry("set", e.ID), s.Hints().Mint())
	case e.MovedTo == nil:
		return fmt.Errorf("the value of %s was pruned and then purged; restore the store from Git or a backup, or pipe the live Secret into %s. "+
			"To start with a new value, run %s", e.ID, s.Hints().Command("import", "-"), s.Hints().Mint())
	}
	to := c.destination(e)
	return fmt.Errorf("%s was moved to %s; give the generator that name and namespace, or move it back with %s. "+
		"To start with a new value, run %s", e.ID, to, s.Hints().Command("move", secretOf(to), secretOf(e.ID)), s.Hints().Mint())
}

// MarkLost records that entries had values which an import could not bring back, so
// that no render mints them. It returns those that the store doesn't have.
func (ed *Editor) MarkLost(ids []ID) (lost []ID, err error) {
	for _, id := range ids {
		e, err := ed.entries.get(id)
		if err != nil {
			return nil, err
		}
		if e.last() == nil {
			e.Lost, lost = true, append(lost, id)
			e.save()
		}
	}
	return lost, nil
}

// destination returns where a moved entry is now.
func (c *catalog) destination(e *entry) ID {
	for seen := map[*entry]bool{}; ; {
		seen[e] = true
		next, err := c.load(*e.MovedTo)
		if err != nil || next.MovedTo == nil || seen[next] {
			return *e.MovedTo
		}
		e = next
	}
}

// secretOf names an entry's Secret as the commands take it.
func secretOf(id ID) string { return id.Name + "/" + id.Normal().Namespace }
