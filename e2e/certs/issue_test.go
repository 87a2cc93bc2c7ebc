package certs

import (
	"strings"
	"testing"
)

const stack = `vars: {domain: shop.test}
configMapGenerator:
  - {name: trust, caCert: {all.pem: [root, partner], issuing.pem: issuing}}
secretGenerator:
  - {name: root, cert: {ca: true, algorithm: ecdsa}}
  - {name: partner, cert: {ca: true, algorithm: ed25519}}
  - {name: issuing, cert: {ca: true, caRef: root, algorithm: ecdsa, duration: 730d}}
  - name: api
    type: kubernetes.io/tls
    cert:
      caRef: issuing
      commonName: api
      organizations: [shop]
      hosts: ["api.{{ .domain }}", "spiffe://shop/api", ops@shop.test]
      usages: [server, client]
      algorithm: ecdsa
      duration: 90d
      includeCA: true
  - {name: job, cert: {caRef: root, commonName: job, usages: [client], algorithm: ed25519, includeCA: true}}
  - name: java
    passwd: {PASS: 24}
    keystore:
      key.p12: {cert: api, password: PASS}
      trust.p12: {trust: [root, partner], password: PASS}
`

func (s site) keytool(dir, file string) string {
	s.t.Helper()
	return s.Run("keytool", "-J-XX:TieredStopAtLevel=1", "-J-Duser.language=en", "-list", "-v", "-keystore", dir+"/java/"+file, "-storepass:file", dir+"/java/PASS")
}

func TestRealConsumersAcceptCertificatesAndKeystores(t *testing.T) {
	s := newSite(t, stack+"  - {name: plain, cert: {caRef: issuing, hosts: [plain.test], includeCA: true}}\n")
	first := s.deploy("a", "--strict")
	s.changed(first, s.deploy("again", "--strict", "--frozen"))

	s.mustHold("a/api/tls.crt", 2)
	s.mustHold("a/trust/all.pem", 2)
	if first["api/ca.crt"] != first["root/ca.crt"] {
		t.Error("includeCA gave another certificate than the root")
	}
	s.mustVerify("a/api/tls.crt", "a/api/ca.crt", "-purpose", "sslserver", "-verify_hostname", "api.shop.test")
	s.mustVerify("a/api/tls.crt", "a/trust/all.pem", "-purpose", "sslclient", "-verify_email", "ops@shop.test")
	s.mentions(s.x509("a/api/tls.crt", "-text", "-checkend", "7770000"), "URI:spiffe://shop/api", "prime256v1", "E-mail Protection", "will not expire")
	s.mentions(s.x509("a/api/tls.crt", "-subject", "-nameopt", "RFC2253"), "CN=api,O=shop")
	s.mentions(s.x509("a/partner/ca.crt", "-text"), "pathlen:0")
	if s.x509("a/plain/tls.crt", "-enddate") != s.x509("a/issuing/ca.crt", "-enddate") {
		t.Error("a leaf of 27 months doesn't end with its issuer of two years")
	}

	if !s.shakesHands("a/job", "a/api", "api.shop.test") || !s.shakesHands("a/api", "a/plain", "plain.test") {
		t.Error("mutual TLS failed")
	}
	if s.shakesHands("a/plain", "a/api", "api.shop.test") {
		t.Error("a server's certificate was accepted from a client")
	}

	s.mentions(s.keytool("a", "key.p12"), "PrivateKeyEntry", "Certificate chain length: 2", "CN=api")
	s.store("rotate", "api")
	second := s.deploy("b", "--strict")
	s.changed(first, second, "api/tls.crt", "api/tls.key", "java/key.p12")
	s.store("rotate", "java", "PASS")
	s.changed(second, s.deploy("c", "--strict"), "java/PASS", "java/key.p12", "java/trust.p12")
}

func TestMintIssuesAnEditedCertificateForItsKey(t *testing.T) {
	s := newSite(t, stack)
	before := s.deploy("a", "--strict")
	leaf := []string{"api/tls.crt", "java/key.p12"}
	for _, edit := range []struct {
		old, edited, warning string
		changes              []string
	}{
		{"domain: shop.test", "domain: shop.example", "is for other hosts", leaf},
		{"commonName: api", "commonName: web", "another common name", leaf},
		{"      organizations: [shop]\n", "", "other organizations", leaf},
		{"[server, client]", "[server]", "other usages", leaf},
		{"duration: 90d", "duration: 60d", "another duration", leaf},
		{"algorithm: ed25519, includeCA", "algorithm: ecdsa, includeCA", "has an ed25519 key", []string{"job/tls.crt", "job/tls.key"}},
		{"duration: 730d", "duration: 50d", "another duration", append(leaf, "issuing/ca.crt", "trust/issuing.pem")},
		{"caRef: root, commonName", "caRef: partner, commonName", "is not signed by", []string{"job/tls.crt", "job/ca.crt"}},
	} {
		s.edit(edit.old, edit.edited)
		s.mentions(s.mintage(1, "render", "--strict"), edit.warning, "`mintage mint")
		s.changed(before, s.deploy("a"))
		s.mentions(s.mintage(0, "plan"), ".crt")
		s.mintage(0, "mint", "--yes")
		after := s.deploy("a", "--strict")
		s.changed(before, after, edit.changes...)
		s.mustVerify("a/api/tls.crt", "a/api/ca.crt")
		s.mustVerify("a/job/tls.crt", "a/job/ca.crt")
		before = after
	}

	s.edit("{ca: true, algorithm: ecdsa}", "{ca: true, algorithm: ed25519}")
	s.mentions(s.mintage(0, "mint", "--yes"), "rotate-ca root --step trust --algorithm ed25519")
	s.changed(before, s.deploy("a"))
}

