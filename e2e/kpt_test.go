package e2e

import (
	"slices"
	"strings"
	"testing"
)

const kptShop = `
createStore: true
configMapGenerator:
  - name: app # the web's settings
    literals: [LEVEL=info]
  - name: other
    literals: [COLOR=blue]
secretGenerator:
  - name: db
    passwd: {PASSWORD: 32}
`

func newKptShop(t *testing.T, mutators ...string) kptPackage {
	t.Helper()
	p := newKptPackage(t)
	p.writeKptfile("shop", mutators...)
	p.writeConfig(kptShop)
	p.writeUser("web", "configMap/app", "secret/db")
	p.writeUser("worker", "configMap/other", "secret/db")
	return p
}

func TestKptChangesOnlyWhatALiteralTouches(t *testing.T) {
	for host, command := range map[string][]string{
		"render":           {"kpt", "fn", "render", "--allow-exec"},
		"eval":             {"kpt", "fn", "eval", "--exec", "mintage", "--fn-config", "mintage.yaml"},
		"eval, no config":  {"kpt", "fn", "eval", "--exec", "mintage"},
		"mintage in place": {"mintage", "render", "--in-place", "."},
	} {
		t.Run(host, func(t *testing.T) {
			p := newKptShop(t, mintageStep).renderedBy(command...)
			p.Write("web.yaml", "# The shop's front.\n"+p.Read("web.yaml"))
			p.edit("web.yaml", "name: app\n", "name: app # from mintage.yaml\n")
			p.edit("web.yaml", "  replicas: 0\n", "  # Scaled by hand.\n  replicas: 0\n")
			p.edit("web.yaml", "image: nginx:1.27", "image: 'nginx:1.27'")
			written := p.Read("web.yaml")

			p.mentions(p.renderTwice(), "minted PASSWORD")
			p.uses("web.yaml", "configmap_app.yaml", "secret_db.yaml")
			old, web := p.resource("configmap_app.yaml").GetName(), p.Read("web.yaml")
			for line := range strings.Lines(written) {
				if !strings.Contains(line, "name: app") && !strings.Contains(line, "name: db") {
					p.mentions(web, line)
				}
			}
			p.mentions(web, "name: "+old+" # from mintage.yaml\n")

			p.edit("mintage.yaml", "LEVEL=info", "LEVEL=debug")
			p.omits(p.renderChanges("configmap_app.yaml", "web.yaml"), "minted")
			p.holds("configmap_app.yaml", map[string]string{"LEVEL": "debug"})
			name := p.resource("configmap_app.yaml").GetName()
			if got := p.Read("web.yaml"); !slices.Equal(sortedLines(got), sortedLines(strings.ReplaceAll(web, old, name))) {
				t.Errorf("more than the name changed in:\n%s", got)
			}
			for _, content := range p.Files(".") {
				p.omits(content, old)
			}
		})
	}
}

func sortedLines(text string) []string { return slices.Sorted(strings.Lines(text)) }

func TestKptRemovesWhatAConfigNoLongerYields(t *testing.T) {
	p := newKptShop(t, mintageStep)
	p.render()
	p.edit("mintage.yaml", "  - name: other\n    literals: [COLOR=blue]\n", "")
	p.mentions(p.renderChanges("configmap_other.yaml", "worker.yaml"), "no longer yields")
	if _, ok := p.Files(".")["configmap_other.yaml"]; ok {
		t.Error("the ConfigMap's file is still there")
	}
	if got := envFromNames(p.resource("worker.yaml"))[0]; got != "other" {
		t.Errorf("the worker uses %s, want the plain name", got)
	}
}

func TestKptOneOffsLeaveEachOtherAlone(t *testing.T) {
	p := newKptShop(t, mintageStep)
	p.writeUser("cron", "configMap/extra", "configMap/more")
	oneOff := func(name, literal string) kptPackage {
		return p.renderedBy("kpt", "fn", "eval", "--exec", "mintage", "--", "kind=ConfigMap", "name="+name, "literals.A="+literal)
	}
	p.render()
	oneOff("extra", "1").renderChanges("configmap_extra.yaml", "cron.yaml")
	oneOff("more", "2").renderChanges("configmap_more.yaml", "cron.yaml")
	p.renderChanges()
	oneOff("extra", "3").renderChanges("configmap_extra.yaml", "cron.yaml")
	p.holds("configmap_extra.yaml", map[string]string{"A": "3"})
	p.uses("cron.yaml", "configmap_extra.yaml", "configmap_more.yaml")
}

