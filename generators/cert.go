package generators

import (
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

const (
	certSource = "cert"
	// expiryNotice is how long before a certificate's end the warnings begin.
	expiryNotice = 30 * 24 * time.Hour
)

var leafKey = keyField{spec.TLSKeyKey, mint.LeafKey}

func init() { implement(certEntry) }

func certEntry(c *spec.Cert) entry {
	switch {
	case c.CA:
		return caEntry(c)
	case c.CARoot:
		return entry{outside: true, resolve: single(caRootCert)}
	}
	return entry{slow: []keyField{leafKey}, minted: true, resolve: func(t *task) error { return resolveLeaf(t, c) }}
}

// issuer is the CA of a leaf.
type issuer struct {
	name   string
	cert   *x509.Certificate // nil if there is none yet, or none here
	inputs []store.Value     // whose rotation renews the leaf
	// signer is called only to mint, so a stored leaf needs no key of its CA.
	signer func() (mint.CA, error)
}

func resolveLeaf(t *task, c *spec.Cert) error {
	from, err := issuerOf(t, c)
	if err != nil {
		return t.blocked(err)
	}
	leaf, err := t.obtainPair(t.id(spec.TLSCertKey), t.id(spec.TLSKeyKey), leafKey, from.inputs, func() (certifier, error) {
		ca, err := from.signer()
		if err != nil {
			return nil, err
		}
		if !t.Sys.Now().Before(ca.Cert.NotAfter) {
			return nil, fmt.Errorf("%s has expired, so nobody would accept what it signs; renew it first", from.name)
		}
		return func(key *mint.Key) ([]byte, error) { return ca.NewLeaf(t.Sys.Rand, t.Sys.Now(), c.Hosts, key) }, nil
	})
	if err != nil {
		return err
	}
	if !mint.HasHosts(leaf.chain[0], c.Hosts) {
		t.drifted(leaf.cert.ID, "is for other hosts")
	}
	if from.cert != nil && !mint.SignedBy(leaf.chain, from.cert) {
		t.drifted(leaf.cert.ID, "is not signed by "+from.name)
	}
	t.checkExpiry(leaf.cert.ID, leaf.chain[0])
	t.emit(spec.TLSCertKey, valueOf(leaf.cert))
	t.emit(spec.TLSKeyKey, valueOf(leaf.key))
	return nil
}

func issuerOf(t *task, c *spec.Cert) (issuer, error) {
	if c.CARef == nil {
		return caRootIssuer(t), nil
	}
	return storedIssuer(t, *c.CARef)
}

// pair is a stored certificate with its key.
type pair struct {
	cert, key store.Value
	chain     []*x509.Certificate
}

// obtainPair returns a certificate and its key. prepare is called only to mint, and
// returns the function that makes the certificate for a key.
func (t *task) obtainPair(certID, keyID store.ID, field keyField, inputs []store.Value, prepare func() (certifier, error)) (pair, error) {
	request := store.Request{IDs: []store.ID{certID, keyID}, Source: certSource, Inputs: inputs}
	certify := func(key func() ([]byte, error)) ([][]byte, error) {
		sign, err := prepare()
		if err != nil {
			return nil, err
		}
		private, err := key()
		if err != nil {
			return nil, err
		}
		parsed, err := mint.ParseKey(private)
		if err != nil {
			return nil, t.damaged(keyID, err)
		}
		cert, err := sign(parsed)
		return [][]byte{cert, private}, err
	}
	request.Mint = func() ([][]byte, error) { return certify(func() ([]byte, error) { return t.newKey(field) }) }
	request.Remake = func(kept [][]byte) ([][]byte, error) { return certify(func() ([]byte, error) { return kept[0], nil }) }
	values, err := t.obtainAll(request)
	if err != nil {
		return pair{}, err
	}
	p := pair{cert: values[0], key: values[1]}
	if p.chain, err = mint.ParseCerts(p.cert.Bytes); err != nil {
		return p, t.damaged(certID, err)
	}
	_, err = t.keyOf(p.chain[0], keyID, p.key.Bytes)
	return p, err
}

// certifier makes the certificate for a key.
type certifier func(*mint.Key) ([]byte, error)

// keyOf reads the stored key of a certificate.
func (t *task) keyOf(cert *x509.Certificate, id store.ID, data []byte) (*mint.Key, error) {
	key, err := mint.ParseKey(data)
	if err != nil {
		return nil, t.damaged(id, err)
	}
	if !key.Matches(cert) {
		return nil, t.damaged(id, errors.New("is not the key of the certificate beside it"))
	}
	return key, nil
}

func (t *task) checkExpiry(id store.ID, cert *x509.Certificate) {
	if ending := t.ending(cert); ending != "" {
		t.drifted(id, ending)
	}
}

// ending says when a certificate ends if that is soon or past, and is else "".
func (t *task) ending(cert *x509.Certificate) string {
	switch left, day := cert.NotAfter.Sub(t.Sys.Now()), cert.NotAfter.UTC().Format(time.DateOnly); {
	case left < 0:
		return "expired on " + day
	case left <= expiryNotice:
		return "expires on " + day
	default:
		return ""
	}
}
