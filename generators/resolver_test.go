package generators_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"mintage.dev/mintage/generators"
)

func TestOrderDoesNotMatter(t *testing.T) {
	p := newProject(t)
	p.write("db.env", "USER=app")
	app := secret("app", `
template: {URL: {pattern: "{user}:{password}", secretRef: {user: db/USER, password: COPY}}}
secretRef: {COPY: db/default/PASSWORD}`)
	db := secret("db", "passwd: {PASSWORD: ~}\nenvs: [db.env]")

	first := p.render(app, db)
	password := p.stored("db/PASSWORD")
	first.gives("db/PASSWORD", password, "db/USER", "app", "app/COPY", password, "app/URL", "app:"+password)
	p.render(db, app).changes(first)
	if _, err := os.Stat(p.entry("app/COPY")); err == nil {
		t.Error("a secretRef was stored")
	}
}

func TestACycleShowsItsLoopOnce(t *testing.T) {
	p := newProject(t)
	p.run(
		secret("a", "secretRef: {OUTSIDE: b/Y, X: b/Y}"),
		secret("b", "template: {Y: {pattern: '{z}', secretRef: {z: Z}}}\nsecretRef: {Z: a/X}"),
		secret("c", "secretRef: {SELF: c/SELF}"),
	).says(
		"error…b/default/Y -> b/default/Z -> a/default/X -> b/default/Y;",
		"error…c/default/SELF -> c/default/SELF;")
}

func TestReferencesToTheStore(t *testing.T) {
	p := newProject(t)
	p.plant("other/PASSWORD", marker)
	p.plant("other/CUT", "")
	p.setenv("EMPTY=")
	p.render(secret("other", "env: {EMPTY: ~}"))

	p.render(secret("s", "secretRef: {A: other/PASSWORD, B: other/EMPTY, C: {secret: other, key: PASSWORD, previous: true}}")).
		gives("s/A", marker, "s/B", "", "s/C", marker)
	p.run(secret("s", "secretRef: {A: other/TYPO, B: other/CUT, C: s/D}\nenv: {D: {optional: true}}")).says(
		"secretRef.A: other/default/TYPO is neither a key of this run nor in the store",
		"secretRef.B: the stored value of other/default/CUT is empty",
		"secretRef.C: s/default/D is left out")
}

func TestAReferenceSeesWhatAMergeSet(t *testing.T) {
	p := newProject(t)
	base, user := secret("db", "literals: {A: base, B: base}"), secret("app", "secretRef: {A: db/A, B: db/B}")
	r := p.render(user, base, secret("db", "behavior: merge\nliterals: {A: merged}"))
	if r.data["app/A"] != "merged" || r.data["app/B"] != "base" {
		t.Errorf("got %q", r.data)
	}
	p.run(user, base, secret("db", "behavior: replace\nliterals: {A: replaced}")).says("db/default/B is neither")
}

func TestGeneratorsOfOneNameShareAValueOnlyIfTheyAgree(t *testing.T) {
	p := newProject(t)
	p.setenv("A=" + marker)
	base := secret("s", "passwd: {P: 8}\nenv: {A: ~}\nhtpasswd: {H: {username: u}}")
	first := p.render(base)
	p.render(base, base+"behavior: replace").changes(first)
	p.run(base, secret("s", "behavior: merge\nenv: {A: B, P: A}\nhtpasswd: {H: {username: "+marker+"}}")).says(
		"s/default/A already belongs to SecretGenerator s: env.A",
		"s/default/P already belongs to SecretGenerator s: passwd.P",
		"s/default/H.bcrypt already belongs to")
}

func TestAFailureIsReportedWhereItBegins(t *testing.T) {
	p := newProject(t)
	before := p.storeFiles()
	p.run(
		secret("app", "passwd: {P: 8}\nsecretRef: {A: db/A}\ntemplate: {B: {pattern: '{b}', secretRef: {b: db/B}}}"),
		secret("db", "env: {A: UNSET}\nenvs: [missing.env]"),
	).says("db: env.A: the variable UNSET is not set", `db: envs[0]: file "missing.env" not found`)
	if !maps.Equal(before, p.storeFiles()) {
		t.Error("a run that failed changed the store")
	}
}

func TestATokenRenewsWhatWasComposed(t *testing.T) {
	p := newProject(t)
	app := secret("app", `
template:
  URL: {pattern: "{password}/{salt}", secretRef: {password: db/PASSWORD}, bytes: {salt: 9}}
  WRAPPED: {pattern: "<{url}>", secretRef: {url: URL}}
  UNRELATED: {pattern: "{other}/{salt}", secretRef: {other: db/OTHER}, bytes: {salt: 9}}
secretRef: {OLD: {secret: db, key: PASSWORD, previous: true}}`)
	db := func(rotate string) string {
		return secret("db", "passwd: {PASSWORD: ~, OTHER: ~}\nrotate: {"+rotate+"}")
	}

	first := p.render(app, db(""))
	second := p.render(app, db("PASSWORD: a")).changes(first, "db/PASSWORD", "app/URL", "app/WRAPPED")
	if !strings.HasPrefix(second.data["app/WRAPPED"], "<"+second.data["db/PASSWORD"]) || second.data["app/OLD"] != first.data["db/PASSWORD"] {
		t.Errorf("got %q after %q", second.data, first.data)
	}
	p.render(app, db("PASSWORD: a")).changes(second)

	reverted := p.run(app, db("")).changes(first)
	if len(reverted.problems) == 0 || !strings.Contains(reverted.problems[0], "a newer value of db/default/PASSWORD") {
		t.Errorf("a revert said %q", reverted.problems)
	}
	p.render(app, db("PASSWORD: a")).changes(second)
}

