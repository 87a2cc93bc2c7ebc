package spec

import (
	"testing"
	"time"
)

func key(name string) Entry { return Entry{Key: name} }

var (
	defaultPassword = Password{Length: 32, Alphabet: alphanum}
	ownSecret       = Ref{"db", "shop"}
	ownKey          = SecretRef{Secret: ownSecret, SecretKey: "K"}
)

// sourceCases are bodies of aSecret, with what they mean.
var sourceCases = []struct {
	body string
	want Sources
}{
	{"literals:\npasswd:\nfiles:", Sources{}},
	{"literals: {a: 0755, b: 1.10, c: no, d: ~, e: '~', 8080: 2026-01-02}", Sources{Literals: []Literal{
		{key("a"), "0755"}, {key("b"), "1.10"}, {key("c"), "no"}, {key("d"), ""}, {key("e"), "~"}, {key("8080"), "2026-01-02"},
	}}},
	{`literals: [a=b=c, b="x", c='x", d=, e=", f=""x""]`, Sources{Literals: []Literal{
		{key("a"), "b=c"}, {key("b"), "x"}, {key("c"), `'x"`}, {key("d"), ""}, {key("e"), `"`}, {key("f"), `"x"`},
	}}},
	{"files: [a/b.txt, k=../c, 'conf/**']", Sources{Files: []Files{{Path: "a/b.txt"}, {key("k"), "../c"}, {Path: "conf/**"}}}},
	{"envs: [a.env]\nenv: b.env", Sources{Envs: []EnvFile{{Path: "a.env"}, {Path: "b.env"}}}},
	{"file: {a: ./a..b, b: {path: b, mode: raw}, c: {path: c, mode: passthrough}}", Sources{File: []File{
		{key("a"), "./a..b", false}, {key("b"), "b", false}, {key("c"), "c", true},
	}}},
	{`b64: {a: "AAEC\n /f7/\n", b: ~}`, Sources{B64: []B64{{key("a"), []byte{0, 1, 2, 253, 254, 255}}, {key("b"), []byte{}}}}},
	{"vault: {a: 'secret/mail#api#key', b: {path: kv/team/db, field: password, version: 3}}", Sources{Vault: []Vault{
		{key("a"), "secret/mail", "api#key", 0}, {key("b"), "kv/team/db", "password", 3},
	}}},
	{"caCert: {a: ca, b: ca/pki}", Sources{CACert: []CACert{{key("a"), Ref{"ca", "shop"}, nil}, {key("b"), Ref{"ca", "pki"}, nil}}}},
	{"caCert: {c: [ca, x/pki, ca], d: [ca]}", Sources{CACert: []CACert{
		{key("c"), Ref{"ca", "shop"}, []Ref{{"x", "pki"}}},
		{key("d"), Ref{"ca", "shop"}, nil},
	}}},
	{"keystore: {k: {cert: tls, password: P}, t: {trust: [a, b/pki], password: s/P}}", Sources{Keystore: []Keystore{
		{key("k"), &Ref{"tls", "shop"}, nil, SecretRef{Secret: ownSecret, SecretKey: "P"}},
		{key("t"), nil, []Ref{{"a", "shop"}, {"b", "pki"}}, SecretRef{Secret: Ref{"s", "shop"}, SecretKey: "P"}},
	}}},
	{"cert: {ca: true, caRef: root, algorithm: ecdsa, maxPathLen: 1, duration: 2d, renewBefore: 1d}", Sources{Cert: &Cert{
		CA: true, CARef: &Ref{"root", "shop"}, Algorithm: ECDSA, MaxPathLen: 1, Duration: 2 * day, RenewBefore: day,
	}}},
	{"cert: {hosts: ['spiffe://a/b', me@a.test], commonName: c, organizations: [o], usages: [server, client], includeCA: true}", Sources{Cert: &Cert{
		Hosts: []string{"spiffe://a/b", "me@a.test"}, CommonName: "c", Organizations: []string{"o"}, Usages: []string{"client", "server"}, IncludeCA: true,
	}}},
	{"passwd: {a: ~, b: '', c: {}, d: 65536}", Sources{Passwd: []Passwd{
		{key("a"), defaultPassword},
		{key("b"), defaultPassword},
		{key("c"), defaultPassword},
		{key("d"), Password{Length: 65536, Alphabet: alphanum}},
	}}},
	{"passwd: {a: {chars: hex}, b: {chars: base64url}, c: {length: 1, chars: 'custom:aéaé b'}}", Sources{Passwd: []Passwd{
		{key("a"), Password{32, "0123456789abcdef", nil}}, {key("b"), Password{32, alphanum + "-_", nil}}, {key("c"), Password{1, "aé b", nil}},
	}}},
	{"passwd: {a: {length: 2, chars: alphanum+symbols, require: [upper, symbol, upper]}}", Sources{Passwd: []Passwd{
		{key("a"), Password{2, alphanum + "!@#$%^&*-_=+", []Class{Symbol, Upper}}},
	}}},
	{"env: {A: ~, B: X, C: {update: true, passwd: ~}, D: {var: Y, default: '', optional: false}, E: {optional: true}, F: ''}", Sources{Env: []Env{
		{Entry: key("A"), Var: "A"},
		{Entry: key("B"), Var: "X"},
		{Entry: key("C"), Var: "C", Update: true, Passwd: &defaultPassword},
		{Entry: key("D"), Var: "Y", Default: new("")},
		{Entry: key("E"), Var: "E", Optional: true},
		{Entry: key("F"), Var: "F"},
	}}},
	{"secretRef: {a: s/k, b: s/n/k, c: {secret: s, key: k, previous: true}, d: {secret: s, namespace: n, key: k}}", Sources{SecretRef: []SecretRef{
		{key("a"), Ref{"s", "shop"}, "k", false},
		{key("b"), Ref{"s", "n"}, "k", false},
		{key("c"), Ref{"s", "shop"}, "k", true},
		{key("d"), Ref{"s", "n"}, "k", false},
	}}},
	{"key: {a: ~, b: ed25519, c: {bits: 8192}, d: {algorithm: ecdsa, encoding: openssh, publicKey: d.pub}}", Sources{Key: []PrivateKey{
		{key("a"), RSA, 4096, PKCS8, "", "", ""},
		{key("b"), Ed25519, 0, PKCS8, "", "", ""},
		{key("c"), RSA, 8192, PKCS8, "", "", ""},
		{key("d"), ECDSA, 0, OpenSSH, "d.pub", "", ""},
	}}},
	{"htpasswd: {a: {username: me, password: {length: 72}}, b: {username: {}, password: '32'}, c: ~}", Sources{Htpasswd: []Htpasswd{
		{key("a"), Credential{Literal: "me"}, Credential{Generate: &Password{72, alphanum, nil}}},
		{key("b"), Credential{Generate: &Password{16, alphanum, nil}}, Credential{Literal: "32"}},
		{key("c"), Credential{Generate: &Password{16, alphanum, nil}}, Credential{Generate: &defaultPassword}},
	}}},
	{`template:
  url:
    pattern: "{{{l^^}{p|url}{e}{own}{old}{far}{k}{b}{x}{fp}{fb}{l}}}"
    literals: {l: app}
    passwd: {p: ~}
    env: {e: ~}
    secretRef: {own: K, old: {key: K, previous: true}, far: s/n/k}
    key: {k: ed25519}
    bytes: {b: 4096, x: {bytes: 1, encoding: hex}}
    fields: {fp: {length: 32}, fb: {bytes: 8}}`, Sources{Template: []Template{{
		Entry:    key("url"),
		Pattern:  "{{{l^^}{p|url}{e}{own}{old}{far}{k}{b}{x}{fp}{fb}{l}}}",
		Literals: []Literal{{key("l"), "app"}},
		Passwd:   []Passwd{{key("p"), defaultPassword}, {key("fp"), defaultPassword}},
		Env:      []Env{{Entry: key("e"), Var: "e"}},
		SecretRef: []SecretRef{
			{key("own"), ownSecret, "K", false}, {key("old"), ownSecret, "K", true}, {key("far"), Ref{"s", "n"}, "k", false},
		},
		Keys:  []PrivateKey{{key("k"), Ed25519, 0, PKCS8, "", "", ""}},
		Bytes: []Bytes{{key("b"), 4096, Base64}, {key("x"), 1, Hex}, {key("fb"), 8, Base64}},
	}}}},
	{"cert: {hosts: [A_b.test, '*.a.test', 192.0.2.1, '::1'], caRef: ca}", Sources{Cert: &Cert{
		Hosts: []string{"A_b.test", "*.a.test", "192.0.2.1", "::1"}, CARef: &Ref{"ca", "shop"},
	}}},
	{"cert: {ca: true, includeKey: true}", Sources{Cert: &Cert{CA: true, IncludeKey: true}}},
	{"cert: {caRoot: true}", Sources{Cert: &Cert{CARoot: true}}},
	{"bash: {a: date, b: {file: s.sh, output: combined, newline: keep, encode: hex, update: true}, c: {exec: date, encode: none}}", Sources{Bash: []Bash{
		{key("a"), "date", "", OutputStdout, NewlineStrip, "", false, nil},
		{key("b"), "", "s.sh", OutputCombined, NewlineKeep, Hex, true, nil},
		{key("c"), "date", "", OutputStdout, NewlineStrip, "", false, nil},
	}}},
	{"key: {a: {algorithm: ecdsa, curve: P-384, jwks: a.json}, b: {algorithm: ecdsa, curve: P-256}, c: {algorithm: x25519, encoding: age}}", Sources{Key: []PrivateKey{
		{Entry: key("a"), Algorithm: ECDSA, Encoding: PKCS8, Curve: P384, JWKS: "a.json"},
		{Entry: key("b"), Algorithm: ECDSA, Encoding: PKCS8},
		{Entry: key("c"), Algorithm: X25519, Encoding: Age},
	}}},
	{"bash: {a: {exec: date, secretRef: {B: s/k, A: K}}}", Sources{Bash: []Bash{
		{key("a"), "date", "", OutputStdout, NewlineStrip, "", false, []SecretRef{{key("A"), ownSecret, "K", false}, {key("B"), Ref{"s", "shop"}, "k", false}}},
	}}},
	{"supplied: [a, b]\nomit: [a]", Sources{Supplied: []Supplied{{key("a")}, {key("b")}}}},
	{"behavior: merge\npin: [a, b]", Sources{Pin: []Pin{{key("a")}, {key("b")}}}},
	{"random: {a: ~, b: 8, c: uuid, d: hex, e: {bytes: 1, encoding: raw}}", Sources{Random: []Random{
		{key("a"), 32, Base64}, {key("b"), 8, Base64}, {key("c"), 0, UUID}, {key("d"), 32, Hex}, {key("e"), 1, Raw},
	}}},
	{"hash: {a: K, b: {of: {secret: s, key: k}, algorithm: bcrypt}}", Sources{Hash: []Hash{
		{key("a"), ownKey, Argon2id}, {key("b"), SecretRef{Secret: Ref{"s", "shop"}, SecretKey: "k"}, Bcrypt},
	}}},
	{"jwt: {a: {key: K, algorithm: HS256, duration: 1y1d1h, renewBefore: 1d, claims: {aud: [x], n: 1, s: '1', o: {b: true}}}}", Sources{JWT: []JWT{
		{key("a"), ownKey, "HS256", Data{"aud": []any{"x"}, "n": 1, "s": "1", "o": Data{"b": true}}, 366*day + time.Hour, day},
	}}},
	{"registry: {'a.test:5000': {username: u, password: K, email: e}}", Sources{Registry: &Registry{Logins: []Login{{key("a.test:5000"), "u", ownKey, "e"}}}}},
	{"vars: {v: 1, unset: ~}\nvarsFiles: [f]\ncompose: {a: '{{ secret \"K\" }}', b: {file: f}}", Sources{Compose: []Compose{
		{key("a"), `{{ secret "K" }}`, "", Data{"v": 1}, []SecretRef{ownKey}}, {key("b"), "", "f", Data{"v": 1}, nil},
	}}},
	{"passwd: {a: &p {length: 8, chars: hex}, b: *p, c: {<<: [{length: 4}, *p], chars: base64url}}", Sources{Passwd: []Passwd{
		{key("a"), Password{8, "0123456789abcdef", nil}},
		{key("b"), Password{8, "0123456789abcdef", nil}},
		{key("c"), Password{4, alphanum + "-_", nil}},
	}}},
}

