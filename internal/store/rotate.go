package store

import (
	"fmt"
	"slices"
	"time"
)

// Rotate retires the value of an entry, or with no Key all of a Secret's, and
// whatever was made from them.
func (ed *Editor) Rotate(id ID) (Outcome, error) {
	return ed.RotateExcept(id, func(ID) bool { return false })
}

// RotateExcept is Rotate, but leaves the values that spare picks. It is asked only
// about those that no run has minted.
func (ed *Editor) RotateExcept(id ID, spare func(ID) bool) (Outcome, error) {
	entries, err := ed.named(id)
	if err != nil {
		return Outcome{}, err
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.Value == nil && !e.isPruned() && !e.isDeleted() })
	if len(entries) == 0 {
		return Outcome{}, fmt.Errorf("%s is already retired; the next run mints it", describe(id))
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return (e.last().isGiven() || e.last().Source == "") && spare(e.ID) })
	if len(entries) == 0 {
		return Outcome{}, nil
	}
	ed.entries.adoptFound()
	for _, e := range entries {
		if e.retire(byRotate); e.isPruned() || e.isDeleted() {
			e.last().Reason = byRotate // or the next run would take it back, or miss it
			e.save()
		}
	}
	return ed.settle(entries)
}

// Restore undoes the last command that changed an entry, or with no Key any of
// a Secret's. The value that gives way is kept among the earlier ones.
func (ed *Editor) Restore(id ID) (Outcome, error) {
	entries, err := ed.named(id)
	if err != nil {
		return Outcome{}, err
	}
	var latest time.Time
	for _, e := range entries {
		if _, when := e.lastCommand(); when.After(latest) {
			latest = when
		}
	}
	if outcome, undone, err := ed.Rollovers().undo(entries, latest); undone {
		return outcome, err
	}
	if latest.IsZero() {
		return Outcome{}, fmt.Errorf("%s has no rotate, rotate-ca, set, import or prune to undo; a rotation by token is undone by "+
			"reverting the token, and a value that was made from another comes back with that one", describe(id))
	}
	var restored []*entry
	for _, e := range entries {
		g, when := e.lastCommand()
		switch {
		case !when.Equal(latest):
			continue
		case g == nil:
			e.retire(byRestore)
		case g.Erased:
			return Outcome{}, fmt.Errorf("the earlier value of %s was purged; only Git or a backup can still have it", e.ID)
		default:
			if err := e.revive(g, byRestore); err != nil {
				return Outcome{}, err
			}
		}
		restored = append(restored, e)
	}
	return ed.settle(restored)
}

// lastCommand returns when a command last changed the entry, or zero, and the
// generation that it retired, if any.
func (e *entry) lastCommand() (*generation, time.Time) {
	for _, g := range slices.Backward(e.Earlier) {
		if g.Reason == byRestore || g.Reason == byBranch {
			continue
		}
		if g.Reason.isUndoable() && g.Token == e.latestToken() {
			return g, g.Retired
		}
		break
	}
	if e.Value != nil && e.Value.isGiven() {
		if before := e.before(e.Value); before != nil && before.Reason == byInput {
			return before, e.Value.Created
		}
		return nil, e.Value.Created
	}
	return nil, time.Time{}
}

// named returns the entries that a command's NAME [KEY] stands for.
func (ed *Editor) named(id ID) ([]*entry, error) {
	entries, err := ed.entries.ofSecret(id)
	if err != nil {
		return nil, err
	}
	if id.Key != "" {
		keys := ed.companions(id.Key, entries)
		entries = slices.DeleteFunc(entries, func(e *entry) bool { return !slices.Contains(keys, e.Key) })
	}
	if len(entries) == 0 {
		return nil, ed.unknown(id)
	}
	return entries, nil
}

// companions returns the keys that change together with one.
func (ed *Editor) companions(key string, entries []*entry) []string {
	i := slices.IndexFunc(entries, func(e *entry) bool { return e.Key == key && e.last() != nil })
	if i >= 0 {
		if last := entries[i].last(); last.Source != "" && !last.isGiven() || last.Group != nil {
			return append([]string{key}, last.Group...)
		}
	}
	if guess := ed.vol.store.options.Companions; guess != nil {
		return guess(key, i >= 0)
	}
	return []string{key}
}
