package spec

import (
	"slices"
	"strings"
	"testing"
)

// errorCases each have one fault.
var errorCases = []struct{ config, field, message string }{
	// The header.
	{"apiVersion: mintage.dev/v1\nkind: SecretGenrator", "kind", `did you mean "SecretGenerator"?`},
	{"apiVersion: mintage.dev/v1\nkind: Secret", "kind", `did you mean "SecretGenerator"?`},
	{"apiVersion: mintage.dev/v1", "kind", "use one of Mintage,"},
	{"[]", "kind", "unknown kind"},
	{"apiVersion: mintage.dev/v2\nkind: Mintage\nmetadata: {name: a}", "apiVersion", `"mintage.dev/v1"`},
	{"apiVersion: mintage.dev/v1\nkind: Mintage", "metadata", "missing"},
	{"apiVersion: mintage.dev/v1\nkind: Mintage\nmetadata: {naem: a}", "metadata.naem", `did you mean "name"?`},
	{"apiVersion: mintage.dev/v1\nkind: SecretGenerator\nmetadata: {name: ../a}", "metadata.name", "not valid"},

	// Structure.
	{aSecret + "paswd: {a: 1}\nrotate: {a: x}", "paswd", `did you mean "passwd"?`},
	{aSecret + "zebra: 1", "zebra", "use one of apiVersion,"},
	{aSecret + "disableNameSuffixHash: true", "disableNameSuffixHash", "under options"},
	{aSecret + "labels: {}", "labels", "under metadata"},
	{aSecret + "type: a\ntype: b", "type", "given twice"},
	{aSecret + "literals: {a: 1, a: 2}", "literals.a", "given twice"},
	{aSecret + "literals: {<<: {a: 1, a: 2}}", "literals.a", "given twice"},
	{aSecret + "literals: {<<: {}, <<: {}}", "literals", "'<<' is given twice"},
	{aSecret + "literals: {<<: a}", "literals", "merges only mappings"},
	{aSecret + "literals: {[a]: b}", "literals", "is not text"},
	{aSecret + "passwd: [a]", "passwd", "expected a mapping, found a list"},
	{aSecret + "files: a", "files", "expected a list"},
	{aSecret + "immutable: 'true'", "immutable", "expected true or false"},
	{aSecret + "behavior: marge", "behavior", `did you mean "merge"?`},
	{aSecret + "immutable: true\noptions: {immutable: false}", "immutable", "the opposite"},
	{aSecret + "options: {labels: {a: 'b c'}}", "options.labels.a", "label value"},
	{aSecret + "options: {annotations: {a/b/c: d}}", "options.annotations", "entry 1: the annotation key"},
	{aSecret + "distribute: {selector: a, live: true}", "distribute.selector", "never distributed live"},
	{aMintage + "secretGenerator: [{literals: [a=b]}]", "secretGenerator[0].name", "missing"},
	{aMintage + "secretGenerator: [{name: a, namespace: a.b}]", "secretGenerator[0].namespace", "not valid"},
	{aMintage + "secretGenerator: [{name: a, frozen: true}]", "secretGenerator[0].frozen", "top of the config"},

	// What YAML would cut short or drop in silence.
	{aSecret + "literals: {a: b,c}", "literals", "entry 2 has no colon"},
	{aSecret + "literals: { a: b, cé }", "literals", "entry 2 has no colon"},
	{aSecret + "bash: {a: cut -f1,2}", "bash", "entry 2 has no colon"},
	{aSecret + "options: {annotations: {a: b,c,d: e}}", "options.annotations", "entry 2 has no colon"},
	{aSecret + "literals:\n  a: !!pass", "literals.a", "for a tag"},
	{aSecret + "literals:\n  a: !!pass word", "literals.a", "for a tag"},
	{aSecret + "literals: {a: !!binary aGk=}", "literals.a", "under b64"},

	// A mistyped address must not pass for a DNS name.
	{aSecret + "cert: {hosts: [10.0.0.256]}", "cert.hosts[0]", "not an IP address"},
	{aSecret + "cert: {hosts: [10.0.1]}", "cert.hosts[0]", "not an IP address"},

	// Settings. One left blank must not pass for one that is off.
	{aMintage + "storeId:", "storeId", "found nothing"},
	{aMintage + "frozen:", "frozen", "expected true or false"},
	{aMintage + "seal:", "seal.recipients", "no recipient"},
	{aMintage + "seal: {cert: c.pem}", "seal.format", "add format: sealed-secrets"},
	{aMintage + "seal: {format: sealed-secrets}", "seal.cert", "missing"},
	{aMintage + "seal: {format: sealed-secrets, cert: 'https://example.com/c.pem'}", "seal.cert", "not fetched"},
	{aMintage + "seal: {recipients: []}", "seal.recipients", "no recipient"},
	{aMintage + "recipients: [age1nope]", "recipients[0]", "recipient"},
	{aMintage + "store: /var/store", "store", "use one of folder, package"},
	{aMintage + "references: [{kind: W, path: a}]", "references[0].target", "missing"},
	{aMintage + "references: [{kind: W, path: 'a..b', target: Secret}]", "references[0].path", "path"},
	{aMintage + "references: [{group: a.com/v1, kind: W, path: a, target: Secret}]", "references[0].group", "before the slash"},

	// ConfigMaps.
	{aConfigMap + "passwd: {a: 1}", "passwd", "secret material"},
	{aConfigMap + "env: {A: B}", "env", "secret material"},
	{aConfigMap + "type: Opaque", "type", "only a Secret"},
	{aConfigMap + "distribute:", "distribute", "names no namespace"},
	{aConfigMap + "distribute: {selector: 'a in b'}", "distribute.selector", "not a label selector"},
	{aConfigMap + "distribute: {selector: ''}", "distribute.selector", "empty"},
	{aConfigMap + "distribute: {namespaces: [a], live: true}", "distribute.live", "add a selector"},
	{aConfigMap + "distribute: {selector: a, live: true}\noptions: {disableNameSuffixHash: false}", "distribute.live", "plain name"},

	// Sources of both kinds.
	{aSecret + "literals: [a]", "literals[0]", "no '='"},
	{aSecret + "literals: [=a]", "literals[0]", "key is empty"},
	{aSecret + "literals:\n- a=b: c", "literals[0]", "quote text"},
	{aSecret + "literals: {a: b, c d: e}", "literals", "entry 2: the key is not valid"},
	{aSecret + "literals: {a: {b: c}}", "literals.a", "expected text"},
	{aSecret + "literals:\n  a: !pass", "literals.a", "for a tag"},
	{aSecret + "literals:\n  a: &pass", "literals.a", "for an anchor"},
	{aSecret + "files: [a=]", "files[0]", "path is empty"},
	{aSecret + "files: [a/b=c]", "files[0]", "key is not valid"},
	{aSecret + `envs: ["A=b\nC=d"]`, "envs[0]", "line break"},
	{aSecret + "file: {a: b/../c}", "file.a", "'..'"},
	{aSecret + `file: {a: {path: '..\c'}}`, "file.a.path", "'..'"},
	{aSecret + "file: {a: /b}", "file.a", "absolute"},
	{aSecret + `file: {a: 'C:\b'}`, "file.a", "absolute"},
	{aSecret + "b64: {a.b: YQ}", `b64["a.b"]`, "not base64"},
	{aSecret + "caCert: {a: b/c/d}", "caCert.a", "name/namespace"},

	// Sources of Secrets.
	{aSecret + "passwd: {a: 0}", "passwd.a", "from 1 to the limit of 65,536"},
	{aSecret + "passwd: {a: {length: -1}}", "passwd.a.length", "from 1"},
	{aSecret + "passwd: {a: 65537}", "passwd.a", "limit of 65,536"},
	{aSecret + "passwd: {a: 99999999999999999999}", "passwd.a", "limit of 65,536"},
	{aSecret + "passwd: {a: {chars: alphnum}}", "passwd.a.chars", `did you mean "alphanum"?`},
	{aSecret + "passwd: {a: {chars: 'custom:'}}", "passwd.a.chars", "empty"},
	{aSecret + "passwd: {a: {chars: hex, require: [upper]}}", "passwd.a.require", "class upper"},
	{aSecret + "passwd: {a: {length: 1, require: [upper, digit]}}", "passwd.a.length", "too short"},
	{aSecret + "passwd: {a: {require: [digits]}}", "passwd.a.require[0]", `did you mean "digit"?`},
	{aSecret + "env: {a: $B}", "env.a", "without '$'"},
	{aSecret + "env: {a: {optional: true, default: b}}", "env.a", "more than one fallback"},
	{aSecret + "env: {a: {passwd: 8, default: b}}", "env.a", "more than one fallback"},
	{aSecret + "secretRef: {a: b}", "secretRef.a", "name/key"},
	{aSecret + "secretRef: {a: ../b}", "secretRef.a", "name is not valid"},
	{aSecret + "secretRef: {a: b/../c}", "secretRef.a", "namespace is not valid"},
	{aSecret + "secretRef: {a: b/..}", "secretRef.a", "'..'"},
	{aSecret + "secretRef: {a: b//c}", "secretRef.a", "namespace is empty"},
	{aSecret + "secretRef: {a: {secret: b, key: c/d}}", "secretRef.a.key", "key is not valid"},
	{aSecret + "secretRef: {a: {key: c}}", "secretRef.a.secret", "missing"},
	{aSecret + "key: {a: dsa}", "key.a", "unknown value"},
	{aSecret + "key: {a: {bits: 2047}}", "key.a.bits", "from 2,048 to the limit of 8,192"},
	{aSecret + "key: {a: {bits: 8193}}", "key.a.bits", "limit of 8,192"},
	{aSecret + "key: {a: {algorithm: ed25519, bits: 2048}}", "key.a.bits", "the same size"},
	{aSecret + "htpasswd: {a: {password: {length: 73}}}", "htpasswd.a.password", "72 bytes"},
	{aSecret + "htpasswd: {a: {password: {length: 37, chars: 'custom:aé'}}}", "htpasswd.a.password", "72 bytes"},
	{aSecret + "htpasswd: {a: {password: " + strings.Repeat("x", 73) + "}}", "htpasswd.a.password", "72 bytes"},
	{aSecret + "htpasswd: {a: {username: 'a:b'}}", "htpasswd.a.username", "':'"},
	{aSecret + "htpasswd: {a: {username: {chars: 'custom:01'}}}", "htpasswd.a.username", "starts with a letter"},
	{aSecret + "htpasswd: {a: {username: {length: 1, require: [digit]}}}", "htpasswd.a.username", "starts with a letter"},
	{aSecret + "template: {a: {pattern: ''}}", "template.a.pattern", "empty"},
	{aSecret + "template: {a: {pattern: '{x%%%y}', passwd: {x: 1}}}", "template.a.pattern", "character 1"},
	{aSecret + "template: {a: {pattern: '{x}{y}', passwd: {x: 1}}}", "template.a.pattern", "placeholder 2"},
	{aSecret + "template: {a: {pattern: '{pasword}', passwd: {password: 1}}}", "template.a.pattern", `did you mean "password"?`},
	{aSecret + "template: {a: {pattern: b, passwd: {x: 1}}}", "template.a.passwd.x", "doesn't use"},
	{aSecret + "template: {a: {pattern: '{x}', passwd: {x: 1}, bytes: {x: 1}}}", "template.a.bytes.x", "template.a.passwd.x"},
	{aSecret + "template: {a: {pattern: '{x}', bytes: {x: 4097}}}", "template.a.bytes.x", "limit of 4,096"},
	{aSecret + "template: {a: {pattern: '{x}', fields: {x: {}}}}", "template.a.fields.x", "either a password or"},
	{aSecret + "template: {a: {pattern: '{x}', fields: {x: {length: 1, bytes: 1}}}}", "template.a.fields.x", "either a password or"},
	{aSecret + "template: {a: {pattern: '{x}', key: {x: {publicKey: y}}}}", "template.a.key.x.publicKey", "unknown field"},
	{aSecret + "cert:", "cert", "exactly one"},
	{aSecret + "cert: {ca: true, hosts: [a]}", "cert", "exactly one"},
	{aSecret + "cert: {caRoot: true, caRef: a}", "cert.caRef", "remove caRef"},
	{aSecret + "cert: {commonName: a}", "cert", "add hosts"},
	{aSecret + "cert: {ca: true, usages: [client]}", "cert.usages", "only signs"},
	{aSecret + "cert: {ca: true, includeCA: true}", "cert.includeCA", "its own certificate"},
	{aSecret + "cert: {caRoot: true, duration: 1d}", "cert.duration", "taken as it is"},
	{aSecret + "cert: {hosts: [a], duration: 30d, renewBefore: 30d}", "cert.renewBefore", "as soon as it is issued"},
	{aSecret + "cert: {hosts: ['spiffe://a b/c']}", "cert.hosts[0]", "not a URI"},
	{aSecret + "cert: {hosts: ['Me <me@a.test>']}", "cert.hosts[0]", "not an e-mail address"},
	{aSecret + "caCert: {a: []}", "caCert.a", "the list is empty"},
	{aSecret + "keystore: {a: {cert: a, trust: b, password: P}}", "keystore.a", "exactly one"},
	{aSecret + "cert: {hosts: [a], includeKey: true}", "cert.includeKey", "only with ca"},
	{aSecret + "cert: {hosts: [a, 'a:443']}", "cert.hosts[1]", "not a host"},
	{aSecret + "bash: {a: ~}", "bash.a", "exactly one"},
	{aSecret + "bash: {a: {exec: b, file: c}}", "bash.a", "exactly one"},

	// Across sources.
	{aSecret + "literals: [a=1, a=2]", "literals[1]", "also comes from literals[0]"},
	{aSecret + "files: [a=b]\npasswd: {a: 1}", "passwd.a", "also comes from files[0]"},
	{aSecret + "key: {a: {publicKey: a}}", "key.a.publicKey", "also comes from key.a"},
	{aSecret + "b64: {tls.key: ''}\ncert: {hosts: [a]}", "cert", `also comes from b64["tls.key"]`},
	{aSecret + "passwd: {a.password: 1}\nhtpasswd: {a: ~}", "htpasswd.a", "share the store's entry"},
	{aSecret + "key: {ca.key: ~}\ncert: {ca: true}", "cert", "share the store's entry"},
	{aSecret + "literals: {a: b}\nrotate: {a: x}", "rotate.a", "mints nothing"},
	{aSecret + "cert: {caRoot: true}\nrotate: {ca.crt: x}", `rotate["ca.crt"]`, "mints nothing"},
	{aSecret + "passwd: {TOKEN: 1}\nrotate: {token: x}", "rotate.token", `did you mean "TOKEN"?`},
	{aSecret + "key: {a: {publicKey: pub}}\nrotate: {pub: x}", "rotate.pub", "no such key"},
	{aSecret + "cert: {hosts: [a]}\nrotate: {tls.crt: x, tls.key: x}", `rotate["tls.key"]`, "rotate together"},
	{aSecret + "passwd: {a: 1}\nrotate: {a: ''}", "rotate.a", "empty"},
	{aSecret + "passwd: {a: 1}\nrotate: {a: 1.10}", "rotate.a", "in quotes"},
}

