// Package rollover replaces a CA in a store in three steps, so that at every moment
// each certificate in use is trusted by every bundle in use. The CAs below it are
// replaced with it, since a bundle may name one of them.
package rollover

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// Request is one step for one CA.
type Request struct {
	Sys  system.System
	CA   store.ID // its Key is ignored
	Step store.Step
	// Algorithm is that of the new CA's key, or "" for the old one's.
	Algorithm string
}

// Result says what a step did. It changed nothing if it was a repetition.
type Result struct {
	store.Outcome
	// Unissued are the certificates that no run has issued since the step "sign".
	Unissued []store.ID
	// Undo is the command that takes the step back.
	Undo string
}

// replacement is a request with the store's CAs.
type replacement struct {
	Request
	ed  *store.Editor
	all []authority
}

// Take takes a step, or refuses one that is out of order.
func Take(ed *store.Editor, request Request) (Result, error) {
	request.CA.Key = spec.CACertKey
	ca, err := readAuthority(ed, request.CA)
	if err != nil {
		return Result{}, err
	}
	r := replacement{Request: request, ed: ed}
	if r.all, err = readAuthorities(ed); err != nil {
		return Result{}, err
	}
	if err := r.checkOrder(ca); err != nil {
		return Result{}, err
	}

	result := Result{Undo: r.undo()}
	switch r.Step {
	case store.StepTrust:
		result.Changed, err = r.trust(ca)
		return result, err
	case ca.step:
		return result, nil
	case store.StepSign:
		err = r.checkStaged(ca)
	default:
		result.Unissued, err = ed.Rollovers().Unissued(ca.id)
	}
	if err == nil {
		result.Outcome, err = ed.Rollovers().Take(ca.id, r.Step)
	}
	return result, err
}

// undo returns the command that takes back the CA's last step.
func (r replacement) undo() string {
	return r.ed.Hints().Entry("restore", store.ID{Name: r.CA.Name, Namespace: r.CA.Namespace})
}

func (r replacement) checkOrder(ca authority) error {
	switch step := r.Step; {
	case ca.isBeingReplaced() && ca.leader.Normal() != ca.id.Normal():
		return fmt.Errorf("%s is being replaced together with the CA %s above it; take the steps for that one", ca, authority{id: ca.leader})
	case step == store.StepTrust && ca.step == store.StepSign:
		return fmt.Errorf("the new CA of %s already signs; finish with --step retire, or go back with %s", ca, r.undo())
	case step == store.StepRetire && ca.step == store.StepTrust:
		return fmt.Errorf("the old CA of %s still signs, and no step can be skipped; go on with --step sign", ca)
	case step != store.StepTrust && step != ca.step && !ca.isBeingReplaced():
		return fmt.Errorf("%s has no new CA yet, and no step can be skipped; begin with --step trust", ca)
	}
	return nil
}

// trust gives a successor to the CA and to each below it that has none.
func (r replacement) trust(ca authority) ([]store.ID, error) {
	if mint.IsRoot(ca.chain[0]) {
		return r.stage(ca, mint.CA{}, nil)
	}
	i := slices.IndexFunc(r.all, func(above authority) bool { return mint.Signed(above.chain[0], ca.chain[0]) && r.hasKey(above) })
	if i < 0 {
		return nil, fmt.Errorf("%s is an intermediate CA, and the store has no certificate and key of its issuer; "+
			"get a new one from that issuer, and put it in with %s. Clients that trust the root need no steps", ca, r.ed.Hints().Entry("set", ca.id))
	}
	above := r.all[i]
	if above.isBeingReplaced() {
		return nil, fmt.Errorf("the CA %s above %s is being replaced; finish that first", authority{id: above.leader}, ca)
	}
	signer, err := r.signer(above)
	if err != nil {
		return nil, err
	}
	return r.stage(ca, signer, &above.id)
}

