package generators

import (
	"fmt"

	"mintage.dev/mintage/internal/caroot"
	"mintage.dev/mintage/internal/mint"
)

// caRoot is mkcert's CA: a caroot.Folder, or a draft that is yet to be saved there.
type caRoot interface {
	Cert() ([]byte, mint.CA, error)
	CA() (mint.CA, error)
}

// caRootCert reads CAROOT on every run and stores nothing: the CA is mkcert's,
// and belongs to the machine.
func caRootCert(t *task) (value, error) {
	root, err := needCARoot(t)
	if err != nil {
		return value{}, err
	}
	data, ca, err := root.Cert()
	if err != nil {
		return value{}, err
	}
	if ending := t.ending(ca.Cert); ending != "" {
		t.warnf("the CA in %s %s; move that folder away to get a new one, and rotate what it signed", root, ending)
	}
	return plain(data), nil
}

func caRootIssuer(t *task) issuer {
	from := issuer{name: "the CA in CAROOT", signer: func() (mint.CA, error) {
		root, err := needCARoot(t)
		if err != nil {
			return mint.CA{}, err
		}
		return root.CA()
	}}
	// Without a CA to compare it with, a stored leaf is served as it is.
	if draft := t.Memory.caRoot; draft != nil {
		from.cert = draft.Signer.Cert
	} else if folder, err := caroot.Find(t.Sys); err == nil {
		_, ca, _ := folder.Cert()
		from.cert = ca.Cert
	}
	return from
}

// needCARoot returns mkcert's CA. If there is none, it drafts one for Memory.Commit.
func needCARoot(t *task) (caRoot, error) {
	if t.Memory.caRoot != nil {
		return t.Memory.caRoot, nil
	}
	folder, err := caroot.Find(t.Sys)
	if err != nil || folder.HasCA() {
		return folder, err
	}
	if t.Frozen {
		return nil, fmt.Errorf("a CA would have to be made in %s, and the run is frozen; set CAROOT to mkcert's folder, or run \"mintage mint\"", folder)
	}
	t.Memory.caRoot, err = folder.Draft(t.Sys, func() ([]byte, error) { return t.newKey(keyField{string(folder), mint.CAKey}) })
	return t.Memory.caRoot, err
}
