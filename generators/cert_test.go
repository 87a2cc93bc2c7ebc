package generators_test

import (
	"crypto/rand"
	"crypto/x509"
	"os"
	"path/filepath"
	"testing"
	"time"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
)

const day = 24 * time.Hour

// quickCA returns a CA from elsewhere, without the wait for an RSA key.
func (p *project) quickCA() (cert, key string) {
	p.t.Helper()
	keyPEM, err := mint.NewKey(rand.Reader, mint.KeyKind{Algorithm: spec.ECDSA})
	p.check(err)
	parsed, err := mint.ParseKey(keyPEM)
	p.check(err)
	certPEM, err := mint.NewCA(rand.Reader, time.Now(), "quick", parsed)
	p.check(err)
	return string(certPEM), string(keyPEM)
}

func (p *project) plantCA() {
	p.t.Helper()
	cert, key := p.quickCA()
	p.plant("ca/ca.crt", cert)
	p.plant("ca/ca.key", key)
}

func (p *project) parseCert(data string) *x509.Certificate {
	p.t.Helper()
	chain, err := mint.ParseCerts([]byte(data))
	p.check(err)
	return chain[0]
}

func (p *project) verify(leaf, ca string, hosts ...string) {
	p.t.Helper()
	roots := x509.NewCertPool()
	roots.AddCert(p.parseCert(ca))
	for _, host := range hosts {
		_, err := p.parseCert(leaf).Verify(x509.VerifyOptions{Roots: roots, DNSName: host})
		p.check(err)
	}
}

func (p *project) travelTo(when time.Time) { p.sys.Now = func() time.Time { return when } }

func TestANewCARenewsWhatItSigned(t *testing.T) {
	p := newProject(t)
	p.plantCA()
	leaf, bundle := secret("web", "cert: {hosts: ['*.a.test', '::1'], caRef: ca}"), configMap("trust", "caCert: {root.pem: ca}")
	first := p.render(bundle, leaf, secret("ca", "cert: {ca: true}"))
	first.gives("ca/ca.crt", p.stored("ca/ca.crt"), "trust/root.pem", p.stored("ca/ca.crt"), "web/tls.crt", p.stored("web/tls.crt"), "web/tls.key", p.stored("web/tls.key"))
	p.verify(first.data["web/tls.crt"], first.data["ca/ca.crt"], "www.a.test", "::1")

	second := p.render(bundle, leaf, secret("ca", "cert: {ca: true, includeKey: true}\nrotate: {ca.key: a}")).
		changes(first, "ca/ca.crt", "trust/root.pem", "web/tls.crt", "web/tls.key")
	p.verify(second.data["web/tls.crt"], second.data["trust/root.pem"], "www.a.test")
	if second.data["ca/ca.key"] != p.stored("ca/ca.key") {
		t.Error("includeKey gave no key")
	}
	if entries, _ := os.ReadDir(p.home); len(entries) > 0 {
		t.Errorf("%s was written outside the store", entries[0].Name())
	}
}

func TestALeafStaysAndWarns(t *testing.T) {
	p := newProject(t)
	p.plantCA()
	c := secret("web", "cert: {hosts: [a.test, b.test], caRef: ca}")
	first := p.render(c)
	end := p.parseCert(first.data["web/tls.crt"]).NotAfter

	p.render(secret("web", "cert: {hosts: [B.test, a.test], caRef: ca}")).changes(first)
	p.run(secret("web", "cert: {hosts: [a.test], caRef: ca}")).says("warning…is for other hosts").changes(first)
	p.travelTo(end.Add(-31 * day))
	p.render(c)
	p.travelTo(end.Add(-29 * day))
	p.run(c).says("warning…expires on " + end.Format(time.DateOnly) + "…mintage store rotate web tls.crt").changes(first)
	p.travelTo(end.AddDate(10, 0, 0))
	p.run(c).says("warning…the CA ca/default/ca.crt expired on", "warning…web/default/tls.crt expired on").changes(first)
	p.run(secret("new", "cert: {hosts: [a.test], caRef: ca}")).says("warning…expired on", "error…has expired")

	p.travelTo(time.Now())
	p.plantCA()
	p.run(c).says("warning…is not signed by the CA").changes(first)
}