func (r replacement) stage(ca authority, signer mint.CA, issuer *store.ID) (staged []store.ID, err error) {
	var next mint.CA
	switch ids := []store.ID{ca.id, keyID(ca)}; {
	case ca.isBeingReplaced() && ca.leader.Normal() != r.CA.Normal():
		return nil, fmt.Errorf("the CA %s below it is being replaced; finish that first", ca)
	case ca.step == store.StepTrust:
		next, err = r.staged(ca)
	default:
		next, err = r.mint(ca, signer, store.Successor{IDs: ids, Source: mint.CertSource, Issuer: issuer})
		staged = ids
	}
	if err != nil {
		return nil, err
	}
	if has := next.Key.Kind.Algorithm; cmp.Or(r.algorithmOf(ca), has) != has {
		return nil, fmt.Errorf("%s already has a new CA, with an %s key; to drop that, run %s", ca, has, r.undo())
	}
	for _, below := range r.below(ca) {
		more, err := r.stage(below, next, &ca.id)
		if err != nil {
			return nil, err
		}
		staged = append(staged, more...)
	}
	return staged, nil
}

func (r replacement) mint(ca authority, signer mint.CA, s store.Successor) (mint.CA, error) {
	old, err := r.signer(ca)
	if err != nil {
		return old, err
	}
	if signer.Chain != nil && !r.Sys.Now().Before(signer.Chain.End()) {
		return old, fmt.Errorf("the CA above %s has expired, so nobody would accept what it signs; renew it first", ca)
	}
	next, cert, key, err := signer.Successor(r.Sys.Rand, r.Sys.Now(), old, r.algorithmOf(ca))
	if err != nil {
		return next, err
	}
	s.Values = [][]byte{cert, key}
	return next, r.ed.Rollovers().Stage(r.CA, s)
}

func (r replacement) algorithmOf(ca authority) string {
	if ca.id.Normal() != r.CA.Normal() {
		return ""
	}
	return r.Algorithm
}

// checkStaged makes sure that no CA has been added below since the step "trust".
func (r replacement) checkStaged(ca authority) error {
	for _, below := range r.below(ca) {
		if below.step != store.StepTrust {
			return fmt.Errorf("the CA %s is newer than the step trust, so no bundle has its successor; repeat --step trust, and deploy", below)
		}
		if err := r.checkStaged(below); err != nil {
			return err
		}
	}
	return nil
}

// below returns the CAs that ca has signed, and whose keys the store has.
func (r replacement) below(ca authority) []authority {
	return slices.DeleteFunc(slices.Clone(r.all), func(other authority) bool {
		return mint.IsRoot(other.chain[0]) || !mint.Signed(ca.chain[0], other.chain[0]) || !r.hasKey(other)
	})
}

func keyID(ca authority) store.ID {
	ca.id.Key = spec.CAKeyKey
	return ca.id
}

func (r replacement) hasKey(ca authority) bool {
	_, err := r.ed.Get(keyID(ca), false)
	return !errors.Is(err, store.ErrMissing)
}

func (r replacement) signer(ca authority) (mint.CA, error) {
	key, err := r.ed.Get(keyID(ca), false)
	if errors.Is(err, store.ErrMissing) {
		return mint.CA{}, fmt.Errorf("the store has no key of %s, so it is someone else's CA; to trust two certificates of it, put both into its ca.crt with %s",
			ca, r.ed.Hints().Entry("set", ca.id))
	} else if err != nil {
		return mint.CA{}, err
	}
	return withKey(ca, ca.chain, key)
}

// staged returns the successor that a CA already has.
func (r replacement) staged(ca authority) (mint.CA, error) {
	cert, certErr := r.ed.Rollovers().Staged(ca.id)
	key, keyErr := r.ed.Rollovers().Staged(keyID(ca))
	if err := errors.Join(certErr, keyErr); err != nil {
		return mint.CA{}, err
	}
	chain, err := mint.ParseCerts(cert)
	if err != nil {
		return mint.CA{}, fmt.Errorf("the new certificate of %s %w; drop it with %s", ca, err, r.undo())
	}
	return withKey(ca, chain, key)
}

func withKey(ca authority, chain mint.Chain, data []byte) (mint.CA, error) {
	key, err := mint.ParseKey(data)
	if err != nil || !key.Matches(chain[0]) {
		return mint.CA{}, fmt.Errorf("%s is not the key of the certificate beside it; restore its file", keyID(ca))
	}
	return mint.CA{Chain: chain.Path(), Key: key}, nil
}
