package generators

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
)

// remedy is what would bring a stored certificate in line with its config.
type remedy int

const (
	reissue   remedy = iota // a certificate for the same key
	newKey                  // a new pair
	renewal                 // a later end, which only "mint --due" gives, since time alone changes nothing
	newIssuer               // the renewal of its CA
	byTheUser               // nothing that a run may do
)

// flaw is a way in which a stored certificate is not what its config asks for.
type flaw struct {
	what string // completes a sentence about the certificate
	remedy
}

// keepUp warns of a certificate's flaws, or under "mintage mint" mends them.
func (o certOrder) keepUp(p pair) (_ pair, err error) {
	flaws := o.flawsOf(p)
	needs := func(r remedy) bool { return slices.ContainsFunc(flaws, func(f flaw) bool { return f.remedy == r }) }
	if o.t.Store.Confirmed() && (needs(newKey) || needs(reissue)) {
		if needs(newKey) {
			request := o.request()
			request.Renew, request.Remake = true, nil
			p, err = o.obtain(request)
		} else {
			p, err = o.reissue(p)
		}
		if err != nil {
			return p, err
		}
		flaws = o.flawsOf(p)
	}
	for _, f := range flaws {
		o.t.warnf("the stored value of %s %s, and stays as it is; %s", p.cert.ID, f.what, o.advice(p, f.remedy))
	}
	return p, nil
}

func (o certOrder) reissue(p pair) (pair, error) {
	ca, err := o.signer()
	if err != nil {
		return p, err
	}
	if o.Replaces = p.chain[0]; o.CA && o.Renames(o.Replaces) {
		o.t.warnf("the CA %s gets another name, so clients that trust only its old certificate will reject what it signs from now on", p.cert.ID)
	}
	made, err := ca.Issue(o.t.Sys.Rand, o.t.Sys.Now(), o.Profile, p.private)
	if err != nil {
		return p, err
	}
	cert, err := o.t.Store.Reissue(o.request(), made)
	if err != nil {
		return p, err
	}
	return o.read(cert, p.key)
}

func (o certOrder) flawsOf(p pair) (flaws []flaw) {
	cert, isOurs := p.chain[0], p.cert.Source == mint.CertSource
	o.Replaces = cert
	isSigned, issuerPath := o.from.path == nil || p.chain.SignedBy(o.from.path[0]), o.from.path
	if o.CA && o.CARef == nil {
		isSigned = mint.IsRoot(cert)
	}
	if !isSigned {
		issuerPath = nil
	}

	// A run never replaces a certificate that was issued elsewhere: by a public CA, or
	// by the CAROOT of another machine.
	wasEdited := isOurs && (o.CARef != nil || len(p.cert.InputIDs()) > 0)
	isDirect := isSigned && (issuerPath == nil && o.CA || issuerPath != nil && mint.Signed(issuerPath[0], cert))
	add := func(what string, r remedy) {
		if p.cert.Outdated || !isDirect && !wasEdited {
			r = byTheUser
		}
		if what != "" {
			flaws = append(flaws, flaw{what, r})
		}
	}

	add(o.Difference(cert, issuerPath, isOurs), reissue)
	switch has := p.private.Kind.Algorithm; {
	case cmp.Or(o.Algorithm, has) == has:
	case o.CA:
		add(fmt.Sprintf("has an %s key, not %s", has, o.Algorithm), byTheUser)
	default:
		add(fmt.Sprintf("has an %s key, not %s", has, o.Algorithm), newKey)
	}
	switch {
	case !isSigned && o.from.path != nil:
		add("is not signed by "+o.from.name, reissue)
	case !isSigned && wasEdited:
		add("is an intermediate CA, although its cert has no caRef", reissue)
	case !o.CA && len(p.chain.With(issuerPath.Intermediates())) > len(p.chain):
		add("lacks the present chain of "+o.from.name, reissue)
	}
	switch due := ending(o.t.Sys.Now(), cert.NotAfter, o.Notice()); {
	case due == "":
	case o.from.path != nil && !o.from.path.End().After(cert.NotAfter):
		flaws = append(flaws, flaw{due, newIssuer})
	default:
		add(due, renewal)
	}
	return flaws
}

func (o certOrder) advice(p pair, r remedy) string {
	t, id := o.t, p.cert.ID
	if o.CA && o.CARef == nil && r != reissue && !mint.IsRoot(p.chain[0]) {
		return "get a new one from its issuer, and store it with " + t.Store.Hints().Entry("set", id)
	}
	rotate := t.howToRotate(id)
	if o.CA {
		rotate = "run " + t.Store.Hints().RotateCA(id, algorithmFlag(o.Cert)...)
	}
	switch r {
	case reissue:
		return fmt.Sprintf("run %s to issue it again for the same key, or for a new key %s", t.Store.Hints().Mint(), rotate)
	case newKey:
		return fmt.Sprintf("run %s to issue it again for a new key", t.Store.Hints().Mint())
	case renewal:
		if o.CA {
			return "to replace it without an outage, " + rotate
		}
		return fmt.Sprintf("run %s with --due to renew it for the same key, or for a new key %s", t.Store.Hints().Mint(), rotate)
	case newIssuer:
		return "it can't outlive " + o.from.name + ", so renew that first"
	default:
		return "to mint it anew, " + rotate
	}
}

func algorithmFlag(c spec.Cert) []string {
	if c.Algorithm == "" {
		return nil
	}
	return []string{"--algorithm", c.Algorithm}
}

// ending says when something ends if that is within notice or past, and is else "".
func ending(now, end time.Time, notice time.Duration) string {
	switch left, day := end.Sub(now), end.UTC().Format(time.DateOnly); {
	case left < 0:
		return "expired on " + day
	case left <= notice:
		return "expires on " + day
	default:
		return ""
	}
}
