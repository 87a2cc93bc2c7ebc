package generators

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// issuer is the CA of a certificate.
type issuer struct {
	name   string
	path   mint.Chain    // nil for a root's, and if there is no CA yet, or none here
	inputs []store.Value // whose rotation renews the certificate
	// signer is called only to mint, so a stored certificate needs no key of its CA.
	signer func() (mint.CA, error)
}

func issuerOf(t *task, c *spec.Cert) (issuer, error) {
	switch {
	case c.CARef != nil:
		return storedIssuer(t, *c.CARef)
	case c.CA:
		return issuer{signer: func() (mint.CA, error) { return mint.CA{}, nil }}, nil
	default:
		return caRootIssuer(t), nil
	}
}

// storedIssuer returns the CA that a caRef names.
func storedIssuer(t *task, ref spec.Ref) (issuer, error) {
	certID, keyID := idIn(ref, spec.CACertKey), idIn(ref, spec.CAKeyKey)
	if t.owner.Lok8s {
		t.owner.resolver.declareCA(t, ref)
	}
	v, path, err := lookupCA(t, certID)
	if err != nil {
		return issuer{}, err
	}
	signer := func() (mint.CA, error) {
		if !path[0].IsCA {
			return mint.CA{}, fmt.Errorf("%s is not the certificate of a CA; name a Secret with `cert: {ca: true}`", certID)
		}
		private, err := t.lookup(keyID)
		if errors.Is(err, store.ErrMissing) {
			return mint.CA{}, fmt.Errorf("the CA can't sign, as %s is not in the store; add it with %s", keyID, t.Store.Hints().Entry("set", keyID))
		} else if err != nil {
			return mint.CA{}, err
		}
		key, err := keyOf(t, path[0], keyID, private.Bytes)
		return mint.CA{Chain: path, Key: key}, err
	}
	return issuer{name: "the CA " + certID.String(), path: path, inputs: []store.Value{v.origin}, signer: signer}, nil
}

// declareCA adds the CA that lok8s would make on first need, unless the run or
// the store has it.
func (r *Resolver) declareCA(t *task, ref spec.Ref) {
	id := idIn(ref, spec.CACertKey)
	if len(r.secretsNamed(id)) > 0 || t.Store.Holds(id, "") {
		return
	}
	g := &spec.Generator{Kind: spec.KindSecret, Name: ref.Name, Namespace: ref.Namespace, Lok8s: true}
	g.Cert = &spec.Cert{CA: true, At: t.At}
	r.add(Generator{Generator: g})
}

// levelsBelow returns how many levels of intermediate CAs the run has below a CA.
func (r *Resolver) levelsBelow(ca store.ID) int {
	if r.levels == nil {
		r.levels = map[store.ID]int{}
		for _, s := range r.sets {
			seen := []store.ID{s.id(spec.CACertKey).Normal()}
			for above := r.issuerInRun(seen[0]); above != nil && !slices.Contains(seen, *above); above = r.issuerInRun(*above) {
				r.levels[*above], seen = max(r.levels[*above], len(seen)), append(seen, *above)
			}
		}
	}
	return r.levels[ca.Normal()]
}

// issuerInRun returns the caRef of an intermediate CA that the run declares, or nil.
func (r *Resolver) issuerInRun(ca store.ID) *store.ID {
	for _, s := range slices.Backward(r.secretsNamed(ca)) {
		if c := s.Cert; c != nil && c.CA && c.CARef != nil {
			return new(idIn(*c.CARef, spec.CACertKey).Normal())
		}
	}
	return nil
}

// issuerIDs returns the CA that signed an intermediate, if the store or the run tells.
func issuerIDs(t *task, id store.ID, ca value) []store.ID {
	ids := ca.origin.InputIDs()
	if above := t.owner.resolver.issuerInRun(id); above != nil {
		ids = append(ids, *above)
	}
	return ids
}

// lookupCA is readCA, with a warning if the CA is about to end.
func lookupCA(t *task, id store.ID) (value, mint.Chain, error) {
	v, path, err := readCA(t, id)
	if err != nil {
		return v, nil, err
	}
	// A CA of this run gives its own warning.
	if due := ending(t.Sys.Now(), path.End(), expiryNotice); due != "" && len(t.owner.resolver.secretsNamed(id)) == 0 {
		t.warnf("the CA %s %s; to replace it without an outage, run %s", id, due, t.Store.Hints().RotateCA(id))
	}
	return v, path, nil
}

// readCA returns the ca.crt of a CA of this run or of the store, and the path of the
// certificate in it that signs.
func readCA(t *task, id store.ID) (value, mint.Chain, error) {
	v, err := t.lookup(id)
	if errors.Is(err, store.ErrMissing) {
		return v, nil, noCAError{id}
	} else if err != nil {
		return v, nil, err
	}
	chain, err := mint.ParseCerts(v.Bytes)
	if err == nil && !bytes.Equal(v.Bytes, v.origin.Bytes) {
		chain, err = mint.ParseCerts(v.origin.Bytes)
	}
	if err != nil {
		return v, nil, t.damaged(id, err)
	}
	return v, chain.Path(), nil
}

type noCAError struct{ store.ID }

func (e noCAError) Error() string {
	return fmt.Sprintf("there is no CA %s/%s in this run or in the store; check its name and namespace, or declare a Secret of that name with `cert: {ca: true}`",
		e.Name, e.Normal().Namespace)
}

// withOtherCA adds to a stored ca.crt the CA that is trusted beside it while rotate-ca
// replaces one by the other. The older comes first, so that the step "sign" changes no
// bundle, unless the certificate is to go with the key.
func withOtherCA(t *task, v value, withKey bool) (value, error) {
	other, step, err := t.Store.Beside(v.origin)
	if err != nil || other == nil {
		return v, err
	}
	parts := [][]byte{v.Bytes, other}
	if step == store.StepSign && !withKey {
		slices.Reverse(parts)
	}
	v.Bytes = slices.Concat(bytes.TrimRight(parts[0], "\n"), []byte("\n"), parts[1])
	return v, nil
}
