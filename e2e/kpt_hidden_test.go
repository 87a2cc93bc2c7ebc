package e2e

import (
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"
)

// newerKpt returns a program that stands between this kpt and Mintage, and
// changes what passes as kpt does after 1.0.0-beta.67.
func (p kptPackage) newerKpt(script string) string {
	p.t.Helper()
	name := p.t.TempDir() + "/newer-kpt"
	if err := os.WriteFile(name, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		p.t.Fatal(err)
	}
	return name
}

func TestKptSelectorsUnderTheirNewerName(t *testing.T) {
	p := newKptShop(t, mintageStep)
	newer := p.newerKpt(`sed 's|config.k8s.io/kpt-resource-id|config.kubernetes.io/kpt-resource-id|' | mintage`)
	p.writeKptfile("shop", "{exec: "+newer+", configPath: mintage.yaml, selectors: [{kind: Deployment}]}")
	p.renderFails("selectors", "mintage.dev/skip-references")
}

func TestKptSelectorsThatMatchNothingInAStepWithoutAConfigFile(t *testing.T) {
	p := newKptPackage(t).renderedBy("kpt", "fn", "render", "--allow-exec", "shop")
	shop := p.in("shop")
	shop.writeKptfile("shop", "{exec: mintage, configMap: {name: app, literals.a: b}, selectors: [{kind: Nothing}]}")
	p.renderFails("selectors", "mintage.dev/skip-references")

	shop.writeKptfile("shop", "{exec: mintage, selectors: [{kind: Nothing}]}")
	p.mentions(p.Try("kpt", "fn", "render", "--allow-exec", "shop").Stderr, "nothing is generated")
	shop.renderedBy("kpt", "fn", "render", "--allow-exec").renderFails("selectors")
}

func TestKptEvalWithSelectorsThatMatchNothingFromOutsideThePackage(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows kpt's command line")
	}
	p := newKptPackage(t)
	p.in("shop").writeConfig("configMapGenerator: [{name: app, literals: [a=b]}]\n")
	eval := func(args ...string) kptPackage {
		return p.renderedBy(append([]string{"kpt", "fn", "eval", "shop", "--exec", "mintage"}, args...)...)
	}
	eval("--fn-config", "shop/mintage.yaml").render()
	eval("--fn-config", "shop/mintage.yaml", "--match-kind", "Nothing").renderFails("selectors")
	eval("--match-name=nothing", "--", "name=app", "literals.a=b").renderFails("selectors")

	// Too far below kpt to see its command line, as on other systems.
	far := p.newerKpt(`sh -c 'sh -c "sh -c \"sh -c \\\"mintage; exit\\\"; exit\"; exit"; exit'; exit`)
	p.renderedBy("kpt", "fn", "eval", "shop", "--exec", far, "--fn-config", "shop/mintage.yaml", "--match-kind", "Nothing").renderFails("selectors")

	p.Write("empty/.keep", "")
	p.mentions(p.Run("kpt", "fn", "eval", "empty", "--exec", "mintage", "--fn-config", "shop/mintage.yaml", "-o", "stdout"), "name: app-")
}

func TestKptLeavesTheConfigOutOfTheItems(t *testing.T) {
	p := newKptPackage(t)
	newer := p.newerKpt(`awk '/^(- |[a-z])/ { if (item !~ /^- apiVersion: mintage/) printf "%s", item; item = "" } { item = item $0 "\n" } END { printf "%s", item }' | mintage`)
	const config = "apiVersion: mintage.dev/v1\nkind: ConfigMapGenerator\nmetadata:\n  name: app\nfiles: [app.ini]\n"
	p.Write(".prod/m.yaml", config)
	p.Write(".prod/app.ini", "level=prod")
	p.Write("app.ini", "level=dev")
	p.writeUser("web", "configMap/app")
	output := p.Run("kpt", "fn", "eval", "--exec", newer, "--fn-config", ".prod/m.yaml", "-o", "stdout")
	p.mentions(output, "level=prod", ".prod/configmap_app.yaml")
	p.omits(output, "kind: ConfigMapGenerator")

	p.Write("staging/m.yaml", config)
	p.renderedBy("kpt", "fn", "eval", "--exec", newer, "--fn-config", ".prod/m.yaml").renderFails(".prod/m.yaml and staging/m.yaml are alike")
}

func TestKptWithParentsFirst(t *testing.T) {
	p := newKptPackage(t)
	p.writeKptfile("top", "{exec: mintage}")
	p.edit("Kptfile", "  name: top\n", "  name: top\n  annotations: {kpt.dev/bfs-rendering: \"true\"}\n")
	p.in("sub").writeKptfile("sub", mintageStep)
	p.in("sub").writeConfig("configMapGenerator: [{name: app, literals: [a=b]}]\n")
	p.mentions(p.Try("kpt", "fn", "render", "--allow-exec").Stderr, "lag one render behind")
}

func TestKptMustNotReadTheStore(t *testing.T) {
	p := newKptShop(t, mintageStep).withEnv("MINTAGE_STORE=secrets")
	p.Write("secrets/Secret.other.default.a.yaml", "{apiVersion: v1, kind: Config, metadata: {name: a}}\n")
	p.renderFails("list the store's folder in .krmignore")
	p.Write(".krmignore", "secrets/\n")
	p.render()
}

func TestADocumentEncryptedBySomeoneElseIsNeverEdited(t *testing.T) {
	for name, command := range map[string][]string{"kpt": {"kpt", "fn", "render", "--allow-exec"}, "in place": {"mintage", "render", "--in-place", "."}} {
		t.Run(name, func(t *testing.T) {
			p := newKptPackage(t).renderedBy(command...).withEnv("SOPS_AGE_KEY_FILE=.key")
			p.Run("age-keygen", "-o", ".key")
			p.writeKptfile("shop", mintageStep)
			p.writeConfig("configMapGenerator: [{name: app, literals: [a=b], options: {disableNameSuffixHash: false}}]\n")
			p.writeUser("web", "configMap/app")
			p.Run("sops", "-e", "-i", "--age", strings.TrimSpace(p.Run("age-keygen", "-y", ".key")), "--encrypted-regex", "^image$", "web.yaml")

			before := p.Files(".")
			p.renderFails("envFrom[0].configMapRef.name", "SOPS")
			if !maps.Equal(before, p.Files(".")) {
				t.Error("a file changed")
			}
			p.mentions(p.Run("mintage", "render", "."), "name: app-")

			// With a plain name only provenance would change, and that is left out.
			p.edit("mintage.yaml", "Hash: false", "Hash: true")
			p.render()
			p.mentions(p.Run("sops", "-d", "web.yaml"), "nginx")
		})
	}
}
