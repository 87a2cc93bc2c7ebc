package generators_test

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestSupplied(t *testing.T) {
	p := newProject(t)
	config := secret("s, namespace: shop", "supplied: [K]")
	p.run(config).says("error…supplied[0]…`mintage store set s K -n shop --store …`")
	config = secret("s", "supplied: [K]")
	p.plant("s/K", "")
	p.run(config).says("error…is empty")
	p.plant("s/K", marker)
	if v := p.render(config).gives("s/K", marker).values["s/K"]; v.Minted || v.Outside || len(v.Stored) != 1 {
		t.Errorf("got %+v", v)
	}
}

func TestOmit(t *testing.T) {
	p := newProject(t)
	p.write("a.env", "E=e\nF=f")
	got := p.render(secret("s", "passwd: {P: 8, UNUSED: 8}\nenvs: [a.env]\nomit: [P, E, UNUSED]"), secret("other", "secretRef: {P: s/P, E: s/E}"))
	got.gives("s/F", "f", "other/P", p.stored("s/P"), "other/E", "e")
	p.stored("s/UNUSED")
	p.run(secret("s", "passwd: {P: 8}\nomit: [p]")).says(`error…omit[0]…no key "p"`)
}

func TestRandom(t *testing.T) {
	p := newProject(t)
	config := secret("s", "random: {a: ~, b: {bytes: 2, encoding: hex}, c: uuid, d: {bytes: 1, encoding: base64url-unpadded}, e: {bytes: 5, encoding: raw}}")
	first := p.render(config)
	for key, form := range map[string]string{
		"a": `[A-Za-z0-9+/]{43}=`, "b": `[0-9a-f]{4}`, "d": `[\w-]{2}`,
		"c": `[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}`,
	} {
		if got := first.data["s/"+key]; !regexp.MustCompile("^" + form + "$").MatchString(got) {
			t.Errorf("%s is %q", key, got)
		}
	}
	if len(first.data["s/e"]) != 5 {
		t.Errorf("e is %q", first.data["s/e"])
	}
	p.run(strings.Replace(config, "bytes: 2", "bytes: 3", 1)).says("warning…another size or encoding").changes(first)
	p.render(config+"rotate: {c: new}").changes(first, "s/c")
}

func TestDerivedValuesFollowTheirInput(t *testing.T) {
	const derived = `
hash: {hash: {of: in/K, algorithm: scram-sha-256}}
jwt: {jwt: {key: in/K}}
registry: {a.test: {username: u, password: in/K}}
compose: {text: '{{ secret "in/K" | sha256sum }}'}
bash: {sum: {exec: 'echo "$V" | cksum', secretRef: {V: in/K}}, fresh: {exec: 'echo "$V" | cksum', secretRef: {V: in/K}, update: true}}`
	all := []string{"in/K", "s/hash", "s/jwt", "s/.dockerconfigjson", "s/text", "s/sum", "s/fresh"}
	one, two := strings.Repeat("1", 32), strings.Repeat("2", 32)
	for name, c := range map[string][2]string{
		"a token":    {"passwd: {K: 32}", "passwd: {K: 32}\nrotate: {K: t}"},
		"a literal":  {"literals: {K: '" + one + "'}", "literals: {K: '" + two + "'}"},
		"a variable": {"env: {K: {var: ONE, update: true}}", "env: {K: {var: TWO, update: true}}"},
		"a template": {"compose: {K: '" + one + "'}", "compose: {K: '" + two + "'}"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.setenv("ONE="+one, "TWO="+two)
			config := p.approved(secret("s", derived))
			first := p.render(config, secret("in", c[0]))
			p.sys.Now = func() time.Time { return time.Now().Add(time.Hour) }
			p.render(config, secret("in", c[0])).changes(first)
			second := p.render(config, secret("in", c[1])).changes(first, all...)
			p.render(config, secret("in", c[1])).changes(second)
		})
	}
}