func TestAnIntermediateIsAddedBelowARootThatAllowsNone(t *testing.T) {
	s := newSite(t, "secretGenerator:\n  - {name: root, cert: {ca: true, algorithm: ecdsa}}\n  - {name: old, cert: {hosts: [a.test], caRef: root, algorithm: ecdsa}}\n")
	before := s.deploy("a")
	s.edit("  - {name: old", "  - {name: sub, cert: {ca: true, caRef: root, algorithm: ecdsa}}\n  - {name: new, cert: {hosts: [a.test], caRef: sub, algorithm: ecdsa}}\n  - {name: old")
	s.mentions(s.mintage(1, "render"), "allows too few levels", "`mintage mint")
	s.mintage(0, "mint", "--yes")
	s.changed(before, s.deploy("b", "--strict"), "root/ca.crt")
	s.mustVerify("b/old/tls.crt", "b/root/ca.crt")
	s.mustVerify("b/new/tls.crt", "b/root/ca.crt")
}

func TestAnIntermediateOfYourOwn(t *testing.T) {
	s := newSite(t, "secretGenerator:\n  - {name: own, cert: {ca: true}}\n  - {name: web, cert: {hosts: [a.test], caRef: own, algorithm: ecdsa, includeCA: true}}\n")
	s.opensslCA("root", "3000")
	s.opensslCA("own", "20", "-CA", "root.crt", "-CAkey", "root.key")
	s.set("own", "ca.crt", "own.crt")
	s.set("own", "ca.key", "own.key")
	s.mentions(s.mintage(1, "render"), "append the root's certificate")

	s.Write("chain.crt", s.Read("own.crt")+s.Read("root.crt"))
	s.set("own", "ca.crt", "chain.crt")
	first := s.deploy("a")
	s.mustHold("a/web/tls.crt", 2)
	s.mustVerify("a/web/tls.crt", "root.crt")
	if first["web/ca.crt"] != s.Read("root.crt") || s.x509("a/web/tls.crt", "-enddate") != s.x509("own.crt", "-enddate") {
		t.Error("the leaf lacks the root, or outlives its issuer")
	}
	s.mentions(s.mintage(0, "mint", "--yes"), "own/default/ca.crt expires on", "a new one from its issuer", "can't outlive")
	s.changed(first, s.deploy("b"))
	s.mentions(s.mintage(1, "store", "rotate-ca", "own", "--step", "trust"), "no certificate and key of its issuer")
}

func TestMintKeepsACertificateThatWasIssuedElsewhere(t *testing.T) {
	s := newSite(t, "secretGenerator:\n  - {name: ca, cert: {ca: true, algorithm: ecdsa}}\n  - {name: web, cert: {hosts: [a.test], caRef: ca}}\n")
	s.opensslCA("bought", "10")
	s.set("web", "tls.crt", "bought.crt")
	s.set("web", "tls.key", "bought.key")
	s.mentions(s.mintage(0, "mint", "--yes"), "is not signed by", "expires on")
	if s.deploy("a")["web/tls.crt"] != s.Read("bought.crt") {
		t.Error("the certificate was replaced")
	}
}

func TestCAROOTAboutToEnd(t *testing.T) {
	s := newSite(t, "secretGenerator:\n  - {name: web, cert: {hosts: [a.test], algorithm: ecdsa, includeCA: true}}\n")
	s.Workspace = s.WithEnv("CAROOT=" + s.Dir)
	s.opensslCA("rootCA", "5")
	s.Write("rootCA.pem", s.Read("rootCA.crt"))
	s.Write("rootCA-key.pem", s.Read("rootCA.key"))
	s.mentions(s.mintage(1, "render", "--strict"), "the CA in "+s.Dir+" expires on")
	s.deploy("a")
	s.mustVerify("a/web/tls.crt", "a/web/ca.crt")
	if s.x509("a/web/tls.crt", "-enddate") != s.x509("rootCA.pem", "-enddate") {
		t.Error("the leaf outlives its issuer")
	}
}

func TestHostsAndKeysThatClientsReject(t *testing.T) {
	s := newSite(t, `secretGenerator:
  - {name: ca, cert: {ca: true, algorithm: ecdsa}}
  - {name: web, cert: {hosts: ["*.test", a_b.test, "*.app.test"], caRef: ca, algorithm: ecdsa}}
  - {name: git, key: {ssh-privatekey: ed25519, id_ed25519: {algorithm: ed25519, encoding: openssh}, jwt.pem: ed25519}}
`)
	said := s.mintage(1, "render", "--strict")
	if s.mentions(said, "hosts[0]: OpenSSL", "hosts[1]: Java", "ssh-privatekey: OpenSSH"); strings.Count(said, "warning:") != 3 {
		t.Errorf("want three warnings:\n%s", said)
	}
	s.deploy("a")
	if s.verifies("a/web/tls.crt", "a/ca/ca.crt", "-verify_hostname", "www.test") {
		t.Error("openssl takes the wildcard, so the warning is wrong")
	}
}