func TestATokenRenewsWhatAnotherPackageComposed(t *testing.T) {
	p := newProject(t)
	app := secret("app", "template: {URL: {pattern: 'x:{p}', secretRef: {p: db/P}}}")
	p.render(secret("db", "passwd: {P: ~}"), app)
	p.render(secret("db", "passwd: {P: ~}\nrotate: {P: a}"))
	p.render(app).gives("app/URL", "x:"+p.stored("db/P"))
}

const everySource = `
literals: {LITERAL: x}
envs: [a.env]
files: [conf]
file: {FILE: absent}
passwd: {PASSWD: 8}
env: {ENV: VARIABLE}
secretRef: {REF: s/FILE}
key: {KEY: {algorithm: ed25519, publicKey: PUBLIC}}
htpasswd: {AUTH: {username: u}}
template: {TEMPLATE: {pattern: '{p}{o}', secretRef: {p: PASSWD, o: other/O}}}
cert: {hosts: [a.test], caRef: ca}
bash: {BASH: echo x}`

func everySourceProject(t *testing.T) *project {
	t.Helper()
	p := newProject(t)
	p.write("a.env", "DOTENV="+marker)
	p.write("conf/a.txt", marker)
	p.setenv("VARIABLE=" + marker)
	return p
}

func TestFrozenListsEveryMissingValue(t *testing.T) {
	p := everySourceProject(t)
	p.write("absent", "")
	p.plant("other/O", marker)
	p.frozen = true
	before := p.storeFiles()

	var want []string
	for _, id := range []string{
		"s/PASSWD", "s/ENV", "s/KEY", "s/AUTH.username", "s/AUTH.password", "s/AUTH.bcrypt", "s/TEMPLATE", "s/BASH", "ca/ca.crt", "s/tls.crt",
	} {
		want = append(want, "error…"+strings.Replace(id, "/", "/default/", 1)+"…the run is frozen")
	}
	p.run(secret("s", everySource), secret("ca", "cert: {ca: true}")).says(want...)
	if !maps.Equal(before, p.storeFiles()) {
		t.Error("the store changed")
	}
}

func TestKeysOnlyNeedsNoStore(t *testing.T) {
	p := everySourceProject(t)
	p.keysOnly = true
	p.check(os.Remove(p.store))

	r := p.run(secret("s", everySource), configMap("c", "literals: {A: x}\ncaCert: {ca.crt: ca}")).
		says("warning…caCert…is left out").gives("c/A", "x")
	var got []string
	for _, name := range slices.Sorted(maps.Keys(r.values)) {
		v := r.values[name]
		got = append(got, fmt.Sprint(name, " ", v.Minted, v.Outside, v.Stored))
	}
	want := []string{
		"c/A false false []",
		"c/ca.crt false false [ca/default/ca.crt]",
		"s/AUTH true false [s/default/AUTH.bcrypt]",
		"s/BASH true true [s/default/BASH]",
		"s/DOTENV false true []",
		"s/ENV false true [s/default/ENV]",
		"s/FILE false true []",
		"s/KEY true false [s/default/KEY]",
		"s/LITERAL false false []",
		"s/PASSWD true false [s/default/PASSWD]",
		"s/PUBLIC true false [s/default/KEY]",
		"s/REF false true []",
		"s/TEMPLATE false false [s/default/TEMPLATE]",
		"s/a.txt false true []",
		"s/tls.crt true false [s/default/tls.crt]",
		"s/tls.key true false [s/default/tls.key]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestNeedsHasAllThatPruningMustKeep(t *testing.T) {
	p := newProject(t)
	var got []string
	for _, job := range p.decode(secret("s", everySource), secret("ca", "cert: {ca: true}"), configMap("c", "caCert: {A: far/away}")) {
		for _, id := range generators.Needs(job.Generator) {
			got = append(got, strings.Replace(id.String(), "/default", "", 1))
		}
	}
	want := "s/PASSWD s/ENV s/FILE s/KEY s/AUTH.bcrypt s/AUTH.username s/AUTH.password s/AUTH s/TEMPLATE s/PASSWD other/O s/BASH " +
		"s/tls.crt s/tls.key ca/ca.crt ca/ca.key ca/ca.crt ca/ca.key far/away/ca.crt"
	if strings.Join(got, " ") != want {
		t.Errorf("got %s", got)
	}
}
