package spec

import (
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"mintage.dev/mintage/internal/report"
)

// Cert is a Secret's certificate: a CA's, mkcert's CA's, or else a leaf.
type Cert struct {
	Hosts      []string `json:"hosts,omitempty"`
	CARef      *Ref     `json:"caRef,omitempty"` // nil means CAROOT for a leaf, and a root for a CA
	CA         bool     `json:"ca,omitempty"`
	IncludeKey bool     `json:"includeKey,omitempty"` // only with CA
	CARoot     bool     `json:"caRoot,omitempty"`

	// The rest is empty unless the config says it.
	IncludeCA     bool          `json:"includeCA,omitempty"`
	Algorithm     string        `json:"algorithm,omitempty"`
	CommonName    string        `json:"commonName,omitempty"`
	Organizations []string      `json:"organizations,omitempty"`
	Usages        []string      `json:"usages,omitempty"` // sorted
	Duration      time.Duration `json:"duration,omitempty"`
	MaxPathLen    int           `json:"maxPathLen,omitempty"`
	RenewBefore   time.Duration `json:"-"`

	At report.Place `json:"-"`
}

// The keys of certificates, in a Secret and in the store.
const (
	TLSCertKey = "tls.crt"
	TLSKeyKey  = "tls.key"
	CACertKey  = "ca.crt"
	CAKeyKey   = "ca.key"
)

// The values of Cert.Usages.
const (
	UsageClient = "client"
	UsageServer = "server"
)

// MaxSubjectName is RFC 5280's bound for a common name or an organization.
const MaxSubjectName = 64

func (c *Cert) isLeaf() bool { return len(c.Hosts) > 0 || c.CommonName != "" && !c.CA && !c.CARoot }

func (c *Cert) Footprint() Footprint {
	f := Footprint{At: c.At, Renewal: ByMinting, Computed: true}
	give := func(key, storedAs string) { f.Gives = append(f.Gives, Output{Entry{key, c.At}, storedAs}) }
	switch {
	case c.CARoot:
		give(CACertKey, "")
	case c.CA:
		f.Stores, f.Renewal = []string{CACertKey, CAKeyKey}, ByRollover
		if give(CACertKey, CACertKey); c.IncludeKey {
			give(CAKeyKey, CAKeyKey)
		}
	case c.isLeaf():
		f.Stores = []string{TLSCertKey, TLSKeyKey}
		give(TLSCertKey, TLSCertKey)
		if give(TLSKeyKey, TLSKeyKey); c.IncludeCA {
			give(CACertKey, "")
		}
	}
	if f.Rotates = f.Stores; c.CARef != nil {
		f.Reads = []Input{{c.CARef, CACertKey}, {c.CARef, CAKeyKey}}
	}
	return f
}

// Notice returns how long before its end the certificate is due for renewal.
func (c *Cert) Notice() time.Duration {
	const usual = 30 * day
	switch {
	case c.RenewBefore > 0:
		return c.RenewBefore
	case c.Duration > 0:
		return min(usual, c.Duration/3)
	default:
		return usual
	}
}

