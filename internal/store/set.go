package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Outcome lists the entries that a command changed.
type Outcome struct {
	// Changed are those that it was about.
	Changed []ID
	// Retired were made from those, and are minted again by the next run.
	Retired []ID
	// Revived have the value back that goes with a restored one.
	Revived []ID
	// TookToken were new to the store, and took their config's token.
	TookToken []ID
}

// Given is a value that the user supplies.
type Given struct {
	ID
	Bytes []byte
	// Token is the rotate token that is to select the value, if it is not the
	// entry's latest.
	Token string
	// Since is when the value was made, or zero for now.
	Since time.Time
	// ConfigTokens, if set, returns the tokens that configs have for an entry now. It
	// is asked only if Token is "" and the store has never held the entry.
	ConfigTokens func(ID) []string
}

// Set gives an entry a value, and keeps the one it had among the earlier ones.
func (ed *Editor) Set(value Given) (Outcome, error) { return ed.give([]Given{value}, bySet, true) }

// Import is Set for many values, but replaces a different one only by force.
func (ed *Editor) Import(values []Given, force bool) (Outcome, error) {
	return ed.give(values, byImport, force)
}

func (ed *Editor) give(values []Given, how reason, force bool) (Outcome, error) {
	var changed, confirmed []*entry
	var refusals []error
	var tookToken []ID
	for _, value := range values {
		e, err := ed.entries.get(value.ID)
		if err != nil {
			return Outcome{}, err
		}
		token := cmp.Or(value.Token, e.latestToken())
		if value.Token == "" && value.ConfigTokens != nil && (e.last() == nil || e.isTombstone()) {
			if tokens := value.ConfigTokens(e.ID); len(tokens) > 1 {
				return Outcome{}, fmt.Errorf("the configs under the root have the rotate tokens %q for %s; name the right one with --token", tokens, e.ID)
			} else if len(tokens) == 1 {
				token, tookToken = tokens[0], append(tookToken, e.ID)
			}
		}
		if e.Value != nil {
			old, err := e.valueOf(e.ID, e.Value)
			switch {
			case err == nil && bytes.Equal(old.Bytes, value.Bytes):
				if e.Value.Token != token {
					e.Value.Token = token
					e.save()
				}
				confirmed = append(confirmed, e)
				continue
			case force:
			case err != nil:
				return Outcome{}, err
			default:
				refusals = append(refusals, fmt.Errorf("%s already has a different value; --force replaces it", e.ID))
			}
		} else if e.stray != "" {
			return Outcome{}, e.hidden
		}
		if e.Lost = false; e.last() != nil { // a lost value that is given back replaces nothing
			ed.entries.adoptFound()
		}
		g := e.newGeneration(string(how), token)
		if value.Since.Before(ed.vol.now) {
			g.Since = value.Since
		}
		if e.Value != nil {
			g.Group = e.Value.Group
		}
		e.retire(how)
		e.Value, changed = g, append(changed, e)
		if err := e.put(g, value.Bytes); err != nil {
			return Outcome{}, err
		}
	}
	if len(refusals) > 0 || len(changed) == 0 {
		return Outcome{}, errors.Join(refusals...)
	}
	for _, e := range confirmed {
		// It was given together with the new values, so it must not be made again from them.
		if e.Value.isMadeFrom(changed) || len(e.Value.Inputs) == 0 && slices.ContainsFunc(changed, func(e *entry) bool { return e.Value.Replaces }) {
			e.Value.Inputs, e.Value.Recipe, e.Value.Since, e.Value.Created = nil, nil, e.Value.since(), ed.vol.now
			e.save()
		}
	}
	outcome, err := ed.settle(changed)
	outcome.TookToken = tookToken
	return outcome, err
}
