package mint

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"slices"
	"time"
)

const certBlock = "CERTIFICATE"

// Chain is a certificate and those that follow it in its file, which as a rule are its issuers.
type Chain []*x509.Certificate

// ParseCerts reads a certificate and any chain after it. Nothing else may be
// there, since certificates are published. Its error reads as the end of a
// sentence about the data.
func ParseCerts(data []byte) (Chain, error) {
	var certs Chain
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		cert, err := x509.ParseCertificate(block.Bytes)
		if block.Type != certBlock || err != nil {
			return nil, errors.New("holds something other than certificates")
		}
		certs = append(certs, cert)
	}
	if len(certs) == 0 || len(certs) != bytes.Count(data, []byte("-----BEGIN")) {
		return nil, errors.New("is not a certificate in PEM form")
	}
	return certs, nil
}

// PEM is the reverse of ParseCerts.
func (c Chain) PEM() (data []byte) {
	for _, cert := range c {
		data = append(data, pem.EncodeToMemory(&pem.Block{Type: certBlock, Bytes: cert.Raw})...)
	}
	return data
}

// Path returns the first certificate, its issuer, that one's issuer and so on, as far
// as c has them.
func (c Chain) Path() Chain {
	path := Chain{c[0]}
	for last := c[0]; !IsRoot(last); last = path[len(path)-1] {
		i := slices.IndexFunc(c, func(ca *x509.Certificate) bool { return !path.Has(ca) && Signed(ca, last) })
		if i < 0 {
			break
		}
		path = append(path, c[i])
	}
	return path
}

// Intermediates returns the certificates that are no roots.
func (c Chain) Intermediates() Chain { return slices.DeleteFunc(slices.Clone(c), IsRoot) }

// Has reports whether cert is among the certificates.
func (c Chain) Has(cert *x509.Certificate) bool { return slices.ContainsFunc(c, cert.Equal) }

// With returns c followed by those of more that it lacks.
func (c Chain) With(more Chain) Chain {
	for _, cert := range more {
		if !c.Has(cert) {
			c = append(slices.Clip(c), cert)
		}
	}
	return c
}

// End returns when the first of the certificates ends.
func (c Chain) End() time.Time {
	return slices.MinFunc(c, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }).NotAfter
}

// SignedBy reports whether ca signed one of the certificates.
func (c Chain) SignedBy(ca *x509.Certificate) bool {
	return slices.ContainsFunc(c, func(cert *x509.Certificate) bool { return Signed(ca, cert) })
}

// Allows reports whether a CA with this path may have that many levels of CAs below it.
func (c Chain) Allows(levels int) bool {
	for above, cert := range c {
		if cert.MaxPathLen >= 0 && cert.MaxPathLen < above+levels {
			return false
		}
	}
	return true
}

// Signed reports whether ca is the issuer of cert, by its name and its key.
func Signed(ca, cert *x509.Certificate) bool {
	return ca.Subject.String() == cert.Issuer.String() && ca.CheckSignature(cert.SignatureAlgorithm, cert.RawTBSCertificate, cert.Signature) == nil
}

// IsRoot reports whether a certificate signed itself.
func IsRoot(cert *x509.Certificate) bool { return Signed(cert, cert) }

func shortDigest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}
