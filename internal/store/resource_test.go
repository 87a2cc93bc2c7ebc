package store

import (
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// reread passes a resource through its text, as a host does.
func reread(t *testing.T, doc *yaml.Node) (*yaml.Node, string) {
	text, err := yaml.String(doc)
	check(t, err)
	return yaml.MustParse(text).YNode(), text
}

func TestPackageStoreMustExistAndPersist(t *testing.T) {
	o := newFixture(t).Options
	wantError(t, second(render(InPackage(nil, Package{}, o), "")), "store init --package", threeLines)

	doc, fixed := yaml.MustParse(threeLines).YNode(), Package{NoPersist: "nothing is written back"}
	wantError(t, second(render(InPackage(doc, fixed, o), "")), "db/shop/password", fixed.NoPersist)
	first, err := render(InPackage(doc, Package{}, o), "")
	check(t, err)
	doc, text := reread(t, doc)
	equal(t, "local config", strings.Contains(text, localConfig), true)
	again, err := render(InPackage(doc, fixed, o), "")
	check(t, err)
	equal(t, "output", again, first)
}

func TestPackageStoreFollowsItsConfigsRecipients(t *testing.T) {
	key, doc := newKey(t), NewResource()
	o := newFixture(t).withKey(key).Options
	warnings := func() []string {
		warnings, err := InPackage(doc, Package{}, o).View(ctx, func(*Editor) error { return nil })
		check(t, err)
		return warnings
	}
	first, err := render(InPackage(doc, Package{}, o), "")
	check(t, err)
	equal(t, "warned", strings.Contains(strings.Join(warnings(), ""), "not encrypted"), true)

	o.Recipients = []string{key.Recipient().String()}
	again, err := render(InPackage(doc, Package{}, o), "")
	check(t, err)
	equal(t, "output", again, first)
	equal(t, "warnings", len(warnings()), 0)
	_, text := reread(t, doc)
	checkNoTrace(t, map[string]string{"the resource": text}, first.password, first.url, first.key)

	o.Recipients = []string{newKey(t).Recipient().String()}
	wantError(t, second(render(InPackage(doc, Package{}, o), "")), "mintage store rekey")
}

func TestValuesFromUpstreamAreRefused(t *testing.T) {
	o, doc := newFixture(t).Options, NewResource()
	first, err := render(InPackage(doc, Package{Name: "shop"}, o), "")
	check(t, err)
	fetched := PackageOf(yaml.MustParse("metadata: {name: shop}").YNode(),
		yaml.MustParse("upstream: {git: {repo: 'https://me:token@example.com/a.git', directory: all, ref: v1}}").YNode())
	equal(t, "package", fetched, Package{Name: "shop", Upstream: "https://example.com/a/all"})
	wantError(t, second(render(InPackage(doc, fetched, o), "")), "came from upstream", "start afresh")

	adopting := o
	adopting.AcceptForeign = true
	check(t, second(InPackage(doc, fetched, adopting).Change(ctx, func(ed *Editor) error { return second(ed.Adopt()) })))
	again, err := render(InPackage(doc, fetched, o), "")
	check(t, err)
	equal(t, "output", again, first)
}

func TestDamagedPackageStore(t *testing.T) {
	for text, want := range map[string]string{
		"values: [a]":                                "not a map",
		"value: {}":                                  "unknown field",
		"values: {Secret.db.shop.password: '!'}":     "base64",
		"values: {Secret.db.shop.password: }":        "not a string",
		"values: {a: YQ==, a: Yg==}":                 "twice",
		`records: {.mintage/header: '{"format":2}'}`: "upgrade",
		`values: {Secret.db.shop.password: "<<<<<<< a\n=======\n>>>>>>> b\n"}`: "merge conflict",
	} {
		doc := yaml.MustParse(threeLines + "\n" + text).YNode()
		wantError(t, second(render(InPackage(doc, Package{}, newFixture(t).Options), "")), want)
	}
}
