package spec

import (
	"errors"
	"net/mail"
	"net/netip"
	"net/url"
	"strings"

	"mintage.dev/mintage/internal/naming"
)

// HostKind is what one of a certificate's hosts is.
type HostKind int

// The kinds of host.
const (
	HostDNS HostKind = iota
	HostIP
	HostURI
	HostEmail
)

// KindOfHost tells the kinds apart. It doesn't check that the host is valid.
func KindOfHost(host string) HostKind {
	switch address, err := netip.ParseAddr(host); {
	case err == nil && address.Zone() == "":
		return HostIP
	case strings.Contains(host, "://") || strings.HasPrefix(host, "urn:"):
		return HostURI
	case strings.Contains(host, "@"):
		return HostEmail
	default:
		return HostDNS
	}
}

func host() shape[string] {
	return expanded(text(checkHost).then(func(v value, host *string) {
		// lok8s makes a URI of a web address. Elsewhere it is far more likely a mistake.
		if !v.lok8s && (strings.HasPrefix(*host, "http://") || strings.HasPrefix(*host, "https://")) {
			v.errorf("not a host, as clients compare a server's DNS name and not its web address; write the name alone, with no scheme or port")
		}
	}))
}

func checkHost(host string) error {
	isPlain := !strings.ContainsFunc(host, func(r rune) bool { return r <= ' ' || r > '~' || r == '{' })
	switch KindOfHost(host) {
	case HostURI:
		if uri, err := url.Parse(host); err != nil || !isPlain || uri.User != nil || uri.Opaque == "" && !isDomain(uri.Hostname()) {
			return errors.New("not a URI for a certificate; write it in ASCII, with a DNS name and no user, as in spiffe://shop/api")
		}
	case HostEmail:
		if address, err := mail.ParseAddress(host); err != nil || !isPlain || address.Address != host {
			return errors.New("not an e-mail address; write just name@domain, in ASCII")
		}
	case HostDNS:
		if strings.Trim(host, "0123456789.") == "" {
			return errors.New("not an IP address; write four numbers up to 255, without leading zeros")
		}
		if !isDomain(strings.TrimPrefix(host, "*.")) {
			return errors.New("not a host; write an IP address, a URI, an e-mail address, or an ASCII DNS name that has no port and may start with '*.'")
		}
	case HostIP:
	}
	return nil
}

// isDomain allows capitals and underscores, which certificates may have and object names may not.
func isDomain(name string) bool {
	return naming.CheckName(strings.Map(func(r rune) rune {
		if ClassOf(r) == Upper || r == '_' {
			return 'x'
		}
		return r
	}, name)) == nil
}
