package generators

import (
	"fmt"

	"mintage.dev/mintage/internal/caroot"
	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
)

// caRoot is mkcert's CA: a caroot.Folder, or a draft that is yet to be saved there.
type caRoot interface {
	Cert() ([]byte, mint.CA, error)
	CA() (mint.CA, error)
}

// caRootCert reads CAROOT on every run and stores nothing: the CA is mkcert's,
// and belongs to the machine.
func caRootCert(t *task) (value, error) {
	v, path, err := readCARoot(t)
	checkCARootEnd(t, path)
	return v, err
}

func readCARoot(t *task) (value, mint.Chain, error) {
	root, err := needCARoot(t)
	if err != nil {
		return value{}, nil, err
	}
	data, ca, err := root.Cert()
	return plain(data), ca.Chain, err
}

func checkCARootEnd(t *task, path mint.Chain) {
	if path == nil {
		return
	}
	if due := ending(t.Sys.Now(), path.End(), expiryNotice); due != "" {
		folder, _ := caroot.Find(t.Sys) // the CA was read from there
		t.warnf("the CA in %s %s; move that folder away to get a new one, and rotate what it signed", folder, due)
	}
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
		from.path = draft.Signer.Chain
	} else if folder, err := caroot.Find(t.Sys); err == nil {
		_, ca, _ := folder.Cert()
		from.path = ca.Chain
	}
	checkCARootEnd(t, from.path)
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
		return nil, fmt.Errorf("a CA would have to be made in %s, and the run is frozen; set CAROOT to mkcert's folder, or run %s", folder, t.Store.Hints().Mint())
	}
	t.Memory.caRoot, err = folder.Draft(t.Sys, func() ([]byte, error) { return t.newKey(keyField{string(folder), mint.CertKey(spec.RSA, true)}) })
	return t.Memory.caRoot, err
}