func TestAHashFromElsewhereStaysIfItFits(t *testing.T) {
	for algorithm, hash := range map[string]string{"argon2id": "$argon2id$v=19$m=64,t=1,p=2$nJnziJ6b/TdO1+PeXbYO1w$lCfElBn7gfarQxH0ubFc9A", "bcrypt": "$2y$04$H.ajwPk6JhqaTQd78PnHs.oqkkefYBHOr0kZDs4U1ER7Jyq6E0Xsi", "scram-sha-256": ""} {
		t.Run(algorithm, func(t *testing.T) {
			p := newProject(t)
			entry := "\nhash: {H: {of: P, algorithm: " + algorithm + "}}\nomit: [P]"
			if hash == "" {
				hash = p.render(secret("maker", "literals: {P: "+marker+"}"+entry)).data["maker/H"]
			}
			p.plant("s/H", hash)
			kept := p.render(secret("s", "literals: {P: "+marker+"}"+entry)).gives("s/H", hash)
			p.render(secret("s", "literals: {P: another}"+entry)).changes(kept, "s/H")
		})
	}
}

func TestJWT(t *testing.T) {
	p := newProject(t)
	now := time.Unix(1_800_000_000, 0)
	p.sys.Now = func() time.Time { return now }
	config := secret("s", "passwd: {K: 32}\njwt: {T: {key: K, claims: {role: anon, n: 1, aud: [a]}, duration: 3d}}")
	first := p.render(config)
	claims, err := base64.RawURLEncoding.DecodeString(strings.Split(first.data["s/T"], ".")[1])
	if p.check(err); string(claims) != `{"aud":["a"],"exp":1800259200,"iat":1800000000,"n":1,"role":"anon"}` {
		t.Errorf("the claims are %s", claims)
	}

	p.plant("moved/K", first.data["s/K"])
	p.plant("moved/T", first.data["s/T"])
	now = now.Add(time.Hour)
	moved := strings.Replace(config, "name: s", "name: moved", 1)
	kept := p.render(moved).gives("moved/K", first.data["s/K"], "moved/T", first.data["s/T"])
	p.render(strings.Replace(moved, "anon", "admin", 1)).changes(kept, "moved/T")

	now = now.Add(48 * time.Hour)
	p.run(config).says("warning…expires on 2027-01-18…rotate").changes(first)
	now = now.Add(48 * time.Hour)
	p.run(config).says("warning…expired on 2027-01-18").changes(first)
	p.render(strings.Replace(config, "anon", "admin", 1)).changes(first, "s/T")
}

func TestRegistry(t *testing.T) {
	p := newProject(t)
	got := p.render(secret("s", `literals: {T: 'a"b'}`+"\nomit: [T]\nregistry: {b.test: {username: u, password: T}, 'https://a.test/v1/': {username: v, password: T, email: e}}"))
	got.gives("s/.dockerconfigjson", `{"auths":{"b.test":{"username":"u","password":"a\"b","auth":"dTphImI="},`+
		`"https://a.test/v1/":{"username":"v","password":"a\"b","email":"e","auth":"djphImI="}}}`)
}

func TestCompose(t *testing.T) {
	p := newProject(t)
	p.dir = "sub"
	p.write("sub/a.tmpl", "\ufeff{{ range glob \"conf/*\" }}{{ file . }}{{ end }}\r\n{{ secret \"P\" }}\r\n")
	p.write("sub/conf/1", "one ")
	p.write("sub/conf/2", "two")
	got := p.render(secret("s", `passwd: {P: 8}
vars: {v: x}
compose: {a: {file: a.tmpl}, b: '{{ .v }}{{ secret "P" }}', c: '{{ secret (print "P") }}'}`))
	password := p.stored("s/P")
	got.gives("s/P", password, "s/a", "one two\n"+password+"\n", "s/b", "x"+password, "s/c", password)
	for key, outside := range map[string]bool{"s/a": true, "s/b": false, "s/c": true} {
		if v := got.values[key]; v.Outside != outside || len(v.Stored) != 1 {
			t.Errorf("%s: outside %t, from %v", key, v.Outside, v.Stored)
		}
	}
}

