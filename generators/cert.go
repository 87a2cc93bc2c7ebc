package generators

import (
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// expiryNotice is how long before an end the warnings begin, unless the config says.
const expiryNotice = 30 * 24 * time.Hour

func init() { implement(certEntry) }

func certEntry(c *spec.Cert) entry {
	if c.CARoot {
		return entry{outside: true, resolve: single(caRootCert)}
	}
	stores := c.Footprint().Stores
	key := keyField{stores[1], mint.CertKey(c.Algorithm, c.CA)}
	return entry{slow: []keyField{key}, minted: true, resolve: func(t *task) error {
		checkHosts(t, c.Hosts)
		from, err := issuerOf(t, c)
		if err != nil {
			return t.blocked(err)
		}
		o := certOrder{t: t, Profile: mint.Profile{Cert: *c, Name: t.owner.Name}, from: from, key: key}
		if c.CA {
			o.MaxPathLen = max(o.MaxPathLen, t.owner.resolver.levelsBelow(t.id(spec.CACertKey)))
		}
		return o.resolve()
	}}
}

// checkHosts warns of valid names that common clients reject.
func checkHosts(t *task, hosts []string) {
	for i, host := range hosts {
		at := t.At.Child("hosts").Index(i)
		switch below, isWildcard := strings.CutPrefix(host, "*."); {
		case spec.KindOfHost(host) != spec.HostDNS:
		case isWildcard && !strings.Contains(below, "."):
			t.owner.resolver.log.Warnf(at, "OpenSSL rejects a wildcard directly under a top-level name; list the hosts, or add a level, as in *.app.%s", below)
		case strings.Contains(host, "_"):
			t.owner.resolver.log.Warnf(at, "Java rejects a host name with an underscore; use a hyphen")
		}
	}
}

// certOrder is the certificate that a config asks for.
type certOrder struct {
	mint.Profile
	t    *task
	from issuer
	key  keyField
}

// pair is a stored certificate with its key.
type pair struct {
	cert, key store.Value
	chain     mint.Chain
	private   *mint.Key
}

func (o certOrder) resolve() error {
	t := o.t
	p, err := o.obtain(o.request())
	if err == nil {
		p, err = o.keepUp(p)
	}
	switch {
	case err != nil:
		return err
	case o.CA:
		return o.emitCA(p)
	}
	t.emit(spec.TLSCertKey, valueOf(p.cert))
	if t.emit(spec.TLSKeyKey, valueOf(p.key)); !o.IncludeCA {
		return nil
	}
	root, err := o.rootOf(p)
	if err == nil {
		t.emit(spec.CACertKey, root)
		t.values[len(t.values)-1].Minted = false // it is the CA's
	}
	return err
}

func (o certOrder) emitCA(p pair) error {
	bundle, err := withOtherCA(o.t, valueOf(p.cert), o.IncludeKey)
	if o.t.emit(spec.CACertKey, bundle); o.IncludeKey {
		o.t.emit(spec.CAKeyKey, valueOf(p.key))
	}
	return err
}

func (o certOrder) request() store.Request {
	t := o.t
	keyID := t.id(t.Stores[1])
	certify := func(key func() ([]byte, error)) ([][]byte, error) {
		ca, err := o.signer() // first, since a key may be slow to make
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
		cert, err := ca.Issue(t.Sys.Rand, t.Sys.Now(), o.Profile, parsed)
		return [][]byte{cert, private}, err
	}
	return store.Request{
		IDs: []store.ID{t.id(t.Stores[0]), keyID}, Source: mint.CertSource, Inputs: o.from.inputs,
		Mint:   func() ([][]byte, error) { return certify(func() ([]byte, error) { return t.newKey(o.key) }) },
		Remake: func(kept [][]byte) ([][]byte, error) { return certify(func() ([]byte, error) { return kept[0], nil }) },
	}
}

// signer returns the issuer with its key, unless nobody would accept what it signs.
func (o certOrder) signer() (mint.CA, error) {
	ca, err := o.from.signer()
	switch {
	case err != nil || ca.Chain == nil:
	case !o.t.Sys.Now().Before(ca.Chain.End()):
		err = fmt.Errorf("%s has expired, so nobody would accept what it signs; renew it first", o.from.name)
	case o.CA && !ca.Chain.Allows(o.MaxPathLen+1):
		err = fmt.Errorf("the certificate of %s allows too few levels of intermediate CAs below it; unless that CA is in this run, give its cert maxPathLen: %d. "+
			"Then %s issues it again for the same key. Deploy that to all who trust it before you use this CA", o.from.name, o.MaxPathLen+1, o.t.Store.Hints().Mint())
	}
	return ca, err
}

func (o certOrder) obtain(request store.Request) (pair, error) {
	values, err := o.t.obtainAll(request)
	if err != nil {
		return pair{}, err
	}
	return o.read(values[0], values[1])
}

func (o certOrder) read(cert, key store.Value) (p pair, err error) {
	p = pair{cert: cert, key: key}
	if p.chain, err = mint.ParseCerts(cert.Bytes); err != nil {
		return p, o.t.damaged(cert.ID, err)
	}
	p.private, err = keyOf(o.t, p.chain[0], key.ID, key.Bytes)
	return p, err
}

// keyOf reads the stored key of a certificate.
func keyOf(t *task, cert *x509.Certificate, id store.ID, data []byte) (*mint.Key, error) {
	key, err := mint.ParseKey(data)
	if err != nil {
		return nil, t.damaged(id, err)
	}
	if !key.Matches(cert) {
		return nil, t.damaged(id, errors.New("is not the key of the certificate beside it"))
	}
	return key, nil
}

// rootOf returns what the peers of a leaf must trust. After an edit of caRef, that is
// still the root of the CA that signed it.
func (o certOrder) rootOf(leaf pair) (value, error) {
	t, next := o.t, leaf.cert.InputIDs()
	if len(next) == 0 && o.CARef == nil {
		root, _, err := readCARoot(t)
		root.Outside = true
		return root, err
	} else if len(next) == 0 {
		next = []store.ID{idIn(*o.CARef, spec.CACertKey)}
	}
	var climbed []value
	var top store.ID
	for seen := []store.ID{}; len(next) > 0 && !slices.Contains(seen, next[0].Normal()); {
		top, seen = next[0], append(seen, next[0].Normal())
		ca, path, err := readCA(t, next[0])
		if err != nil || mint.IsRoot(path[0]) {
			return ca.madeFrom(climbed...), err
		}
		climbed = append(climbed, ca)
		if next = issuerIDs(t, next[0], ca); len(next) == 0 && mint.IsRoot(path[len(path)-1]) {
			return plain(path[len(path)-1:].PEM()).madeFrom(climbed...), nil
		}
	}
	return value{}, fmt.Errorf("includeCA needs the root above %s, and the store doesn't have it; "+
		"append the root's certificate to that CA's own, and store both with %s", o.from.name, t.Store.Hints().Entry("set", top))
}
