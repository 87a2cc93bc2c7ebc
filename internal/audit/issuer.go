package audit

import (
	"slices"
	"time"

	"mintage.dev/mintage/internal/caroot"
	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// whyIssuerCannotRenew says why a certificate that is near its end can't be given
// a later one, or is "".
func (e *entry) whyIssuerCannotRenew(ed *store.Editor, sys system.System) (string, error) {
	c, ok := e.source.(*spec.Cert)
	i := slices.IndexFunc(e.values, func(v value) bool { return e.reasonFor(v.Status, sys.Now()) == ByExpiry })
	if !ok || c.CA || i < 0 {
		return "", nil
	}
	var end time.Time
	name := "its CA"
	if c.CARef != nil {
		var err error
		if end, err = endOfStoredCA(ed, *c.CARef); err != nil {
			return "", err
		}
	} else if name, end = "its CA in CAROOT", endOfCARoot(sys); end.IsZero() {
		return "this machine's CAROOT has no CA to sign it", nil
	}
	if end.IsZero() || end.After(e.values[i].Expires) && end.After(sys.Now()) {
		return "", nil
	}
	return "it can't outlive " + name + ", so replace that first", nil
}

// endOfStoredCA returns when a CA or one above it ends, or zero if there is none.
func endOfStoredCA(ed *store.Editor, ca spec.Ref) (time.Time, error) {
	id := store.ID{Name: ca.Name, Namespace: ca.Namespace, Key: spec.CACertKey}
	content, _ := ed.Get(id, false) // without an identity, the record tells the CA's own end
	if chain, err := mint.ParseCerts(content); err == nil {
		return chain.Path().End(), nil
	}
	status, err := ed.Status(id, "")
	return status.Expires, err
}

// endOfCARoot returns zero if there is no CA to read.
func endOfCARoot(sys system.System) time.Time {
	if folder, err := caroot.Find(sys); err == nil {
		if _, ca, err := folder.Cert(); err == nil {
			return ca.Chain.End()
		}
	}
	return time.Time{}
}
