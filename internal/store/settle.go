package store

import "slices"

// settle follows a command's changes through all that was made from them, in
// whichever package.
func (ed *Editor) settle(changed []*entry) (Outcome, error) {
	entries, err := ed.entries.all()
	if err != nil {
		return Outcome{}, err
	}
	before := map[*entry]*generation{}
	dependents := map[ID][]*entry{}
	for _, e := range entries {
		if slices.Contains(changed, e) {
			continue
		}
		before[e] = e.Value
		for _, g := range e.generations() {
			for _, in := range g.Inputs {
				dependents[in.ID] = append(dependents[in.ID], e)
			}
		}
	}
	// Each entry is retired at most once and revived at most once, so this ends.
	retired, revived := map[*entry]bool{}, map[*entry]bool{}
	for queue := slices.Clone(changed); len(queue) > 0; queue = queue[1:] {
		for _, e := range dependents[queue[0].ID] {
			if e.Value != nil && !retired[e] && e.Value.isMadeFrom(queue[:1]) && !ed.hasInputsOf(e.Value) {
				e.retire(byInput)
				retired[e], queue = true, append(queue, e)
			}
			if g := ed.revivable(e); g != nil && !revived[e] {
				if err := e.revive(g, byInput); err != nil {
					return Outcome{}, err
				}
				revived[e], queue = true, append(queue, e)
			}
		}
	}
	outcome := Outcome{Changed: idsOf(changed)}
	for _, e := range entries {
		switch old, isDependent := before[e]; {
		case !isDependent || old == e.Value:
		case e.Value == nil:
			outcome.Retired = append(outcome.Retired, e.ID)
		default:
			outcome.Revived = append(outcome.Revived, e.ID)
		}
	}
	return outcome, nil
}

func (g *generation) isMadeFrom(entries []*entry) bool {
	return slices.ContainsFunc(g.Inputs, func(in input) bool {
		return slices.ContainsFunc(entries, func(e *entry) bool { return e.ID == in.ID })
	})
}

// hasInputsOf reports whether all that g was made from is still the newest value of its entry.
func (ed *Editor) hasInputsOf(g *generation) bool {
	for _, in := range g.Inputs {
		e := ed.entries.loaded[valueFile(in.ID)]
		if e == nil || e.Value == nil {
			return false
		}
		present := e.Value
		if before := e.before(present); in.Previous && before != nil {
			present = before
		}
		if present.Serial != in.Serial {
			return false
		}
	}
	return true
}

// revivable returns the earlier value that goes with the present inputs of an
// entry that lost its value to them, or nil.
func (ed *Editor) revivable(e *entry) *generation {
	if e.Value != nil || !e.last().Reason.isRevivable() {
		return nil
	}
	for _, g := range slices.Backward(e.Earlier) {
		if g.Reason.isRevivable() && !g.Erased && g.Token == e.latestToken() && len(g.Inputs) > 0 && ed.hasInputsOf(g) {
			return g
		}
	}
	return nil
}
