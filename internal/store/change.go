package store

import (
	"maps"
	"slices"
)

// Change says what a run does to an entry, and why. It never holds a value.
type Change struct {
	ID
	Action Action
	Reason Cause
}

// Action is what happens to an entry's value.
type Action string

// The actions.
const (
	ActionMint   Action = "mint"   // it gets its first value
	ActionRemake Action = "remake" // it gets another value
	ActionReturn Action = "return" // an earlier value is used; for CauseToken nothing is stored
	ActionSupply Action = "supply" // the user gives it a value
	ActionUpdate Action = "update" // it is overwritten with what its source gives now
	// These leave the value as it is.
	ActionWithhold Action = "withhold" // it leaves the Secret's fields in Vault
	ActionPublish  Action = "publish"  // it becomes one of those fields
	ActionEncrypt  Action = "encrypt"  // the package's Store gets recipients
)

// Cause is why an entry's value changes.
type Cause string

// The causes.
const (
	CauseNew     Cause = "new"
	CauseToken   Cause = "token"   // the config's rotate token is not the entry's latest
	CauseRotated Cause = "rotated" // a command retired the value
	CauseInput   Cause = "input"   // what the value is made from has changed
	CauseRenewed Cause = "renewed" // its source asked for it, as for a certificate's new hosts
	CauseDeleted Cause = "deleted" // the value's file is gone
	CauseLost    Cause = "lost"    // an import could not bring the value back
	CausePruned  Cause = "pruned"
	CauseConfig  Cause = "config" // the config asks to keep the value otherwise
)

// Changes returns what the run has done to each entry, sorted.
func (tx *Tx) Changes() []Change {
	return slices.SortedFunc(maps.Values(tx.changes), func(a, b Change) int { return compareIDs(a.ID, b.ID) })
}

// Upkeep returns the values that the run keeps otherwise than before, sorted.
func (tx *Tx) Upkeep() []Change {
	upkeep := slices.Clone(tx.moves)
	if tx.used && (tx.hasEncrypted || tx.vol.awaitsEncryption()) {
		for _, e := range tx.entries.loaded {
			if _, changes := tx.changes[e.ID]; e.Value != nil && !changes {
				upkeep = append(upkeep, Change{e.ID, ActionEncrypt, CauseConfig})
			}
		}
	}
	slices.SortFunc(upkeep, func(a, b Change) int { return compareIDs(a.ID, b.ID) })
	return upkeep
}

// WasOnlySet reports whether a person has set the one value that an entry ever
// had. That may come before its Secret's first render, or after it.
func (tx *Tx) WasOnlySet(id ID) bool {
	e := tx.entries.loaded[valueFile(id)]
	return e != nil && e.Value != nil && e.Value.Source == SourceSet && len(e.Earlier) == 0
}

// Minted returns the entries that got a new value, sorted.
func (tx *Tx) Minted() (ids []ID) {
	for _, c := range tx.Changes() {
		if c.isMinted() {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// IsStored reports whether other runs will see the change.
func (c Change) IsStored() bool { return c.Action != ActionReturn || c.Reason != CauseToken }

func (c Change) isMinted() bool { return c.Action == ActionMint || c.Action == ActionRemake }

// changeLog has what a run has done, by entry.
type changeLog map[ID]Change

// note records a change, unless the run has already minted the entry.
func (log changeLog) note(id ID, action Action, why Cause) {
	if !log[id.Normal()].isMinted() {
		log[id.Normal()] = Change{id, action, why}
	}
}

// noteMinting records that an entry is about to get a new value.
func (log changeLog) noteMinting(id ID, e *entry, why Cause) {
	if e.last() == nil && !e.Lost {
		log.note(id, ActionMint, CauseNew)
	} else {
		log.note(id, ActionRemake, why)
	}
}

// wasOverwritten reports whether this run gave an input other bytes without rotating it.
func (log changeLog) wasOverwritten(in Value) bool {
	action := log[in.ID.Normal()].Action
	return !in.Minted && (action == ActionUpdate || action == ActionRemake)
}

// cause says why a request selects none of an entry's values.
func (r Request) cause(e *entry) Cause {
	switch last := e.last(); {
	case e.Lost:
		return CauseLost
	case r.ForInputs:
		return CauseInput
	case last == nil || r.Renew:
		return CauseRenewed
	case !e.hasToken(r.token(e)):
		return CauseToken
	case e.Value != nil || last.Reason.isRevivable() || r.isBehind(e):
		return CauseInput
	case last.Reason == byHand:
		return CauseDeleted
	case last.Reason == byPrune:
		return CausePruned
	default:
		return CauseRotated
	}
}