func cert() shape[Cert] {
	name := expanded(text(checkSubjectName))
	return objectOf(
		optional("hosts", setOf(host()), func(c *Cert) *[]string { return &c.Hosts },
			"DNS names, wildcards, IP addresses, URIs such as spiffe://shop/api, and e-mail addresses. The Secret gets tls.key, and tls.crt with the chain of intermediate CAs but without the root."),
		optional("caRef", pointer(caRef()), func(c *Cert) **Ref { return &c.CARef },
			`The CA that signs the certificate, as 'name' or 'name/namespace'. It is in this run or in the store.
With 'ca: true', this makes an intermediate CA. Without caRef, mkcert's CA signs a certificate for
hosts.`),
		optional("ca", boolean(), func(c *Cert) *bool { return &c.CA }, "With true, this mints a CA. The Secret gets ca.crt, and the key stays in the store."),
		optional("includeKey", boolean(), func(c *Cert) *bool { return &c.IncludeKey }, "With true, the Secret of a CA also gets ca.key."),
		optional("caRoot", boolean(), func(c *Cert) *bool { return &c.CARoot }, "With true, the Secret gets the certificate of mkcert's CA as ca.crt. It is read on every run, and not stored."),
		optional("includeCA", boolean(), func(c *Cert) *bool { return &c.IncludeCA },
			"With true, the Secret also gets the root CA as ca.crt. While 'mintage store rotate-ca' replaces the root, that holds the old one and the new."),
		optional("algorithm", orBlank(oneOf(RSA, ECDSA, Ed25519)), func(c *Cert) *string { return &c.Algorithm },
			"The key's algorithm: rsa (the default, with 2,048 bits, or 3,072 for a CA), ecdsa (P-256) or ed25519, which browsers don't accept."),
		optional("commonName", name, func(c *Cert) *string { return &c.CommonName },
			"The subject's common name. A client's certificate may have this and no hosts. The default is the Secret's name for a CA, and otherwise none."),
		optional("organizations", setOf(name), func(c *Cert) *[]string { return &c.Organizations },
			"The subject's organizations, which Kubernetes reads as a client's groups."),
		optional("usages", setOf(oneOf(UsageServer, UsageClient)), func(c *Cert) *[]string { return &c.Usages },
			"What the certificate may prove in TLS: server (the default), client, or both. An e-mail address among the hosts adds e-mail protection."),
		optional("duration", duration(), func(c *Cert) *time.Duration { return &c.Duration },
			"How long it is valid, such as 90d, but never past the end of its issuer. The default is ten years for a CA. Otherwise it is 27 months or 825 days, whichever is less, since Apple's systems refuse a longer one."),
		optional("renewBefore", duration(), func(c *Cert) *time.Duration { return &c.RenewBefore },
			"How long before its end the certificate is due. From then on renders warn, and 'mintage mint --due' renews it for the same key. A CA is replaced by 'mintage store rotate-ca' instead. The default is 30 days, or a third of duration if that is less."),
		optional("maxPathLen", number("a count of levels", 1, 9), func(c *Cert) *int { return &c.MaxPathLen },
			`For a CA, how many levels of intermediate CAs may be below it. A CA always allows those of the same
run, so you need this only for intermediates that are rendered separately.`),
	).then(finishCert).named("cert")
}

func finishCert(v value, c *Cert) {
	refuse := func(why string, names ...string) {
		for _, name := range names {
			v.peek(name).errorf("%s; remove %s", why, name)
		}
	}
	slices.Sort(c.Usages)
	switch {
	case countTrue(c.isLeaf(), c.CA, c.CARoot) != 1:
		v.errorf("a cert is either a certificate or a CA; give exactly one of hosts (or for a client, commonName), ca: true and caRoot: true")
		*c = Cert{}
	case c.IncludeKey && !c.CA:
		refuse("this goes only with ca: true", "includeKey")
	case c.MaxPathLen > 0 && !c.CA:
		refuse("this goes only with ca: true", "maxPathLen")
	case c.IncludeCA && !c.isLeaf():
		refuse("a CA's Secret has its own certificate as ca.crt", "includeCA")
	case len(c.Usages) > 0 && !c.isLeaf():
		refuse("a CA only signs certificates", "usages")
	case c.CARoot:
		unwanted := []string{"caRef", "algorithm", "commonName", "organizations", "duration", "renewBefore"}
		refuse("mkcert's CA is taken as it is", slices.DeleteFunc(unwanted, func(name string) bool { return v.peek(name).node == nil })...)
	case c.RenewBefore >= c.shortestLife():
		v.peek("renewBefore").errorf("the certificate would be due for renewal as soon as it is issued; make this shorter than its duration")
	case c.isLeaf() && len(c.Hosts) == 0 && !slices.Equal(c.Usages, []string{UsageClient}):
		v.errorf("clients find a server's name among the hosts, and ignore commonName; add hosts, or for a client's certificate write usages: [client]")
	}
	c.At = v.at
}

// shortestLife returns the duration, or the least that its default comes to.
func (c *Cert) shortestLife() time.Duration {
	switch {
	case c.Duration > 0:
		return c.Duration
	case c.CA:
		return 3650 * day
	default:
		return 819 * day
	}
}

func checkSubjectName(name string) error {
	if utf8.RuneCountInString(name) > MaxSubjectName {
		return errors.New("a certificate allows 64 characters here; shorten it")
	}
	return notEmpty(name)
}
