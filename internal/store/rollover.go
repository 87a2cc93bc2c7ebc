package store

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Step is how far the replacement of a CA has come.
type Step string

// The steps, in their order. Each is also the reason why the CA that doesn't sign
// lies among its entry's earlier values.
const (
	StepTrust  Step = "trust"  // the new CA waits
	StepSign   Step = "sign"   // the old CA is still trusted
	StepRetire Step = "retire" // the old CA is history
)

// rollover marks the generation that doesn't sign while one CA replaces another.
type rollover struct {
	// ID is the same for all entries that are replaced together.
	ID string `json:"id"`
	// Beside is the serial of the generation that signs. Once something else has
	// replaced that, as a plain rotation does, this one is no longer trusted.
	Beside string `json:"beside"`
	// Leads says that this CA was named, and not just below the one that was.
	Leads bool `json:"leads,omitempty"`
}

func (g *generation) step() Step { return Step(g.Reason) }

// partner returns the other CA of the latest replacement that g is part of, or nil.
func (r *record) partner(g *generation) (found *generation) {
	for _, other := range r.Earlier {
		if g != nil && other.Rollover != nil && other.Rollover.Beside == g.Serial && (found == nil || found.step() == StepRetire) {
			found = other
		}
	}
	return found
}

// trustedBeside is partner, unless that is retired or erased.
func (r *record) trustedBeside(g *generation) *generation {
	if other := r.partner(g); other != nil && other.step() != StepRetire && !other.Erased {
		return other
	}
	return nil
}

// Beside returns the other CA's counterpart of a value while one CA replaces the other, or nil.
func (tx *Tx) Beside(v Value) ([]byte, Step, error) {
	if v.origin == nil {
		return nil, "", nil
	}
	return v.origin.entry.beside(v.origin.generation)
}

func (e *entry) beside(g *generation) ([]byte, Step, error) {
	other := e.trustedBeside(g)
	if other == nil {
		return nil, "", nil
	}
	v, err := e.valueOf(e.ID, other)
	return v.Bytes, other.step(), err
}

// Rollovers keeps track of the replacement of CAs. It knows nothing of certificates.
type Rollovers struct{ ed *Editor }

// Rollovers returns those of the editor's store.
func (ed *Editor) Rollovers() Rollovers { return Rollovers{ed} }

// Progress returns the last step taken for an entry, or "", and the entry of the same
// key for which it was asked.
func (r Rollovers) Progress(id ID) (step Step, leader ID, err error) {
	e, members, err := r.members(id)
	if len(members) == 0 {
		return "", id, err
	}
	for _, member := range members {
		if member.Key == id.Key && member.partner(member.Value).Rollover.Leads {
			id = member.ID
		}
	}
	return e.partner(e.Value).step(), id, nil
}

// members returns an entry, and all those that are or were replaced with it.
func (r Rollovers) members(id ID) (*entry, []*entry, error) {
	e, err := r.ed.entries.get(id)
	if err != nil || e.partner(e.Value) == nil {
		return e, nil, err
	}
	all, err := r.ed.entries.all()
	return e, slices.DeleteFunc(all, func(other *entry) bool {
		p := other.partner(other.Value)
		return p == nil || p.Rollover.ID != e.partner(e.Value).Rollover.ID
	}), err
}

// Staged returns the value that waits to replace an entry's, or nil.
func (r Rollovers) Staged(id ID) ([]byte, error) {
	e, err := r.ed.entries.get(id)
	if err != nil {
		return nil, err
	}
	value, step, err := e.beside(e.Value)
	if step != StepTrust {
		return nil, err
	}
	return value, err
}

// Successor is a new CA.
type Successor struct {
	IDs    []ID // its certificate's, and then its key's
	Values [][]byte
	Source string
	// Issuer is the certificate of the CA above it, or nil. If that has a
	// successor too, the successor has signed.
	Issuer *ID
}

// Stage takes the step "trust" for a CA: the leader, or after it one that is below it.
func (r Rollovers) Stage(leader ID, s Successor) error {
	vol := r.ed.vol
	mark := rollover{ID: vol.changeID, Leads: s.IDs[0].Normal() == leader.Normal()}
	if lead, err := r.ed.entries.get(leader); err != nil {
		return err
	} else if !mark.Leads {
		mark.ID = lead.partner(lead.Value).Rollover.ID
	}
	var inputs []input
	if s.Issuer != nil {
		above, err := r.ed.entries.get(*s.Issuer)
		if err != nil {
			return err
		}
		signer := above.Value
		if !mark.Leads {
			signer = above.partner(signer)
		}
		inputs = []input{{ID: above.ID, Serial: signer.Serial}}
	}
	r.ed.entries.adoptFound()
	for i, id := range s.IDs {
		e, err := r.ed.entries.get(id)
		if err != nil {
			return err
		}
		g := e.newGeneration(s.Source, e.latestToken())
		for _, id := range s.IDs {
			g.Group = append(g.Group, id.Key)
		}
		g.Inputs, e.Earlier = inputs, append(e.Earlier, g)
		if err := e.put(g, s.Values[i]); err != nil {
			return err
		}
		e.setBeside(g, StepTrust, mark)
	}
	return nil
}

