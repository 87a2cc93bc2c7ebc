package mint

import (
	"cmp"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"time"

	"mintage.dev/mintage/internal/spec"
)

// CertSource is the source under which the store lists the certificates that Mintage made.
const CertSource = "cert"

const (
	// maxLeafLife is the longest that Apple's systems accept, counting both ends.
	maxLeafLife = 825*24*time.Hour - time.Second
	// clockSkew lets a machine whose clock is behind accept a new certificate.
	clockSkew = 5 * time.Minute
)

// CertKey returns the kind of key that a certificate gets. The algorithm may be "".
func CertKey(algorithm string, forCA bool) KeyKind {
	kind := KeyKind{Algorithm: cmp.Or(algorithm, spec.RSA), Encoding: spec.PKCS8}
	if kind.Algorithm == spec.RSA {
		if kind.Bits = 2048; forCA {
			kind.Bits = 3072
		}
	}
	return kind
}

// CA is what signs a certificate. The zero value lets a root sign itself.
type CA struct {
	Chain Chain
	Key   *Key
}

// Profile is what a certificate is to say.
type Profile struct {
	spec.Cert
	// Name is the common name of a CA whose config gives none.
	Name string
	// Replaces is the certificate that a CA had so far, or nil. The CA keeps its
	// constraints, and whatever of its subject the config doesn't give.
	Replaces *x509.Certificate
}

// NewCA returns the certificate of a root that has all the defaults.
func NewCA(random io.Reader, now time.Time, name string, key *Key) ([]byte, error) {
	return CA{}.Issue(random, now, Profile{Cert: spec.Cert{CA: true}, Name: name}, key)
}

// Issue returns a certificate for key, followed by the CA's intermediates. It ends
// no later than they do.
func (ca CA) Issue(random io.Reader, now time.Time, p Profile, key *Key) ([]byte, error) {
	template := p.template(key)
	template.NotBefore = now.UTC().Add(-min(clockSkew, cmp.Or(p.Duration/10, clockSkew))).Truncate(time.Second)
	template.NotAfter = p.End(template.NotBefore, ca.Chain)

	parent, signer := template, key
	if ca.Key != nil {
		parent, signer = ca.Chain[0], ca.Key
		template.AuthorityKeyId = parent.SubjectKeyId // Go leaves it out if the two have one name
	}
	der, err := x509.CreateCertificate(random, template, parent, key.signer.Public(), signer.signer)
	if err != nil {
		return nil, fmt.Errorf("signing a certificate: %w", err)
	}
	return append(pem.EncodeToMemory(&pem.Block{Type: certBlock, Bytes: der}), ca.Chain.Intermediates().PEM()...), nil
}

// End returns the end of a certificate that begins at start. The issuer may be nil.
func (p Profile) End(start time.Time, issuer Chain) time.Time {
	end := start.Add(p.Duration).Truncate(time.Second)
	switch {
	case p.Duration > 0:
	case p.CA:
		end = start.AddDate(10, 0, 0)
	default:
		end = start.Add(min(start.AddDate(2, 3, 0).Sub(start), maxLeafLife))
	}
	if issuer != nil && issuer.End().Before(end) {
		return issuer.End()
	}
	return end
}

func (p Profile) template(key *Key) *x509.Certificate {
	if p.CA {
		return p.caTemplate(key)
	}
	template := &x509.Certificate{Subject: p.subject(), KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: p.usages()}
	if key.Kind.Algorithm == spec.RSA {
		template.KeyUsage |= x509.KeyUsageKeyEncipherment
	}
	for _, host := range p.Hosts {
		switch spec.KindOfHost(host) {
		case spec.HostIP:
			template.IPAddresses = append(template.IPAddresses, net.ParseIP(host))
		case spec.HostURI:
			uri, _ := url.Parse(host) // the config's decoder has checked it
			template.URIs = append(template.URIs, uri)
		case spec.HostEmail:
			template.EmailAddresses = append(template.EmailAddresses, host)
		case spec.HostDNS:
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	// The X.509-SVID standard of SPIFFE asks a leaf to say that it is no CA.
	template.BasicConstraintsValid = len(template.URIs) > 0
	return template
}

func (p Profile) caTemplate(key *Key) *x509.Certificate {
	template := x509.Certificate{Subject: p.subject(), BasicConstraintsValid: true, IsCA: true}
	if old := p.Replaces; old != nil {
		template = *old
		template.SerialNumber, template.AuthorityKeyId, template.PublicKey = nil, nil, nil
		template.SignatureAlgorithm = x509.UnknownSignatureAlgorithm
		if template.Subject = p.subject(); p.Renames(old) {
			template.RawSubject = nil
		}
		if !key.Matches(old) {
			template.SubjectKeyId = nil
			if old.SubjectKeyId == nil { // only by its name could clients then tell the old CA from the new
				template.RawSubject, template.Subject.SerialNumber = nil, key.fingerprint()
			}
		}
	}
	template.KeyUsage |= x509.KeyUsageCertSign
	if template.MaxPathLen >= 0 {
		template.MaxPathLen = max(template.MaxPathLen, p.MaxPathLen)
		template.MaxPathLenZero = template.MaxPathLen == 0
	}
	return &template
}

func (p Profile) subject() pkix.Name {
	name := pkix.Name{Organization: []string{"Mintage certificate"}}
	if p.CA && p.Replaces != nil {
		name = p.Replaces.Subject
	} else if p.CA {
		name = pkix.Name{Organization: []string{"Mintage CA"}, CommonName: p.Name[:min(len(p.Name), spec.MaxSubjectName)]}
	}
	if name.CommonName = cmp.Or(p.CommonName, name.CommonName); len(p.Organizations) > 0 {
		name.Organization = p.Organizations
	}
	return name
}

func (p Profile) usages() (usages []x509.ExtKeyUsage) {
	isEmail := func(host string) bool { return spec.KindOfHost(host) == spec.HostEmail }
	hasServer := slices.ContainsFunc(p.Hosts, func(host string) bool { return !isEmail(host) })
	if len(p.Usages) == 0 && hasServer || slices.Contains(p.Usages, spec.UsageServer) {
		usages = append(usages, x509.ExtKeyUsageServerAuth)
	}
	if slices.Contains(p.Usages, spec.UsageClient) {
		usages = append(usages, x509.ExtKeyUsageClientAuth)
	}
	if slices.ContainsFunc(p.Hosts, isEmail) {
		usages = append(usages, x509.ExtKeyUsageEmailProtection)
	}
	return usages
}

// Successor returns a new key for a CA, and a certificate for it that says what the
// old one does and lasts as long. With "" for algorithm, the key is like the old one.
func (ca CA) Successor(random io.Reader, now time.Time, old CA, algorithm string) (next CA, cert, key []byte, err error) {
	kind := old.Key.Kind
	if kind.Encoding = spec.PKCS8; algorithm != "" && algorithm != kind.Algorithm {
		kind = CertKey(algorithm, true)
	}
	if key, err = NewKey(random, kind); err == nil {
		next.Key, err = ParseKey(key)
	}
	if err == nil {
		was := old.Chain[0]
		cert, err = ca.Issue(random, now, Profile{Cert: spec.Cert{CA: true, Duration: was.NotAfter.Sub(was.NotBefore)}, Replaces: was}, next.Key)
	}
	if err == nil {
		next.Chain, err = ParseCerts(cert)
	}
	return next, cert, key, err
}

func (k *Key) fingerprint() string {
	der, _ := x509.MarshalPKIXPublicKey(k.signer.Public()) // ParseKey takes no key that it refuses
	return shortDigest(der)
}