func TestErrors(t *testing.T) {
	for _, c := range errorCases {
		t.Run(c.field, func(t *testing.T) {
			config, problems := decode(parse(t, c.config))
			wantOneError(t, config, problems, c.field, c.message)
		})
	}
}

func TestALengthThatHostsReadDifferentlyIsRefused(t *testing.T) {
	config, problems := decode(parse(t, aSecret+"passwd: {a: 032}"))
	wantOneError(t, config, problems, "passwd.a", "whole number")
}

func TestAllProblemsComeTogetherWithTheirLines(t *testing.T) {
	_, problems := decode(parse(t, aMintage+`frozn: true
secretGenerator:
  - name: a
    literals:
      - A=1
      - B
    passwd:
      A: 8
  - name: B
`))
	var got []string
	for _, p := range problems {
		got = append(got, p.At.String())
	}
	want := []string{
		"c.yaml:4: Mintage shop: frozn",
		"c.yaml:9: Mintage shop: secretGenerator[0].literals[1]",
		"c.yaml:12: Mintage shop: secretGenerator[1].name",
		"c.yaml:11: Mintage shop: secretGenerator[0].passwd.A",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBlankValuesAndYAMLsOwnTagsAreNoFault(t *testing.T) {
	config := mustDecode(t, aSecret+"literals: {a: !!str 1, b: , c: <<, d: 2026-01-02, e: }\npasswd: {f, g}\nb64:\n  h:\n  i:")
	var got []string
	for _, l := range config.Generators[0].Literals {
		got = append(got, l.Value)
	}
	if want := []string{"1", "", "<<", "2026-01-02", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
