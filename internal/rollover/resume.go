package rollover

import (
	"crypto/x509"
	"slices"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// Resume goes on with the replacements that a lost store was in the middle of. A Secret
// has the old CA and then the new one, and only the key tells that the new one signs.
// It looks at the keys among the given entries, and returns the CAs that it has resumed.
func Resume(ed *store.Editor, given []store.ID) (resumed []store.ID, err error) {
	for _, id := range given {
		if id.Key != spec.CAKeyKey {
			continue
		}
		ca, ok := importedPair(ed, id)
		if !ok {
			continue
		}
		all, err := readAuthorities(ed)
		if err != nil {
			return nil, err
		}
		old, next := ca.halves()
		leader := leaderOf(ca, all)
		err = ed.Rollovers().Resume(store.Resumption{
			IDs: []store.ID{ca.id, id}, Old: old.PEM(), New: next.PEM(),
			Name: leader.successor().SerialNumber.Text(16), Leads: leader.id.Normal() == ca.id.Normal(),
		})
		if err != nil {
			return nil, err
		}
		resumed = append(resumed, leader.id)
	}
	return resumed, nil
}

// importedPair returns the CA of a key, if its certificate was imported behind another's.
func importedPair(ed *store.Editor, key store.ID) (authority, bool) {
	id := key
	id.Key = spec.CACertKey
	ca, err := readAuthority(ed, id)
	if err != nil || ca.step != "" || !ed.Rollovers().IsImported(id) {
		return ca, false
	}
	_, next := ca.halves()
	data, err := ed.Get(key, false)
	if err != nil || len(next) == 0 {
		return ca, false
	}
	_, err = withKey(ca, next, data)
	return ca, err == nil
}

// halves splits a ca.crt where a second CA of the same name starts.
func (a authority) halves() (old, next mint.Chain) {
	i := slices.IndexFunc(a.chain[1:], func(cert *x509.Certificate) bool { return cert.Subject.String() == a.chain[0].Subject.String() })
	if i < 0 {
		return a.chain, nil
	}
	return a.chain[:i+1], a.chain[i+1:]
}

// successor returns the new certificate of a CA that is or can be resumed, or nil.
func (a authority) successor() *x509.Certificate {
	if _, next := a.halves(); next != nil {
		return next[0]
	} else if a.step == store.StepSign {
		return a.chain[0]
	}
	return nil
}

// leaderOf returns the topmost CA that was being replaced together with ca.
func leaderOf(ca authority, all []authority) authority {
	for range all {
		for _, above := range all {
			if signer := above.successor(); signer != nil && mint.Signed(signer, ca.successor()) {
				ca = above
			}
		}
	}
	return ca
}
