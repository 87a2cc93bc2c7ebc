package certs

import (
	"encoding/base64"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

const others = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: orders.shop.test, annotations: {mintage.dev/inject-ca: root/pki}}
spec: {conversion: {strategy: Webhook, webhook: {clientConfig: {caBundle: Cg==, url: "https://a.test"}}}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.shop.test, annotations: {mintage.dev/inject-ca: root}}
spec: {service: {name: api, namespace: shop}}
`

const pki = "secretGenerator:\n  - {name: root, namespace: pki, cert: {ca: true, algorithm: ecdsa}}\n"

func (s site) mustInject(output string, times int) {
	s.t.Helper()
	bundle := base64.StdEncoding.EncodeToString([]byte(s.store("get", "root/pki", "ca.crt")))
	if got := len(regexp.MustCompile("caBundle: "+regexp.QuoteMeta(bundle)+`[,}\n]`).FindAllString(output, -1)); got != times {
		s.t.Fatalf("%d fields have the CA, want %d:\n%s", got, times, output)
	}
}

func TestInjectCA(t *testing.T) {
	s := newSite(t, pki)
	s.Write("pkg/hooks.yaml", webhook+"  - {name: b.shop.test, clientConfig: {url: 'https://b.test'}}\n"+others)
	s.mustInject(s.mintage(0, "render", "--strict"), 4)
	s.mentions(s.WithEnv("MINTAGE_SECRETS=placeholder").Try("mintage", "render", "pkg").Stderr, "caBundle stays as it is")

	s.mintage(0, "render", "--in-place")
	s.step("root/pki", "trust")
	s.mintage(0, "render", "--in-place")
	s.store("restore", "root/pki")
	if strings.Count(s.Read("pkg/hooks.yaml"), "caBundle") != 4 {
		t.Fatal(s.Read("pkg/hooks.yaml"))
	}
	s.mustInject(s.Read("pkg/hooks.yaml"), 0)
	s.mintage(0, "render", "--in-place")
	s.mustInject(s.Read("pkg/hooks.yaml"), 4)

	for hooks, want := range map[string]string{
		strings.Replace(webhook, "root", "rot", 1):                                           "there is no CA rot/default",
		strings.Replace(webhook, "root", "a/b/c", 1):                                         "not a reference",
		strings.Replace(webhook, "ValidatingWebhookConfiguration", "ValidatingAdmission", 1): "no caBundle to fill",
	} {
		s.Write("pkg/hooks.yaml", hooks)
		s.mentions(s.mintage(1, "render"), "mintage.dev/inject-ca", want)
	}
}

func TestInjectCAUnderKptWaitsForTheConfigOfTheCA(t *testing.T) {
	s := newSite(t, pki)
	s.Write("pkg/hooks.yaml", webhook)
	s.Write("pkg/first.yaml", "{apiVersion: mintage.dev/v1, kind: Mintage, metadata: {name: first}}")
	s.Write("pkg/Kptfile", `{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: pkg},
  pipeline: {mutators: [{exec: mintage, configPath: first.yaml}, {exec: mintage, configPath: mintage.yaml}]}}`)
	s.Need("mintage")
	s.In("pkg").Run("kpt", "fn", "render", "--allow-exec")
	s.mustInject(s.Read("pkg/hooks.yaml"), 1)
}

// overlay makes pkg the base of a kustomization in the folder above, which has no store.
func (s site) overlay(hooks string) {
	s.Write("pkg/hooks.yaml", hooks)
	s.Write("pkg/kustomization.yaml", "{resources: [hooks.yaml], generators: [mintage.yaml]}")
	s.Write("prod/kustomization.yaml", "{resources: [../pkg], namePrefix: eu-}")
}

func TestInjectCAFindsTheCAOfABase(t *testing.T) {
	s := newSite(t, pki)
	s.overlay(webhook)
	s.mustInject(s.mintage(0, "render", "--strict", "-k", "../prod"), 1)

	// The store still has a root in "default", which no config declares.
	s.edit("namespace: pki", "namespace: default")
	s.mintage(0, "mint", "--yes", "-k", ".")
	s.edit("namespace: default", "namespace: pki")
	s.mustInject(s.mintage(0, "render", "-k", "."), 1)

	s.Write("prod/own.yaml", "{apiVersion: mintage.dev/v1, kind: SecretGenerator, metadata: {name: root, namespace: other}, cert: {ca: true, algorithm: ecdsa}}")
	s.Write("prod/kustomization.yaml", "{resources: [../pkg], generators: [own.yaml]}")
	s.store("init", "--root", "../prod")
	s.mentions(s.mintage(1, "render", "-k", "../prod"), "several CAs named root")
}

func TestInjectCAKeepsOnlyABundleThatMintageHasFilled(t *testing.T) {
	s := newSite(t, pki)
	s.overlay(webhook)
	filled := s.In("pkg").Run("mintage", "render", "-k", ".")
	s.mustInject(s.In("prod").WithStdin(filled).Run("mintage", "render", "--strict", "-"), 1)

	mistyped := strings.Replace(filled, "inject-ca: root", "inject-ca: rot", 1)
	s.mentions(s.In("pkg").WithStdin(mistyped).Try("mintage", "render", "-").Stderr, "there is no CA rot/default")
	const start = "apiVersion: admissionregistration"
	_, rest, _ := strings.Cut(mistyped, start)
	s.overlay(start + rest)
	s.mentions(s.mintage(1, "render", "-k", "."), "there is no CA rot/default")
}

func TestInjectCAUnderKustomizeWithOnlyAGenerator(t *testing.T) {
	const exec = `metadata: {name: shop, annotations: {config.kubernetes.io/function: "exec: {path: mintage}"}}`
	s := newSite(t, pki)
	s.edit("metadata: {name: shop}", exec)
	s.Need("mintage")
	build := func() testenv.Result {
		return s.WithEnv("MINTAGE_STORE="+s.Path("pkg/.mintage/store")).Try("kustomize", "build", "--enable-alpha-plugins", "--enable-exec", "prod")
	}
	s.overlay(webhook + others)
	built := build()
	s.mustInject(built.Stdout+built.Stderr, 3)
	if s.mentions(built.Stdout, "name: eu-root-"); strings.Contains(built.Stdout, "behavior") {
		t.Errorf("a note for kustomize is left:\n%s", built.Stdout)
	}

	s.overlay(strings.Replace(webhook, "root", "rot", 1))
	s.mentions(build().Stderr, "pkg/hooks.yaml", "nothing would fill the caBundle")

	// A base's resource is no longer as its file has it.
	s.Write("hooks/hooks.yaml", webhook)
	s.Write("hooks/kustomization.yaml", "resources: [hooks.yaml]")
	s.Write("pkg/kustomization.yaml", "{resources: [../hooks], generators: [mintage.yaml]}")
	s.mentions(build().Stderr, "hooks/hooks.yaml", `list a config under "transformers:"`)
	if runtime.GOOS != "linux" {
		return // only there does a base learn what is being built
	}
	s.Write("pkg/kustomization.yaml", "generators: [mintage.yaml]")
	s.Write("prod/kustomization.yaml", "resources: [../pkg, ../hooks]")
	s.mentions(build().Stderr, "hooks/hooks.yaml", `list a config under "transformers:"`)

	s.Write("hooks/hooks.yaml", strings.Replace(webhook, "root", "root/pki", 1))
	s.Write("prod/finish.yaml", "apiVersion: mintage.dev/v1\nkind: Mintage\n"+exec)
	s.Write("prod/kustomization.yaml", "{resources: [../pkg, ../hooks], transformers: [finish.yaml]}")
	built = build()
	s.mustInject(built.Stdout+built.Stderr, 1)
}
