package generators

import (
	"crypto/x509"
	"errors"
	"fmt"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

var caKey = keyField{spec.CAKeyKey, mint.CAKey}

func caEntry(c *spec.Cert) entry {
	return entry{slow: []keyField{caKey}, minted: true, resolve: func(t *task) error {
		ca, err := t.obtainPair(t.id(spec.CACertKey), t.id(spec.CAKeyKey), caKey, nil, func() (certifier, error) {
			return func(key *mint.Key) ([]byte, error) { return mint.NewCA(t.Sys.Rand, t.Sys.Now(), t.owner.Name, key) }, nil
		})
		if err != nil {
			return err
		}
		t.checkExpiry(ca.cert.ID, ca.chain[0])
		t.emit(spec.CACertKey, valueOf(ca.cert))
		if c.IncludeKey {
			t.emit(spec.CAKeyKey, valueOf(ca.key))
		}
		return nil
	}}
}

// storedIssuer returns the CA that a caRef names.
func storedIssuer(t *task, ref spec.Ref) (issuer, error) {
	certID, keyID := idIn(ref, spec.CACertKey), idIn(ref, spec.CAKeyKey)
	if t.owner.Lok8s {
		t.owner.resolver.declareCA(t, ref)
	}
	v, cert, err := t.lookupCA(certID)
	if err != nil {
		return issuer{}, err
	}
	signer := func() (mint.CA, error) {
		if !cert.IsCA {
			return mint.CA{}, fmt.Errorf("%s is not the certificate of a CA; name a Secret with `cert: {ca: true}`", certID)
		}
		private, err := t.lookup(keyID)
		if errors.Is(err, store.ErrMissing) {
			return mint.CA{}, fmt.Errorf("the CA can't sign, as %s is not in the store; add it with %s", keyID, t.Store.EntryCommand("set", keyID))
		} else if err != nil {
			return mint.CA{}, err
		}
		key, err := t.keyOf(cert, keyID, private.Bytes)
		return mint.CA{Cert: cert, Key: key}, err
	}
	return issuer{name: "the CA " + certID.String(), cert: cert, inputs: []store.Value{v.origin}, signer: signer}, nil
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

// lookupCA returns the certificate of a CA of this run or of the store.
func (t *task) lookupCA(id store.ID) (value, *x509.Certificate, error) {
	v, err := t.lookup(id)
	if errors.Is(err, store.ErrMissing) {
		return v, nil, fmt.Errorf("there is no CA %s/%s in this run or in the store; check its name and namespace, or declare a Secret of that name with `cert: {ca: true}`",
			id.Name, id.Normal().Namespace)
	} else if err != nil {
		return v, nil, err
	}
	chain, err := mint.ParseCerts(v.Bytes)
	if err != nil {
		return v, nil, t.damaged(id, err)
	}
	// A CA of this run gives its own warning.
	if ending := t.ending(chain[0]); ending != "" && len(t.owner.resolver.secretsNamed(id)) == 0 {
		t.warnf("the CA %s %s; run %s, and render the config that declares it", id, ending, t.Store.EntryCommand("rotate", id))
	}
	return v, chain[0], nil
}