func TestKptFindsSourcesFromAnyWorkingDirectory(t *testing.T) {
	top := newKptPackage(t)
	p := top.in("apps/shop")
	p.writeKptfile("shop", "{exec: mintage, configPath: config/mintage.yaml}")
	p.in("config").writeConfig("createStore: true\nsecretGenerator: [{name: db, envs: [db.env], passwd: {PASSWORD: 32}}]\n")
	p.Write("config/db.env", "USER=app\n")
	p.writeUser("web", "secret/db")

	top.renderedBy("kpt", "fn", "render", "--allow-exec", "apps/shop").render()
	p.holds("config/secret_db.yaml", map[string]string{"USER": "app", "PASSWORD": p.Run("mintage", "store", "get", "db", "PASSWORD")})
	p.renderChanges()

	// eval doesn't say where the package is.
	eval := top.renderedBy("kpt", "fn", "eval", "apps/shop", "--exec", "mintage", "--fn-config", "apps/shop/config/mintage.yaml")
	eval.renderFails("MINTAGE_ROOT")
	eval.withEnv("MINTAGE_ROOT=apps/shop").renderChanges()
}

func TestKptRefusesAStoreThatDoesNotKnowThePackage(t *testing.T) {
	p := newKptShop(t, mintageStep)
	p.render()
	password := p.values("secret_db.yaml")["PASSWORD"]
	p.Run("rm", "-r", ".mintage") // as in a teammate's clone
	p.Run("mintage", "store", "init")
	p.renderFails("secretGenerator[0].passwd.PASSWORD", "store import")

	p.Run("mintage", "store", "import", "secret_db.yaml")
	p.renderChanges()
	p.holds("secret_db.yaml", map[string]string{"PASSWORD": password})
}

// sedStep writes a function that edits the ResourceList as text, and returns
// its entry in a pipeline.
func (p kptPackage) sedStep(name, script string) string {
	p.t.Helper()
	path := p.Home + "/" + name + ".sed"
	p.Write(path, script+"\n")
	return "{exec: 'sed -E -f " + path + "'}"
}

// addsLabel is a sedStep's script that labels what Mintage generated.
const addsLabel = `s|^( *)mintage.dev/generated: "true"$|&\n\1team: shop|`

func TestKptSeesEditsMadeBeforeItsStep(t *testing.T) {
	p := newKptShop(t, mintageStep)
	p.writeKptfile("shop", p.sedStep("setter", "s/LEVEL=info/LEVEL=debug/"), mintageStep)
	p.renderTwice()
	p.holds("configmap_app.yaml", map[string]string{"LEVEL": "debug"})
	p.uses("web.yaml", "configmap_app.yaml", "secret_db.yaml")
}

func TestKptKeepsEditsMadeAfterItsStep(t *testing.T) {
	p := newKptShop(t, mintageStep)
	p.writeKptfile("shop", mintageStep, p.sedStep("label", addsLabel))
	p.renderTwice()
	if labels := p.resource("secret_db.yaml").GetLabels(); labels["team"] != "shop" {
		t.Errorf("the Secret's labels are %v", labels)
	}
}

// movesToProd is a sedStep's script that does what set-namespace does.
const movesToProd = `/^    namespace: /d
s/^    name: (web|worker|(app|other|db)-[a-z0-9]{10})$/&\n    namespace: prod/`

func TestKptFollowsANamespaceSetByAnotherStep(t *testing.T) {
	for _, when := range []string{"before", "after"} {
		t.Run(when, func(t *testing.T) {
			p := newKptShop(t, mintageStep)
			p.render()
			secret := p.values("secret_db.yaml")

			steps := []string{p.sedStep("namespace", movesToProd), mintageStep}
			if when == "after" {
				slices.Reverse(steps)
			}
			p.writeKptfile("shop", steps...)
			p.renderChanges("configmap_app.yaml", "configmap_other.yaml", "secret_db.yaml", "web.yaml", "worker.yaml")
			p.renderChanges()
			p.holds("secret_db.yaml", secret)

			p.edit("mintage.yaml", "LEVEL=info", "LEVEL=debug")
			p.renderChanges("configmap_app.yaml", "web.yaml")
			p.uses("web.yaml", "configmap_app.yaml", "secret_db.yaml")
			if got := p.resource("configmap_app.yaml").GetNamespace(); got != "prod" {
				t.Errorf("the ConfigMap is in namespace %q", got)
			}
		})
	}
}