func TestSources(t *testing.T) {
	for _, c := range sourceCases {
		t.Run(c.body, func(t *testing.T) {
			wantEqual(t, &mustDecode(t, aSecret+c.body).Generators[0].Sources, &c.want)
		})
	}
}

func TestAnHtpasswdNumberIsNotTakenForALengthInSilence(t *testing.T) {
	config, problems := decode(parse(t, aSecret+"htpasswd: {a: {password: 32}}"))
	if config == nil || len(problems) != 1 || problems[0].At.Field != "htpasswd.a.password" {
		t.Errorf("got %v, want a config and one warning", problems)
	}
}

// On the right is what kustomize sends for the token on the left.
func TestRotationTokensAreAlikeUnderEveryHost(t *testing.T) {
	token := func(written string) string {
		return mustDecode(t, aSecret+"passwd: {a: 8}\nrotate:\n  a: "+written).Generators[0].Token("a")
	}
	for _, c := range [][3]string{
		{"2026-12-25", `"2026-12-25T00:00:00Z"`, "2026-12-25"},
		{"2026-1-5", `"2026-01-05T00:00:00Z"`, "2026-01-05"},
		{"2026-12-25 10:00:00", `"2026-12-25T10:00:00Z"`, "2026-12-25T10:00:00Z"},
		{"2026-12", "2026-12", "2026-12"},
		{"2", "2", "2"},
		{"'1.10'", `"1.10"`, "1.10"},
	} {
		if written, sent := token(c[0]), token(c[1]); written != c[2] || sent != c[2] {
			t.Errorf("%s: got %q and %q, want %q", c[0], written, sent, c[2])
		}
	}
}
