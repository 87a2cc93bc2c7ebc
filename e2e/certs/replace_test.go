package certs

import (
	"fmt"
	"strings"
	"testing"
)

const webhook = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: webhook
  annotations: {mintage.dev/inject-ca: root}
webhooks:
  - {name: a.shop.test, clientConfig: {service: {name: api, namespace: shop}}}
`

var steps = []string{"trust", "sign", "retire"}

func (s site) step(ca, step string) string {
	s.t.Helper()
	return s.store("rotate-ca", ca, "--step", step)
}

// trustEachOther checks every leaf of one deployment against every bundle of another, both ways.
func (s site) trustEachOther(a, b string) {
	s.t.Helper()
	for leaves, bundles := range map[string]string{a: b, b: a} {
		s.mustVerify(leaves+"/api/tls.crt", bundles+"/trust/issuing.pem", "-partial_chain")
		for _, bundle := range []string{"trust/all.pem", "api/ca.crt", "root/ca.crt", "webhook/caBundle"} {
			s.mustVerify(leaves+"/api/tls.crt", bundles+"/"+bundle)
			s.mustVerify(leaves+"/job/tls.crt", bundles+"/"+bundle)
		}
	}
}

func TestARootIsReplacedWithoutAnOutage(t *testing.T) {
	s := newSite(t, stack)
	s.Write("pkg/webhook.yaml", webhook)
	s.Run("age-keygen", "-o", "key")
	s.Workspace = s.WithEnv("MINTAGE_AGE_KEY_FILE=" + s.Path("key"))
	s.store("encrypt", "--recipient", strings.TrimSpace(s.Run("age-keygen", "-y", "key")))

	bundles := []string{"trust/all.pem", "trust/issuing.pem", "api/ca.crt", "job/ca.crt", "root/ca.crt", "issuing/ca.crt", "webhook/caBundle", "java/trust.p12"}
	leaves := []string{"api/tls.crt", "api/tls.key", "job/tls.crt", "job/tls.key", "java/key.p12"}
	deployed := []map[string]string{s.deploy("0", "--strict")}
	for i, step := range steps {
		for _, later := range steps[i+1:] {
			s.mentions(s.mintage(1, "store", "rotate-ca", "root", "--step", later), "no step can be skipped")
		}
		s.mentions(s.step("root", step), "deploy")
		deployed = append(deployed, s.deploy(fmt.Sprint(i+1), "--strict"))
		s.changed(deployed[i], deployed[i+1], [][]string{bundles, leaves, bundles}[i]...)
		s.trustEachOther(fmt.Sprint(i), fmt.Sprint(i+1))
		if !s.shakesHands(fmt.Sprint(i, "/job"), fmt.Sprint(i+1, "/api"), "api.shop.test") {
			t.Errorf("a client from before %s can't reach a server from after it", step)
		}
		s.mentions(s.step("root", step), "already taken")
		s.changed(deployed[i+1], s.deploy("again", "--strict", "--frozen"))
	}
	s.mentions(s.keytool("1", "trust.p12"), "contains 3 entries", "trustedCertEntry")
	s.mustHold("3/root/ca.crt", 1)
	if s.verifies("0/api/tls.crt", "3/trust/all.pem") || s.verifies("3/api/tls.crt", "0/trust/all.pem") {
		t.Error("the old CA is still trusted, or still signs")
	}

	for i := 2; i >= 0; i-- {
		s.store("restore", "root")
		s.changed(deployed[i], s.deploy("back", "--strict", "--frozen"))
	}
	s.mintage(1, "store", "restore", "root")
}

func TestAnIntermediateIsReplacedAlone(t *testing.T) {
	s := newSite(t, stack)
	s.Write("pkg/webhook.yaml", webhook)
	first := s.deploy("0")
	for i, step := range steps {
		s.step("issuing", step)
		if step != "retire" {
			s.mentions(s.mintage(1, "store", "rotate-ca", "root", "--step", "trust"), "issuing/default below it is being replaced")
		}
		s.deploy(fmt.Sprint(i+1), "--strict")
		s.trustEachOther(fmt.Sprint(i), fmt.Sprint(i+1))
	}
	s.changed(first, s.Files("3"), "issuing/ca.crt", "trust/issuing.pem", "api/tls.crt", "api/tls.key", "java/key.p12")
}

func TestOtherCommandsDuringAReplacement(t *testing.T) {
	s := newSite(t, stack)
	s.deploy("0")
	s.step("root", "trust")
	s.mentions(s.mintage(1, "store", "rotate-ca", "issuing", "--step", "sign"), "together with the CA root/default")

	s.edit("  - {name: job,", "  - {name: late, cert: {ca: true, caRef: root, algorithm: ecdsa}}\n  - {name: job,")
	s.deploy("1")
	s.mentions(s.mintage(1, "store", "rotate-ca", "root", "--step", "sign"), "repeat --step trust")
	s.mentions(s.step("root", "trust"), "successor of late/default/ca.crt")
	trusting := s.deploy("1")

	s.store("prune", ".", "--purge", "--yes")
	s.store("move", "root", "top")
	s.Write("pkg/mintage.yaml", strings.ReplaceAll(s.Read("pkg/mintage.yaml"), "root", "top"))
	s.changed(trusting, s.deploy("moved", "--strict"), "root/ca.crt")

	s.step("top", "sign")
	s.mentions(s.step("top", "retire"), "warning: no render has issued api/default/tls.crt")
	s.store("restore", "top")
	signing := s.deploy("2")

	// After a leak, nothing old may stay trusted.
	s.mentions(s.store("rotate", "top"), "warning:", "rotate-ca top --step trust")
	s.deploy("3", "--strict")
	s.mustHold("3/top/ca.crt", 1)
	s.store("restore", "top")
	s.changed(signing, s.deploy("4", "--strict"))
}

func TestARootOfYourOwnIsReplacedByItsLike(t *testing.T) {
	s := newSite(t, "secretGenerator:\n  - {name: own, cert: {ca: true, includeKey: true}}\n  - {name: web, cert: {hosts: [a.test], caRef: own, algorithm: ecdsa}}\n")
	s.opensslCA("own", "900", "-addext", "nameConstraints=critical,permitted;DNS:test")
	s.set("own", "ca.crt", "own.crt")
	s.set("own", "ca.key", "own.key")
	s.deploy("0")
	for i, step := range steps {
		s.step("own", step)
		dir := fmt.Sprint(i + 1)
		s.deploy(dir, "--strict")
		s.mustVerify(fmt.Sprint(i, "/web/tls.crt"), dir+"/own/ca.crt")
		if s.x509(dir+"/own/ca.crt", "-pubkey") != s.Run("openssl", "pkey", "-pubout", "-in", dir+"/own/ca.key") {
			t.Errorf("after %s, ca.key is not the key of the first certificate", step)
		}
	}
	s.mentions(s.x509("3/own/ca.crt", "-text", "-nameopt", "RFC2253"), "CN=own,C=SE", "DNS:test", "P-384")
}

func TestAnotherPackageSeesEachStep(t *testing.T) {
	s := newSite(t, stack)
	s.deploy("0")
	s.Write("pkg/mintage.yaml", `{apiVersion: mintage.dev/v1, kind: SecretGenerator, metadata: {name: app}, secretRef: {copy: root/ca.crt},
  cert: {hosts: [a.test], caRef: issuing, algorithm: ecdsa, includeCA: true}}`)
	for i, step := range steps {
		s.step("root", step)
		s.deploy("out", "--strict")
		s.mustHold("out/app/copy", 2-i/2)
		s.mustHold("out/app/ca.crt", 2-i/2)
		s.mustVerify("out/app/tls.crt", "out/app/ca.crt")
	}
}

func TestARunWithoutAnIdentityNoticesEachStep(t *testing.T) {
	s := newSite(t, "seal: {recipients: [RECIPIENT]}\nsecretGenerator:\n  - {name: root, cert: {ca: true, algorithm: ecdsa}}\n")
	s.Run("age-keygen", "-o", "key")
	recipient := strings.TrimSpace(s.Run("age-keygen", "-y", "key"))
	s.edit("RECIPIENT", recipient)
	s.store("encrypt", "--recipient", recipient)
	s.mintage(0, "render")
	for _, step := range steps {
		s.store("rotate-ca", "root", "--step", step, "--identity", s.Path("key"))
		s.mentions(s.mintage(1, "render"), "identity")
		s.mintage(0, "render", "--identity", s.Path("key"))
		s.mintage(0, "render", "--frozen")
	}
}
