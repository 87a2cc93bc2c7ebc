// Package caroot reads and creates the development CA that mkcert keeps in the
// folder CAROOT.
package caroot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"mintage.dev/mintage/internal/atomicfile"
	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/system"
)

const (
	certFile = "rootCA.pem"
	keyFile  = "rootCA-key.pem"
)

// Folder is a CAROOT, which may not exist yet.
type Folder string

// Find returns the folder that mkcert would use.
func Find(sys system.System) (Folder, error) {
	dir := sys.Getenv("CAROOT")
	if sys.InImage() {
		// A CA made inside the container would vanish with it.
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return "", errors.New("the image has no CAROOT; sign with a CA in the store through caRef, or mount mkcert's folder and set CAROOT to it")
		}
	}
	if dir != "" {
		return Folder(sys.Abs(dir)), nil
	}
	switch home := sys.Home(); {
	case runtime.GOOS == "windows":
		dir = sys.Getenv("LocalAppData")
	case sys.Getenv("XDG_DATA_HOME") != "":
		dir = sys.Getenv("XDG_DATA_HOME")
	case home != "" && runtime.GOOS == "darwin":
		dir = filepath.Join(home, "Library", "Application Support")
	case home != "":
		dir = filepath.Join(home, ".local", "share")
	}
	if dir == "" {
		return "", errors.New("there is no home folder to find mkcert's CA in; set CAROOT, or sign with a CA in the store through caRef")
	}
	return Folder(sys.Abs(filepath.Join(dir, "mkcert"))), nil
}

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// HasCA reports whether there is anything for Cert to read.
func (f Folder) HasCA() bool {
	_, err := os.Stat(f.path(certFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Cert returns the CA's certificate, as PEM and as a CA that can't sign.
func (f Folder) Cert() ([]byte, mint.CA, error) {
	data, err := os.ReadFile(f.path(certFile))
	if err != nil {
		return nil, mint.CA{}, fmt.Errorf("can't read the CA in CAROOT: %w", err)
	}
	certs, err := mint.ParseCerts(data)
	if err != nil {
		return nil, mint.CA{}, fmt.Errorf("%s %w; restore it, or set CAROOT to another folder", f.path(certFile), err)
	}
	return data, mint.CA{Chain: certs.Path()}, nil
}

// CA returns the CA with its key.
func (f Folder) CA() (mint.CA, error) {
	_, ca, err := f.Cert()
	if err != nil {
		return ca, err
	}
	if ca.Key, err = f.key(); err != nil {
		return ca, err
	}
	if !ca.Key.Matches(ca.Chain[0]) {
		return ca, fmt.Errorf("%s is not the key of %s; restore the pair, or set CAROOT to another folder", f.path(keyFile), certFile)
	}
	return ca, nil
}

func (f Folder) key() (*mint.Key, error) {
	data, err := os.ReadFile(f.path(keyFile))
	if err != nil {
		return nil, fmt.Errorf("the CA in CAROOT can't sign without its key: %w; copy the key there, or sign with a CA in the store through caRef", err)
	}
	key, err := mint.ParseKey(data)
	if err != nil {
		return nil, fmt.Errorf("%s %w; restore it, or set CAROOT to another folder", f.path(keyFile), err)
	}
	return key, nil
}

// Draft is a new CA that is not in its folder yet.
type Draft struct {
	Folder
	Signer    mint.CA
	cert, key []byte // PEM; key is nil if the folder already has it
}

// Draft makes a CA and writes nothing. A key that is in the folder without its
// certificate, as a killed run leaves it, is used in place of a new one.
func (f Folder) Draft(sys system.System, newKey func() ([]byte, error)) (d *Draft, err error) {
	d = &Draft{Folder: f}
	if d.Signer.Key, err = f.key(); errors.Is(err, fs.ErrNotExist) {
		if d.key, err = newKey(); err == nil {
			d.Signer.Key, err = mint.ParseKey(d.key)
		}
	}
	if err != nil {
		return nil, err
	}
	if d.cert, err = mint.NewCA(sys.Rand, sys.Now(), "Mintage development CA", d.Signer.Key); err != nil {
		return nil, err
	}
	certs, err := mint.ParseCerts(d.cert)
	if err != nil {
		return nil, err
	}
	d.Signer.Chain = certs
	return d, nil
}

// Cert is Folder.Cert, as it will be after Save.
func (d *Draft) Cert() ([]byte, mint.CA, error) { return d.cert, d.Signer, nil }

// CA is Folder.CA, as it will be after Save.
func (d *Draft) CA() (mint.CA, error) { return d.Signer, nil }

// Save writes the CA. Each file appears whole and is never replaced, the key
// first, so of several runs that race one succeeds and the others fail.
func (d *Draft) Save() error {
	if d.key != nil {
		if err := d.add(keyFile, d.key, 0o400); err != nil {
			return err
		}
	}
	return d.add(certFile, d.cert, 0o644)
}

func (f Folder) add(name string, data []byte, mode fs.FileMode) error {
	switch err := atomicfile.Create(f.path(name), data, mode); {
	case errors.Is(err, fs.ErrExist):
		return fmt.Errorf("another run has just created a CA in %s, so this one stored nothing; run it again", f)
	case err != nil:
		return fmt.Errorf("can't create a CA in CAROOT: %w; make the folder writable, or sign with a CA in the store through caRef", err)
	}
	return nil
}