func TestKptSelectorsAreRefused(t *testing.T) {
	step := func(selection string) string { return "{exec: mintage, configPath: mintage.yaml, " + selection + "}" }
	eval := []string{"kpt", "fn", "eval", "--exec", "mintage", "--fn-config", "mintage.yaml"}
	for name, selected := range map[string]func(kptPackage) kptPackage{
		"selectors": func(p kptPackage) kptPackage {
			p.writeKptfile("shop", step("selectors: [{kind: Deployment}]"))
			return p
		},
		"exclude": func(p kptPackage) kptPackage {
			p.writeKptfile("shop", step("exclude: [{kind: Secret}]"))
			return p
		},
		"selectors that match nothing": func(p kptPackage) kptPackage {
			p.writeKptfile("shop", step("selectors: [{kind: Nothing}]"))
			return p
		},
		"the same with arguments": func(p kptPackage) kptPackage {
			p.writeKptfile("shop", "{exec: mintage, configMap: {name: a}, selectors: [{kind: Nothing}]}")
			return p
		},
		"eval that matches nothing": func(p kptPackage) kptPackage {
			return p.renderedBy(slices.Concat(eval, []string{"--match-kind", "Nothing"})...)
		},
		"eval --match-kind": func(p kptPackage) kptPackage {
			return p.renderedBy(slices.Concat(eval, []string{"--match-kind", "Deployment"})...)
		},
		"eval --exclude-kind": func(p kptPackage) kptPackage {
			return p.renderedBy(slices.Concat(eval, []string{"--exclude-kind", "Secret"})...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newKptShop(t, mintageStep)
			p.renderedBy("mintage", "render", "--in-place", ".").render()
			selected(p).renderFails("selectors", "mintage.dev/skip-references")
		})
	}
}

func TestKptSelectorsOfOtherStepsAreFine(t *testing.T) {
	p := newKptShop(t, "{exec: cat, selectors: [{kind: Deployment}]}", mintageStep)
	p.renderTwice()
	p.uses("web.yaml", "configmap_app.yaml", "secret_db.yaml")
}

func TestKptProvenanceSwitches(t *testing.T) {
	p := newKptShop(t, mintageStep)
	const usesConfigMap, usedBy = "generated-configmap.kustomize.sigs.k8s.io/", "secret-reference.kustomize.sigs.k8s.io/apps.Deployment."
	p.render()
	first := p.resource("configmap_app.yaml").GetName()
	p.mentions(p.Read("web.yaml"), usesConfigMap+first, "generated-secret.kustomize.sigs.k8s.io/db-")
	p.mentions(p.Read("configmap_app.yaml"), "kustomize.sigs.k8s.io/generated:", "configmap-reference.kustomize.sigs.k8s.io/apps.Deployment.web:")
	p.mentions(p.Read("secret_db.yaml"), usedBy+"web:", usedBy+"worker:")

	p.edit("mintage.yaml", "createStore: true\n", "createStore: true\nretainProvenance: true\n")
	p.edit("mintage.yaml", "LEVEL=info", "LEVEL=debug")
	p.Run("rm", "worker.yaml")
	p.renderTwice()
	second := p.resource("configmap_app.yaml").GetName()
	p.mentions(p.Read("web.yaml"), usesConfigMap+first, usesConfigMap+second)
	p.mentions(p.Read("secret_db.yaml"), usedBy+"worker:")

	p.edit("mintage.yaml", "retainProvenance: true", "retainProvenance: false")
	p.render()
	p.mentions(p.Read("web.yaml"), usesConfigMap+second)
	p.omits(p.Read("web.yaml")+p.Read("secret_db.yaml"), first, usedBy+"worker:")

	p.edit("mintage.yaml", "retainProvenance: false", "annotateProvenance: false")
	p.renderTwice()
	for _, content := range p.Files(".") {
		p.omits(content, "kustomize.sigs.k8s.io")
	}
	p.uses("web.yaml", "configmap_app.yaml", "secret_db.yaml")
}
