package generators

import (
	"errors"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

func init() { implement(caCertEntry) }

// caCertEntry is the only way from the store into a ConfigMap. What it lets
// through has been read as certificates, and holds no key.
func caCertEntry(c *spec.CACert) entry {
	cas, id := append([]spec.Ref{c.CA}, c.More...), idIn(c.CA, spec.CACertKey)
	unread := value{}
	for _, ca := range cas {
		unread.Stored = append(unread.Stored, idIn(ca, spec.CACertKey))
	}
	return entry{
		outline: single(func(*task) (value, error) { return unread, nil }),
		resolve: single(func(t *task) (value, error) {
			switch {
			case t.KeysOnly:
				t.warnf("the certificate %s is left out, since this run doesn't open the store; don't apply this ConfigMap", id)
				return unread, nil
			case len(cas) == 1:
				return publicCA(t, id)
			}
			certs, from, err := bundleOf(t, cas, publicCA)
			return plain(certs.PEM()).madeFrom(from...), err
		}),
	}
}

// CABundle returns what caCert would give for a CA, or nil. Unless the CA is optional
// and missing, the reason for nil is in the log. Call it after Resolve.
func (r *Resolver) CABundle(ca spec.Ref, at report.Place, optional bool) []byte {
	if r.world.KeysOnly {
		r.log.Warnf(at, "caBundle stays as it is, since this run doesn't open the store; don't apply this resource")
		return nil
	} else if optional && r.world.Storeless {
		return nil
	}
	t := &task{World: &r.world, Footprint: spec.Footprint{At: at}, owner: &taskSet{resolver: r}}
	v, err := publicCA(t, idIn(ca, spec.CACertKey))
	if _, isMissing := errors.AsType[noCAError](err); !isMissing || !optional {
		t.report(at, err)
	}
	if err != nil {
		return nil
	}
	return v.Bytes
}

// publicCA is storedCA for a use that needs nothing but the certificates' bytes.
func publicCA(t *task, id store.ID) (value, error) {
	known := t.owner.resolver.KnownCAs[id.Normal()]
	if _, err := mint.ParseCerts(known); err == nil {
		return valueOf(store.Value{ID: id, Bytes: known}), nil
	}
	return storedCA(t, id)
}

func storedCA(t *task, id store.ID) (value, error) {
	v, _, err := lookupCA(t, id)
	return v, err
}

// bundleOf returns the certificates of some CAs, each once, and the values that held them.
func bundleOf(t *task, cas []spec.Ref, read func(*task, store.ID) (value, error)) (certs mint.Chain, from []value, err error) {
	for _, ca := range cas {
		v, err := read(t, idIn(ca, spec.CACertKey))
		if err != nil {
			return nil, nil, err
		}
		more, _ := mint.ParseCerts(v.Bytes) // read has checked them
		certs, from = certs.With(more), append(from, v)
	}
	return certs, from, nil
}
