package mint

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"mintage.dev/mintage/internal/spec"
)

const (
	certBlock = "CERTIFICATE"
	// maxLeafLife is the longest that Apple's systems accept, counting both ends.
	maxLeafLife = 825*24*time.Hour - time.Second
	// clockSkew lets a machine whose clock is behind accept a new certificate.
	clockSkew = 5 * time.Minute
	// maxCommonName is the bound of RFC 5280.
	maxCommonName = 64
)

// The keys that certificates get.
var (
	CAKey   = KeyKind{Algorithm: spec.RSA, Bits: 3072, Encoding: spec.PKCS8}
	LeafKey = KeyKind{Algorithm: spec.RSA, Bits: 2048, Encoding: spec.PKCS8}
)

// CA is what signs a leaf.
type CA struct {
	Cert *x509.Certificate
	Key  *Key
}

// NewCA returns the self-signed certificate of a CA that lasts ten years.
func NewCA(random io.Reader, now time.Time, name string, key *Key) ([]byte, error) {
	start := now.UTC().Add(-clockSkew)
	template := &x509.Certificate{
		Subject:               pkix.Name{Organization: []string{"Mintage CA"}, CommonName: name[:min(len(name), maxCommonName)]},
		NotBefore:             start,
		NotAfter:              start.AddDate(10, 0, 0),
		KeyUsage:              x509.KeyUsageCertSign,
		BasicConstraintsValid: true,
		IsCA:                  true,
		MaxPathLenZero:        true,
	}
	return CA{template, key}.sign(random, template, key)
}

// NewLeaf returns a server certificate that lasts two years and three months.
func (ca CA) NewLeaf(random io.Reader, now time.Time, hosts []string, key *Key) ([]byte, error) {
	start := now.UTC().Add(-clockSkew)
	template := &x509.Certificate{
		Subject:   pkix.Name{Organization: []string{"Mintage certificate"}},
		NotBefore: start,
		NotAfter:  start.Add(min(start.AddDate(2, 3, 0).Sub(start), maxLeafLife)),
		KeyUsage:  x509.KeyUsageDigitalSignature,
	}
	if key.Kind.Algorithm == spec.RSA {
		template.KeyUsage |= x509.KeyUsageKeyEncipherment
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else if spec.IsEmailHost(host) {
			template.EmailAddresses = append(template.EmailAddresses, host)
		} else if uri := spec.HostURI(host); uri != nil {
			template.URIs = append(template.URIs, uri)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	if len(template.EmailAddresses) < len(hosts) {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	if len(template.EmailAddresses) > 0 {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageEmailProtection)
	}
	return ca.sign(random, template, key)
}

func (ca CA) sign(random io.Reader, template *x509.Certificate, key *Key) ([]byte, error) {
	der, err := x509.CreateCertificate(random, template, ca.Cert, key.signer.Public(), ca.Key.signer)
	if err != nil {
		return nil, fmt.Errorf("signing a certificate: %w", err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: certBlock, Bytes: der}), nil
}

// ParseCerts reads a certificate and any chain after it. Nothing else may be
// there, since certificates are published. Its error reads as the end of a
// sentence about the data.
func ParseCerts(data []byte) ([]*x509.Certificate, error) {
	var certs []*x509.Certificate
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		cert, err := x509.ParseCertificate(block.Bytes)
		if block.Type != certBlock || err != nil {
			return nil, errors.New("holds something other than certificates")
		}
		certs = append(certs, cert)
	}
	if len(certs) == 0 || len(certs) != strings.Count(string(data), "-----BEGIN") {
		return nil, errors.New("is not a certificate in PEM form")
	}
	return certs, nil
}

// HasHosts reports whether cert is for exactly these hosts, in any order or case.
func HasHosts(cert *x509.Certificate, hosts []string) bool {
	has := slices.Concat(cert.DNSNames, cert.EmailAddresses)
	for _, uri := range cert.URIs {
		has = append(has, uri.String())
	}
	for _, ip := range cert.IPAddresses {
		has = append(has, ip.String())
	}
	return slices.Equal(hostSet(has), hostSet(hosts))
}

func hostSet(hosts []string) []string {
	set := make([]string, len(hosts))
	for i, host := range hosts {
		set[i] = strings.ToLower(host)
		if ip := net.ParseIP(host); ip != nil {
			set[i] = ip.String()
		} else if uri := spec.HostURI(host); uri != nil {
			set[i] = uri.String()
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// SignedBy reports whether ca signed a certificate of the chain.
func SignedBy(chain []*x509.Certificate, ca *x509.Certificate) bool {
	return slices.ContainsFunc(chain, func(cert *x509.Certificate) bool { return cert.CheckSignatureFrom(ca) == nil })
}