// IsImported reports whether an entry's value came from a Secret.
func (r Rollovers) IsImported(id ID) bool {
	e, err := r.ed.entries.get(id)
	return err == nil && e.Value != nil && e.Value.Source == string(byImport)
}

// Resumption is a CA whose Secret held the certificates of both the old CA and the new.
type Resumption struct {
	IDs      []ID // its certificate's, and then its key's
	Old, New []byte
	// Name is the same for all CAs that are replaced together.
	Name  string
	Leads bool
}

// Resume puts a CA at the step "sign", without the old CA's key.
func (r Rollovers) Resume(ca Resumption) error {
	e, err := r.ed.entries.get(ca.IDs[0])
	if err != nil {
		return err
	}
	old := e.newGeneration(e.Value.Source, e.latestToken())
	for _, id := range ca.IDs {
		old.Group = append(old.Group, id.Key)
	}
	e.Earlier = append(e.Earlier, old)
	if err := errors.Join(e.put(old, ca.Old), e.put(e.Value, ca.New)); err != nil {
		return err
	}
	e.setBeside(old, StepSign, rollover{ID: ca.Name, Leads: ca.Leads})
	return nil
}

// Take moves a CA, and all that are replaced with it, one step forward or back.
func (r Rollovers) Take(id ID, step Step) (Outcome, error) {
	_, members, err := r.members(id)
	if err != nil {
		return Outcome{}, err
	}
	r.ed.entries.adoptFound()
	for _, e := range members {
		other := e.partner(e.Value)
		mark := *other.Rollover
		if other.Erased {
			return Outcome{}, fmt.Errorf("the earlier value of %s was purged; only Git or a backup can still have it", e.ID)
		}
		if step != "" && (step == StepTrust) != (other.step() == StepTrust) { // the two change places
			for _, key := range other.Group {
				if part := (ID{Name: e.Name, Namespace: e.Namespace, Key: key}); !slices.Contains(idsOf(members), part) {
					return Outcome{}, fmt.Errorf("the old CA can't sign again, since its %s was lost; finish with --step retire", part)
				}
			}
			if step == StepSign {
				other.Created = r.ed.vol.now // so that it renews all certificates of unknown making that are older
			}
			signer := e.Value
			if other.Rollover = nil; err == nil {
				err = e.revive(other, reason(step))
			}
			other = signer
		}
		e.setBeside(other, step, mark)
	}
	if err != nil {
		return Outcome{}, err
	}
	return r.ed.settle(members)
}

// Unissued returns the entries that the step "sign" has retired, and no run has minted since.
func (r Rollovers) Unissued(id ID) ([]ID, error) {
	_, members, err := r.members(id)
	if err != nil {
		return nil, err
	}
	all, err := r.ed.entries.all()
	return idsOf(slices.DeleteFunc(all, func(e *entry) bool {
		return e.Value != nil || e.last() == nil || e.last().Reason != byInput || !e.last().isMadeFrom(members)
	})), err
}

// setBeside makes an earlier generation the partner of the newest, or with no step drops it.
func (e *entry) setBeside(g *generation, step Step, mark rollover) {
	mark.Beside = e.Value.Serial
	g.Retired, g.Reason, g.Rollover = e.vol.now, reason(step), &mark
	switch step {
	case "":
		g.Reason, g.Rollover = byRestore, nil
	case StepTrust: // it has never been in use, so it must not count as the last one that was
		e.Earlier = slices.Insert(slices.DeleteFunc(e.Earlier, func(other *generation) bool { return other == g }), 0, g)
	case StepSign, StepRetire:
	}
	// Bundles change with each step, and runs without an identity go by the revision.
	e.noteEdit()
	e.Value.Revision = e.vol.changeID
	e.save()
}

// undo takes back a step for one of the entries, unless another command came after it.
func (r Rollovers) undo(entries []*entry, lastCommand time.Time) (_ Outcome, undone bool, _ error) {
	for _, e := range entries {
		if other := e.partner(e.Value); other != nil && !other.Retired.Before(lastCommand) {
			outcome, err := r.Take(e.ID, map[Step]Step{StepRetire: StepSign, StepSign: StepTrust}[other.step()])
			return outcome, true, err
		}
	}
	return Outcome{}, false, nil
}
