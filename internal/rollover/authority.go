package rollover

import (
	"errors"
	"fmt"
	"slices"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// authority is a CA whose certificate is in the store.
type authority struct {
	id     store.ID // of its certificate
	chain  mint.Chain
	step   store.Step
	leader store.ID
}

func (a authority) String() string { return a.id.Name + "/" + a.id.Normal().Namespace }

func (a authority) isBeingReplaced() bool {
	return a.step == store.StepTrust || a.step == store.StepSign
}

var errNoCA = errors.New("is not the certificate of a CA; name a Secret with `cert: {ca: true}`")

func readAuthority(ed *store.Editor, id store.ID) (authority, error) {
	ca := authority{id: id}
	data, err := ed.Get(id, false)
	if err != nil {
		return ca, err
	}
	if ca.chain, err = mint.ParseCerts(data); err != nil || !ca.chain[0].IsCA {
		return ca, fmt.Errorf("%s %w", id, errNoCA)
	}
	ca.step, ca.leader, err = ed.Rollovers().Progress(id)
	return ca, err
}

func readAuthorities(ed *store.Editor) (all []authority, err error) {
	list, err := ed.List()
	for _, entry := range list {
		if entry.Key != spec.CACertKey || entry.Retired {
			continue
		}
		if ca, err := readAuthority(ed, entry.ID); err == nil {
			all = append(all, ca)
		} else if !errors.Is(err, errNoCA) {
			return nil, err
		}
	}
	return all, err
}

// HasSigned reports whether the Secret that id names is a CA which signed another of the
// store's certificates. It is false if they can't be read.
func HasSigned(ed *store.Editor, id store.ID) bool {
	id.Key = spec.CACertKey
	ca, err := readAuthority(ed, id)
	if err != nil {
		return false
	}
	list, _ := ed.List()
	return slices.ContainsFunc(list, func(entry store.Info) bool {
		if entry.Key != spec.TLSCertKey && entry.Key != spec.CACertKey {
			return false
		}
		data, _ := ed.Get(entry.ID, false)
		chain, err := mint.ParseCerts(data)
		return err == nil && chain.Intermediates().SignedBy(ca.chain[0])
	})
}
