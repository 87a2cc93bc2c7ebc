package mint

import (
	"cmp"
	"crypto/x509"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"mintage.dev/mintage/internal/spec"
)

// Difference says how a certificate differs from the profile, as the end of a sentence
// about it, or returns "". It ignores the key. With defaults, what the config leaves
// out counts too. The issuer may be nil.
func (p Profile) Difference(cert *x509.Certificate, issuer Chain, defaults bool) string {
	outlives := defaults && issuer != nil && cert.NotAfter.After(issuer.End())
	defaults = defaults && !p.CA // a CA may have them from its predecessor
	isOff := func(end time.Time) bool { return cert.NotAfter.Sub(end).Abs() > time.Second }
	switch {
	case !p.CA && !slices.Equal(hostSet(hostsOf(cert)), hostSet(p.Hosts)):
		return "is for other hosts"
	case p.Renames(cert), defaults && !sameSubject(cert, p.subject().CommonName, p.subject().Organization):
		return "has another common name or other organizations"
	case (defaults || len(p.Usages) > 0) && !sameSet(cert.ExtKeyUsage, p.usages()):
		return "has other usages"
	case p.CA && !(Chain{cert}).Allows(p.MaxPathLen):
		return "allows too few levels of intermediate CAs below it"
	case outlives:
		return "outlives its issuer"
	case (defaults && issuer != nil || p.Duration > 0) && isOff(p.End(cert.NotBefore, issuer)) && isOff(p.End(cert.NotBefore, nil)):
		return "has another duration"
	default:
		return ""
	}
}

// Renames reports whether the config gives another common name or other organizations than cert has.
func (p Profile) Renames(cert *x509.Certificate) bool {
	organizations := p.Organizations
	if len(organizations) == 0 {
		organizations = cert.Subject.Organization
	}
	return !sameSubject(cert, cmp.Or(p.CommonName, cert.Subject.CommonName), organizations)
}

func sameSubject(cert *x509.Certificate, commonName string, organizations []string) bool {
	return cert.Subject.CommonName == commonName && sameSet(cert.Subject.Organization, organizations)
}

func sameSet[T cmp.Ordered](a, b []T) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func hostsOf(cert *x509.Certificate) []string {
	hosts := slices.Concat(cert.DNSNames, cert.EmailAddresses)
	for _, ip := range cert.IPAddresses {
		hosts = append(hosts, ip.String())
	}
	for _, uri := range cert.URIs {
		hosts = append(hosts, uri.String())
	}
	return hosts
}

// hostSet gives each host one spelling, and sorts them.
func hostSet(hosts []string) []string {
	set := slices.Clone(hosts)
	for i, host := range hosts {
		switch spec.KindOfHost(host) {
		case spec.HostIP:
			set[i] = net.ParseIP(host).String()
		case spec.HostURI:
			if uri, err := url.Parse(host); err == nil {
				set[i] = uri.String()
			}
		case spec.HostDNS, spec.HostEmail:
			set[i] = strings.ToLower(host)
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}
