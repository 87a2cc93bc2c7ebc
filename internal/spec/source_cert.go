package spec

import (
	"errors"
	"net/mail"
	"net/netip"
	"net/url"
	"strings"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
)

// CACert is the public certificate of a CA in the store.
type CACert struct {
	Entry
	CA Ref `json:"ca"`
}

func (c *CACert) Footprint() Footprint {
	f := c.unstored()
	f.Reads = []Input{{&c.CA, CACertKey}}
	return f
}

func caCert() shape[CACert] { return within(caRef(), func(c *CACert) *Ref { return &c.CA }) }

// Cert is a Secret's certificate. Exactly one of Hosts, CA and CARoot is set.
type Cert struct {
	Hosts      []string     `json:"hosts,omitempty"`
	CARef      *Ref         `json:"caRef,omitempty"` // only with Hosts; nil means CAROOT
	CA         bool         `json:"ca,omitempty"`
	IncludeKey bool         `json:"includeKey,omitempty"` // only with CA
	CARoot     bool         `json:"caRoot,omitempty"`
	At         report.Place `json:"-"`
}

func (c *Cert) Footprint() Footprint {
	f := Footprint{At: c.At}
	give := func(key, storedAs string) { f.Gives = append(f.Gives, Output{Entry{key, c.At}, storedAs}) }
	switch {
	case c.CARoot:
		give(CACertKey, "")
	case c.CA:
		f.Stores = []string{CACertKey, CAKeyKey}
		if give(CACertKey, CACertKey); c.IncludeKey {
			give(CAKeyKey, CAKeyKey)
		}
	case len(c.Hosts) > 0:
		f.Stores = []string{TLSCertKey, TLSKeyKey}
		give(TLSCertKey, TLSCertKey)
		give(TLSKeyKey, TLSKeyKey)
	}
	if f.Rotates = f.Stores; c.CARef != nil {
		f.Reads = []Input{{c.CARef, CACertKey}, {c.CARef, CAKeyKey}}
	}
	return f
}

// The keys of certificates, in a Secret and in the store.
const (
	TLSCertKey = "tls.crt"
	TLSKeyKey  = "tls.key"
	CACertKey  = "ca.crt"
	CAKeyKey   = "ca.key"
)

func cert() shape[Cert] {
	return objectOf(
		optional("hosts", setOf(certHost()), func(c *Cert) *[]string { return &c.Hosts },
			"DNS names, wildcards, IP addresses, e-mail addresses and URIs. Emits tls.crt and tls.key."),
		optional("caRef", pointer(caRef()), func(c *Cert) **Ref { return &c.CARef },
			"name[/namespace] of the CA in the store that signs it. Default: mkcert's CA."),
		optional("ca", boolean(), func(c *Cert) *bool { return &c.CA }, "Mint a CA. Emits ca.crt."),
		optional("includeKey", boolean(), func(c *Cert) *bool { return &c.IncludeKey }, "With ca: also emit ca.key."),
		optional("caRoot", boolean(), func(c *Cert) *bool { return &c.CARoot }, "Emit ca.crt of mkcert's CA."),
	).then(func(v value, c *Cert) {
		switch {
		case countTrue(len(c.Hosts) > 0, c.CA, c.CARoot) != 1:
			v.errorf("a cert has one form; give exactly one of hosts, ca: true and caRoot: true")
			*c = Cert{}
		case c.CARef != nil && len(c.Hosts) == 0:
			v.peek("caRef").errorf("only a certificate for hosts is signed by another CA; remove caRef")
		case c.IncludeKey && !c.CA:
			v.peek("includeKey").errorf("this goes only with ca: true; remove includeKey")
		}
		c.At = v.at
	}).named("cert")
}

// certHost takes a web address only in lok8s's kind, where it becomes a URI.
// Elsewhere it is far more likely a DNS name with a scheme by mistake.
func certHost() shape[string] {
	s := text(checkHost)
	s.read = func(v value, into *string) {
		if host, ok := v.text(); ok {
			*into = host
			uri := HostURI(host)
			if !IsEmailHost(host) && (uri == nil || !v.lok8s && (uri.Scheme == "http" || uri.Scheme == "https")) {
				v.passes(checkHost(host))
			}
		}
	}
	return s
}

// HostURI returns a certificate's host as a URI, or nil if it is none.
func HostURI(host string) *url.URL {
	if uri, err := url.Parse(host); err == nil && uri.Scheme != "" && uri.Host != "" {
		return uri
	}
	return nil
}

// IsEmailHost reports whether a certificate's host is an e-mail address.
func IsEmailHost(host string) bool {
	address, err := mail.ParseAddress(host)
	return err == nil && address.Address == host
}

func checkHost(host string) error {
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		return nil
	}
	if strings.Trim(host, "0123456789.") == "" {
		return errors.New("not an IP address; write four numbers up to 255, without leading zeros")
	}
	// Certificates, unlike object names, may have capitals and underscores.
	name := strings.Map(func(r rune) rune {
		if ClassOf(r) == Upper || r == '_' {
			return 'x'
		}
		return r
	}, strings.TrimPrefix(host, "*."))
	if naming.CheckName(name) != nil {
		return errors.New("not a host; write an IP address or an ASCII DNS name, which may start with '*.', with no scheme or port")
	}
	return nil
}
