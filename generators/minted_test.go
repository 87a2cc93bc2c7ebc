package generators_test

import (
	"encoding/hex"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

func TestAPasswordOutlivesItsSpec(t *testing.T) {
	p := newProject(t)
	first := p.render(secret("s", "passwd: {P: {length: 20, chars: hex}}"))
	if _, err := hex.DecodeString(first.data["s/P"]); err != nil || len(first.data["s/P"]) != 20 {
		t.Fatalf("got %q", first.data)
	}
	p.run(secret("s", "passwd: {P: 32}")).changes(first).
		says("warning…s/default/P is not 32 characters long, and stays…give P a new token…`mintage store rotate s P --store …`")

	p.plant("s/Q", marker)
	p.render(secret("s", "passwd: {Q: 7}")).gives("s/Q", marker)
	p.run(secret("s", "passwd: {Q: {length: 7, chars: hex}}")).says("warning…characters that chars doesn't allow").gives("s/Q", marker)
	p.run(lok8sSecret("s", "passwd: {Q: {length: 7, require: [upper]}}")).says("warning…lacks a class…anew, run `mintage store rotate s Q --store …`")
	p.plant("s/Q", marker+"\n")
	p.run(secret("s", "passwd: {Q: 7}")).says("warning…ends in a line break").gives("s/Q", marker+"\n")
}

func TestAnEmptyFileIsNotAValue(t *testing.T) {
	p := newProject(t)
	for id, source := range map[string]string{
		"s/A":          "passwd: {A: ~}",
		"s/B":          "key: {B: ed25519}",
		"s/C":          "template: {C: {pattern: '{x}', bytes: {x: 8}}}",
		"s/D":          "env: {D: {passwd: ~}}",
		"s/E":          "bash: {E: echo x}",
		"s/F.password": "htpasswd: {F: {username: u}}",
	} {
		p.plant(id, "")
		p.run(secret("s", source)).says("error…empty").gives()
	}
}

func TestAVariableIsReadOnce(t *testing.T) {
	p := newProject(t)
	c := secret("s", "env: {A: FIRST, EMPTY: ~}")
	p.run(c).says("env.A: the variable FIRST is not set", "env.EMPTY: the variable EMPTY is not set")

	p.setenv("FIRST="+marker, "EMPTY=")
	first := p.render(c).gives("s/A", marker, "s/EMPTY", "")
	p.setenv()
	p.render(c).changes(first)
	p.setenv("FIRST=" + marker + "!")
	p.run(c).says("warning…FIRST differs from the stored value").changes(first)
	p.render(secret("s", "env: {A: FIRST}\nrotate: {A: a}")).gives("s/A", marker+"!")
}

func TestUpdateReadsAVariableEveryTime(t *testing.T) {
	p := newProject(t)
	c := secret("s", "env: {A: {update: true}}")
	for _, value := range []string{"1", "2"} {
		p.setenv("A=" + value)
		p.render(c).gives("s/A", value)
	}
	p.setenv()
	p.run(c).says("error…A is not set")

	p.setenv("A=3")
	p.frozen = true
	p.render(c).gives("s/A", "3")
	if got := p.stored("s/A"); got != "2" {
		t.Errorf("the store has %q", got)
	}
}

func TestFallbacksOfVariables(t *testing.T) {
	p := newProject(t)
	c := secret("s", `
env:
  OPTIONAL: {optional: true}
  OPTIONAL_UPDATED: {optional: true, update: true}
  DEFAULT: {default: d}
  DEFAULT_UPDATED: {default: d, update: true}
  PASSWORD: {passwd: 12, update: true}`)
	first := p.render(c)
	first.gives("s/DEFAULT", "d", "s/DEFAULT_UPDATED", "d", "s/PASSWORD", p.stored("s/PASSWORD"))
	p.render(c).changes(first)

	p.setenv("OPTIONAL=1", "OPTIONAL_UPDATED=2", "DEFAULT=3", "DEFAULT_UPDATED=4", "PASSWORD=5")
	p.run(c).says("warning…DEFAULT differs").
		gives("s/OPTIONAL", "1", "s/OPTIONAL_UPDATED", "2", "s/DEFAULT", "d", "s/DEFAULT_UPDATED", "4", "s/PASSWORD", "5")
	p.setenv()
	p.render(c).gives("s/OPTIONAL", "1", "s/DEFAULT", "d", "s/DEFAULT_UPDATED", "d", "s/PASSWORD", "5")
}

func TestKeysAndTheirPublicHalves(t *testing.T) {
	p := newProject(t)
	c := func(more string) string {
		return secret("s", `
key: {K: {algorithm: ed25519, encoding: openssh, publicKey: PUBLIC}}
template: {AUTHORIZED: {pattern: "restrict {k}", secretRef: {k: PUBLIC}}}
secretRef: {OLD: {secret: s, key: PUBLIC, previous: true}}
`+more)
	}
	first := p.render(c(""))
	if !strings.HasPrefix(first.data["s/AUTHORIZED"], "restrict ssh-ed25519 ") {
		t.Errorf("got %q", first.data["s/AUTHORIZED"])
	}
	p.render(c("rotate: {K: a}")).changes(first, "s/K", "s/PUBLIC", "s/AUTHORIZED")

	p.plant("other/K", first.data["s/K"])
	p.run(secret("other", "key: {K: ~}")).says("warning…is ed25519 as openssh, not rsa with 4096 bits as pkcs8").gives("other/K", first.data["s/K"])
	p.plant("other/K", "-----BEGIN PRIVATE KEY-----\n"+marker+"A\n-----END PRIVATE KEY-----\n")
	p.run(secret("other", "key: {K: ~}")).says("error…is not an unencrypted private key")
}

func TestSlowKeysAreMadeTogetherAndOnce(t *testing.T) {
	p := newProject(t)
	var progress strings.Builder
	p.sys.Progress = &progress
	configs := []string{
		secret("a", "key: {K: {bits: 2048}, QUICK: ecdsa}"),
		secret("b", "template: {T: {pattern: '{k}', key: {k: {bits: 2048}}}}"),
	}
	first := p.render(configs...)
	p.render(configs...).changes(first)
	want := "making RSA key 1 of 2 (2048 bits) for a/default/K\nmaking RSA key 2 of 2 (2048 bits) for b/default/T\n"
	if progress.String() != want || first.data["a/K"] == first.data["b/T"] {
		t.Errorf("progress:\n%s", &progress)
	}
}

func (p *project) checkLine(r result) {
	p.t.Helper()
	user, hash, _ := strings.Cut(r.data["s/AUTH"], ":")
	cost, _ := bcrypt.Cost([]byte(hash))
	if user != p.stored("s/AUTH.username") || cost != 10 || r.data["s/AUTH"] != p.stored("s/AUTH.bcrypt") {
		p.t.Errorf("got %q", r.data["s/AUTH"])
	}
	p.check(bcrypt.CompareHashAndPassword([]byte(hash), []byte(p.stored("s/AUTH.password"))))
}

func TestAnHtpasswdLineFollowsItsCredentials(t *testing.T) {
	p := newProject(t)
	c := secret("s", "secretRef: {P: s/AUTH.password}\nhtpasswd: {AUTH: {username: {}, password: {}}}")
	first := p.render(c)
	p.checkLine(first)
	if !regexp.MustCompile(`^[A-Za-z]\w{15}:`).MatchString(first.data["s/AUTH"]) || len(first.data["s/P"]) != 32 {
		t.Errorf("got %q", first.data)
	}
	p.render(c).changes(first)

	p.check(os.Remove(p.entry("s/AUTH.bcrypt")))
	p.checkLine(p.render(c).changes(first, "s/AUTH"))
	p.plant("s/AUTH.password", strings.Repeat(marker, 5)[:32])
	p.checkLine(p.render(c).changes(first, "s/AUTH", "s/P"))
	p.plant("s/AUTH.password", strings.Repeat(marker, 11))
	p.run(c).says("warning…not 32 characters", "error…72 bytes")
}

func TestHtpasswdLiteralsFollowTheConfig(t *testing.T) {
	p := newProject(t)
	first := p.render(secret("s", "htpasswd: {AUTH: {username: a}}"))
	minted := p.stored("s/AUTH.password")

	second := p.render(secret("s", "htpasswd: {AUTH: {username: b, password: "+marker+"}}\nsecretRef: {OLD: {secret: s, key: AUTH.password, previous: true}}"))
	p.checkLine(second.changes(first, "s/AUTH"))
	if p.stored("s/AUTH.username") != "b" || p.stored("s/AUTH.password") != marker || second.data["s/OLD"] != minted {
		t.Errorf("got %q", second.data)
	}
}

func TestAnImportedHtpasswdLineIsKeptUntilRotation(t *testing.T) {
	p := newProject(t)
	p.plant("s/AUTH", "u:$apr1$"+marker)
	before := p.storeFiles()
	p.render(secret("s", "htpasswd: {AUTH: {username: u}}")).gives("s/AUTH", "u:$apr1$"+marker)
	if !maps.Equal(before, p.storeFiles()) {
		t.Error("the store changed")
	}
	p.checkLine(p.render(secret("s", "htpasswd: {AUTH: {username: u}}\nrotate: {AUTH: a}")))

	p.plant("other/AUTH", marker)
	p.run(secret("other", "htpasswd: {AUTH: {username: u}}")).says("error…is not a user:hash line")
}

func TestTemplatesMixTheirFields(t *testing.T) {
	p := newProject(t)
	p.setenv("REGION=north")
	r := p.render(secret("s", `
literals: {HOST: db}
template:
  T:
    pattern: "{{{user^^}}} {p}={p} {region} [{none}] {fallback} {host} {b} {old} {raw}\n{k}"
    literals: {user: "{app}"}
    passwd: {p: {length: 4, chars: hex}}
    env: {region: REGION, none: {optional: true}, fallback: {default: d}}
    secretRef: {host: HOST}
    bytes: {b: 2}
    fields: {old: {length: 3, chars: "custom:x"}, raw: {bytes: 2, encoding: hex}}
    key: {k: ed25519}
  EMPTY: {pattern: "{none}", env: {none: {optional: true}}}`))
	match := regexp.MustCompile(`^\{\{APP\}\} (\w{4})=(\w{4}) north \[\] d db .{3}= xxx \w{4}\n-----BEGIN PRIVATE KEY`).FindStringSubmatch(r.data["s/T"])
	if empty, ok := r.data["s/EMPTY"]; match == nil || match[1] != match[2] || !ok || empty != "" {
		t.Errorf("got %q", r.data)
	}

	p.run(secret("bad", "template: {A: {pattern: '{x:8}', literals: {x: "+marker+"}}, B: {pattern: '{x}{y}', env: {x: UNSET}, secretRef: {y: no/Y}}}")).says(
		"template.A: {x}: the slice reaches beyond",
		"template.B.secretRef.y: no/default/Y is neither",
		"template.B.env.x: the variable UNSET is not set")
}

func TestAComposedValueStaysAndWarns(t *testing.T) {
	p := newProject(t)
	c := func(pattern, length string) string {
		return secret("s", "template: {T: {pattern: '"+pattern+"', passwd: {p: "+length+"}, env: {v: V}, secretRef: {r: db/P}}}")
	}
	same := c("{p}:{v}:{r}", "8")
	p.plant("db/P", marker)
	p.setenv("V=" + marker)
	first := p.render(same)

	p.run(c("{p}/{v}/{r}", "8")).says("warning…another pattern or other fields").changes(first)
	p.run(c("{p}:{v}:{r}", "9")).says("warning…another pattern or other fields").changes(first)
	p.setenv("V=other")
	p.run(same).says("warning…not what the pattern and its fields give now").changes(first)
	p.setenv()
	p.render(same).changes(first)
	p.plant("db/P", marker+"!")
	p.run(same).says("warning…composed from a value that has changed").changes(first)
	p.check(os.Remove(p.entry("db/P")))
	p.run(same).says("warning…composed from db/default/P, which is neither").changes(first)
}

func TestDriftOfATemplateShowsWithoutRecords(t *testing.T) {
	p := newProject(t)
	p.plant("db/P", marker)
	p.plant("s/T", "db://abcd:"+marker+"@old")
	c := func(host string) string {
		return secret("s", "template: {T: {pattern: 'db://{u}:{p}@"+host+"', passwd: {u: 4}, secretRef: {p: db/P}}}")
	}
	first := p.render(c("old"))
	p.run(c("new")).says("warning…not what the pattern").changes(first)
	p.plant("db/P", "other")
	p.run(c("old")).says("warning…not what the pattern").changes(first)
}
