package store

import (
	"fmt"
	"slices"
)

// origin is where a Value came from.
type origin struct {
	entry      *entry
	generation *generation
	previous   bool
}

func (o *origin) asInput() input { return input{o.entry.ID, o.generation.Serial, o.previous} }

// supersedes reports whether the value has replaced the one that g was made
// from. It says so only on evidence, so that a lost record causes no minting.
func (o *origin) supersedes(g *generation) bool {
	if len(g.Inputs) == 0 {
		// Found, set or imported: made from whatever there was at the time.
		return !g.Created.IsZero() && o.generation.Replaces && o.generation.Created.After(g.Created)
	}
	for _, in := range g.Inputs {
		if in.ID == o.entry.ID && in.Previous == o.previous && in.Serial != o.generation.Serial {
			return o.generation.Source != "" || o.entry.hasSerial(in.Serial)
		}
	}
	return false
}

func (r Request) supersedes(g *generation) bool {
	return slices.ContainsFunc(r.Inputs, func(v Value) bool { return v.origin != nil && v.origin.supersedes(g) })
}

func (r Request) storedInputs() []input {
	var inputs []input
	for _, v := range r.Inputs {
		if v.origin != nil && !slices.Contains(inputs, v.origin.asInput()) {
			inputs = append(inputs, v.origin.asInput())
		}
	}
	return inputs
}

// madeExactly reports whether g was made from just the request's inputs.
func (r Request) madeExactly(g *generation) bool {
	inputs := r.storedInputs()
	return len(inputs) > 0 && !r.supersedes(g) &&
		!slices.ContainsFunc(g.Inputs, func(in input) bool { return !slices.Contains(inputs, in) })
}

// token returns the token that selects a value of the entry. If the config has no
// token and the entry has always had one, that is its latest token.
func (r Request) token(e *entry) string {
	if r.Token == "" && !e.hasToken("") {
		return e.latestToken()
	}
	return r.Token
}

// isBehind reports whether the request comes from a config that lacks a newer
// token, of this entry or of an input.
func (r Request) isBehind(e *entry) bool {
	token := r.token(e)
	return e.hasToken(token) &&
		(token != e.latestToken() || slices.ContainsFunc(r.Inputs, func(v Value) bool { return v.Outdated }))
}

// choose returns the generation that a request selects, or nil if one is to be minted.
func (r Request) choose(e *entry) (*generation, error) {
	token := r.token(e)
	if e.hidden != nil || r.Renew || !e.hasToken(token) {
		return nil, e.hidden
	}
	isLatest := token == e.latestToken()
	if isLatest && e.Value != nil && !r.supersedes(e.Value) {
		return e.Value, nil
	}
	if isLatest && e.Value == nil && !e.last().Reason.isRevivable() && !r.isBehind(e) {
		return nil, nil // it was rotated on purpose
	}
	for _, g := range slices.Backward(e.Earlier) {
		fits := g.Reason != byRestore && g.step() != StepTrust && !r.supersedes(g)
		if isLatest {
			fits = g.Reason.isRevivable() && r.madeExactly(g)
		}
		switch {
		case g.Token != token || !fits:
		case !g.Erased:
			return g, nil
		case !isLatest:
			return nil, fmt.Errorf("the value of %s that this config selects was purged or deleted; "+
				"to use the newest value, give the key the rotate token %q", e.ID, e.latestToken())
		}
	}
	return nil, nil
}

// reason says why minting for the request replaces an entry's value.
func (r Request) reason(e *entry) reason {
	switch {
	case !e.hasToken(r.token(e)):
		return byToken
	case !r.Renew && e.Value != nil && r.supersedes(e.Value):
		return byInput
	default:
		return byRenewal
	}
}

// before returns the generation that g replaced, or nil if that is gone. A nil
// g stands for the one still to be minted.
func (e *entry) before(g *generation) *generation {
	earlier := e.Earlier
	if i := slices.Index(earlier, g); i >= 0 {
		earlier = earlier[:i]
	}
	for _, candidate := range slices.Backward(earlier) {
		if candidate.Reason != byBranch && candidate.step() != StepTrust {
			if candidate.Erased {
				return nil
			}
			return candidate
		}
	}
	return nil
}