func TestBrokenCertificatesAreErrors(t *testing.T) {
	p := newProject(t)
	ca, leaf, bundle := secret("ca", "cert: {ca: true}"), secret("web", "cert: {hosts: [a.test], caRef: ca}"), configMap("trust", "caCert: {A: ca}")
	p.run(leaf, bundle).says("web: cert: there is no CA ca/default", "trust: caCert.A: there is no CA ca/default")

	cert, key := p.quickCA()
	_, otherKey := p.quickCA()
	p.plant("ca/ca.crt", cert)
	p.run(leaf).says("error…the CA can't sign, as ca/default/ca.key is not in the store")
	for planted, want := range map[string]string{otherKey: "is not the key of the certificate", marker: "is not an unencrypted private key"} {
		p.plant("ca/ca.key", planted)
		p.run(ca).says("error…ca/default/ca.key " + want)
		p.run(leaf).says("error…ca/default/ca.key " + want)
	}

	p.plant("ca/ca.key", key)
	for planted, want := range map[string]string{cert + key: "holds something other than certificates", marker: "is not a certificate"} {
		p.plant("ca/ca.crt", planted)
		p.run(ca).says("error…" + want)
		p.run(bundle).says("error…" + want).gives()
	}
}

func TestLok8sMakesACAOnFirstNeed(t *testing.T) {
	p := newProject(t)
	leaf := p.render(lok8sSecret("web", "cert: {hosts: [a.test], caRef: ca}"))
	ca := p.render(lok8sSecret("ca", "cert: {ca: true}"))
	p.verify(leaf.data["web/tls.crt"], ca.data["ca/ca.crt"], "a.test")
}

func TestCAROOT(t *testing.T) {
	p := newProject(t)
	folder := filepath.Join(p.home, "mkcert")
	leaf, root := secret("web", "cert: {hosts: [a.test]}"), secret("root", "cert: {caRoot: true}")

	p.setenv("MINTAGE_IN_IMAGE=1", "CAROOT="+folder)
	p.run(leaf, root).says("error…the image has no CAROOT…caRef", "error…the image has no CAROOT…caRef")
	p.setenv("CAROOT=" + folder)
	p.frozen = true
	p.run(root).says("error…the run is frozen")
	p.frozen = false

	cert, key := p.quickCA()
	p.write(filepath.Join(folder, "rootCA.pem"), cert)
	p.render(root).gives("root/ca.crt", cert)
	p.run(leaf).says("error…can't sign without its key")
	p.write(filepath.Join(folder, "rootCA-key.pem"), marker)
	p.run(leaf).says("error…rootCA-key.pem is not an unencrypted private key")
	p.write(filepath.Join(folder, "rootCA-key.pem"), key)
	first := p.render(leaf)
	p.verify(first.data["web/tls.crt"], cert, "a.test")

	another, _ := p.quickCA()
	p.write(filepath.Join(folder, "rootCA.pem"), another)
	p.run(leaf).says("warning…is not signed by the CA in CAROOT").changes(first)
	p.run(secret("new", "cert: {hosts: [a.test]}")).says("error…is not the key of rootCA.pem")
	p.setenv("MINTAGE_IN_IMAGE=1")
	p.render(leaf).changes(first)
}

func TestARunThatFailsLeavesNoCAInCAROOT(t *testing.T) {
	p := newProject(t)
	p.setenv("CAROOT=" + p.home)
	p.run(secret("root", "cert: {caRoot: true}\nfiles: [absent]")).says("error…not found")
	if left, _ := filepath.Glob(filepath.Join(p.home, "*")); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}