func TestAJWKSetFollowsItsKey(t *testing.T) {
	p := newProject(t)
	config := secret("s", "key: {k: {algorithm: ed25519, jwks: set}}\nsecretRef: {old: {secret: s, key: set, previous: true}}")
	first := p.render(config)
	p.render(config+"rotate: {k: t}").changes(first, "s/k", "s/set")
	var set struct{ Keys []map[string]string }
	if p.check(json.Unmarshal([]byte(first.data["s/set"]), &set)); len(set.Keys) != 1 || set.Keys[0]["kid"] == "" || set.Keys[0]["d"] != "" {
		t.Errorf("got %v", set)
	}
}

func TestDerivedValuesRefuseWhatWouldBeWrong(t *testing.T) {
	p := newProject(t)
	for config, want := range map[string]string{
		secret("s", "hash: {H: "+marker+"}"):                                                                                   "hash.H…never the value itself",
		secret("s", "registry: {a: {username: u, password: "+marker+"}}"):                                                      "registry.a.password…never the value itself",
		secret("s", "literals: {P: ''}\nhash: {H: P}"):                                                                         "the password is empty",
		secret("s", "passwd: {P: 73}\nhash: {H: {of: P, algorithm: bcrypt}}"):                                                  "72 bytes",
		secret("s", "literals: {P: é}\nhash: {H: {of: P, algorithm: scram-sha-256}}"):                                          "not ASCII",
		secret("s", "passwd: {K: 31}\njwt: {T: {key: K}}"):                                                                     "shorter than the 32 bytes",
		secret("s", "passwd: {K: 32}\njwt: {T: {key: K, algorithm: ES256}}"):                                                   "not a private key",
		secret("s", "key: {K: ecdsa}\njwt: {T: {key: K, algorithm: HS256}}"):                                                   "is one for ES256",
		secret("s", "key: {K: {algorithm: ecdsa, publicKey: pub}}\njwt: {T: {key: pub}}"):                                      "not an unencrypted private key",
		secret("s", "b64: {K: AA==}\nbash: {B: {exec: date, secretRef: {V: K}}}"):                                              "zero byte",
		secret("s", `compose: {a: '{{ secret "a" }}'}`):                                                                        "depends on itself",
		secret("s", `compose: {a: '{{ secret "typo" }}'}`):                                                                     "line 1…typo is neither",
		secret("s", `compose: {a: '{{ file "../a" }}'}`):                                                                       "outside the root",
		secret("s", `compose: {a: '{{ .typo }}'}`):                                                                             "no variable typo",
		configMap("c", `compose: {a: '{{ if false }}{{ secret "s/K" }}{{ end }}'}`):                                            "doesn't belong in a ConfigMap",
		secret("s", "passwd: {P: 8}\ncompose: {a: '{{ secret \"P\" }}'}\nsecretRef: {b: {secret: s, key: a, previous: true}}"): "no previous value",
	} {
		p.run(config).says("error…" + want)
	}
}

func TestACommandsVariablesNeedApproval(t *testing.T) {
	p := newProject(t)
	with := func(refs string) string {
		return secret("s", "literals: {A: a, B: b}\nbash: {C: {exec: 'echo x$V', update: true, secretRef: {"+refs+"}}}")
	}
	p.render(p.approved(with("")))
	p.run(with("V: A")).says("error…approve it")
	p.render(p.approved(with("V: A"))).gives("s/A", "a", "s/B", "b", "s/C", "xa")
	for _, other := range []string{"V: B", "BASH_ENV: A", "V: A, BASH_ENV: B", "V: {key: A, previous: true}"} {
		p.run(with(other)).says("error…approve it")
	}
}
