package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/testenv"
)

// secretMarker could pass for a key, a field or a variable, so that no filter on
// characters hides it by luck.
const secretMarker = "zq7marker4xw"

// plantMarker fills in the cases: @ is the marker, and @64 is its base64.
var plantMarker = strings.NewReplacer("@64", base64.StdEncoding.EncodeToString([]byte(secretMarker)), "@", secretMarker).Replace

const (
	markerHeader = "apiVersion: mintage.dev/v1\nkind: SecretGenerator\nmetadata: {name: db}\n"
	markerSecret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"
	markerStore  = ".mintage/store/Secret.db.default."
)

// markerCase is a package that holds the marker, and what a run must say of it.
type markerCase struct {
	name   string
	config string // the fields of the generator db, and any further documents
	files  map[string]string
	before string // a script to run first
	env    []string
	says   []string // each is part of a line, and … is any text
}

var markerCases = []markerCase{
	{
		name: "every source", config: `
literals: {a: @}
files: [b]
envs: [a.env]
file: {d: b, e: {path: b.b64, mode: passthrough}}
b64: {f: @64}
env: {g: MARKED, h: {default: @}}
secretRef: {i: db/a}
htpasswd: {j: {username: @, password: @}}
template: {k: {pattern: "@{x}{y}", literals: {x: @}, env: {y: MARKED}}}
bash: {l: {exec: cat b; cat b >&2}}
passwd: {m: 12}
options: {disableNameSuffixHash: true, restartOnChange: true, keepOnPrune: true}
---
` + markerPod("secretKeyRef: {name: db, key: absent}"),
		files:  map[string]string{"b": "@", "b.b64": "@64", "a.env": "c='@'", markerStore + "m": "@"},
		before: "mintage allow --yes",
		says:   []string{"minted g, h", "kustomize would give c another value", "has no key absent"},
	},

	{
		name: "literals", config: `
literals: [@, =@, @ =x, {a: @}, [@]]
b64:
  a: "@!"
  b: !@ x
  c: [@]
  d: !!binary @64
  "@ ": x
  {@}: x
files: ["@\n@", "a b=@"]
file: {e: /@, f: ../@, g: {path: a, mode: @}}`,
		says: []string{
			"literals[0]: there is no '='", "literals[1]: the key is empty", "literals[2]: the key is not valid",
			"literals[3]: …found a mapping", "literals[4]: …found a list", "b64.a: the value is not base64", "b64.b: …for a tag",
			"b64.c: …found a list", "b64.d: …!!binary", "b64: entry 5", "entry 6 is not text", "files[0]: the path has a line break",
			"files[1]: the key is not valid", "file.e: the path is absolute", "file.f: the path has '..'", "file.g.mode: unknown value",
		},
	},
	{
		name: "text that YAML takes apart", config: `
literals:
  a: &@
  b: !!@
  c: {@}
bash: {d: echo a,@}
htpasswd:
  e: {password: a,@}
  f: {password:@}
template: {g: {pattern: "{x}", literals: {x: a,@}}}`,
		says: []string{
			"literals.a: …for an anchor", "literals.b: …for a tag", "literals.c: …found a mapping", "bash: entry 2 has no colon",
			"htpasswd.e: unknown field in entry 2", "htpasswd.f: unknown field in entry 1", "template.g.literals: entry 2 has no colon",
		},
	},
	{
		name: "a value in the wrong place", config: `
passwd: {a: @, b: {chars: @}, c: {require: [@]}, d: {chars: "custom:@", require: [upper]}, password=@: ~}
env: {e: $@, f: {default: @, optional: true}, g: {update: @}}
secretRef: {h: @, i: @!/a}
key: {j: @}
htpasswd: {k: @, l: {username: "@:", password: @@@@@@@}}
cert: {hosts: ["https://a:@"]}
bash: {m: {exec: echo @, file: a}}
password: @
recipients: [@, AGE-SECRET-KEY-1@, "age1@", "ssh-rsa @", "@\n@"]
b64: @`,
		says: []string{
			"passwd.a: expected a password length", "passwd.b.chars: unknown value", "passwd.c.require[0]: unknown value",
			"passwd.d.require: the alphabet has no", "passwd: entry 5", "env.e: not the name of a variable", "env.f: …more than one fallback",
			"env.g.update: expected true or false", "secretRef.h: not a reference", "secretRef.i: the name is not valid", "key.j: unknown value",
			"htpasswd.k: expected a mapping", "can't hold ':'", "over bcrypt's limit", "not a URI", "exactly one of exec and file",
			"password: unknown field", "of no known kind", "is a private key", "not an age X25519", "not an Ed25519 key", "has several lines",
			"b64: expected a mapping",
		},
	},
	{
		name: "patterns", config: `
template:
  a: {pattern: "@}"}
  b: {pattern: "{@"}
  c: {pattern: "{!@}"}
  d: {pattern: "{x|@}"}
  e: {pattern: "{x!@}"}
  f: {pattern: "{x%%%@}"}
  g: {pattern: "{x/@}"}
  h: {pattern: "@\n{x:@}"}
  i: {pattern: "{@}"}
  j: {pattern: "@", literals: {x: @}}
  k: {pattern: "{x}", literals: {x: @}, env: {x: MARKED}}`,
		says: []string{
			"a lone }", "never closed", "must begin with a name", "unknown filter", "unknown operator", "three %",
			"incomplete replacement", "line 2…malformed slice", "is not declared", "doesn't use this field", "also declared",
		},
	},
	{
		name: "composing", config: `
b64: {binary: @64/w==}
files: [big]
template:
  a: {pattern: "@{x:99}", literals: {x: @}}
  b: {pattern: "@{x|json}", secretRef: {x: binary}}
  c: {pattern: "{x}{x}{x//@/@@}", secretRef: {x: big}}
  d: {pattern: "@{x}{y}", env: {x: UNSET}, secretRef: {y: other/a}}
  e: {pattern: "@{x}", secretRef: {x: e}}
env: {f: {optional: true}, g: UNSET}
secretRef: {h: db/f, i: other/a}`,
		files: map[string]string{"big": strings.Repeat("@", 30_000)},
		says: []string{
			"beyond the end", "JSON can't hold it", "composed value is over 1 MiB", "template.d.env.x: …is not set",
			"template.d.secretRef.y: …neither a key", "depends on itself", "env.g: …is not set", "is left out", "secretRef.i: …neither a key",
		},
	},
	{name: "one key twice in a config", config: "literals: [a=@, a=@]\nb64: {a: @64}", says: []string{"literals[1]: …also comes from", "b64.a: …also comes from"}},
	{
		name: "a Secret's source in a ConfigMap", config: `
---
{apiVersion: mintage.dev/v1, kind: ConfigMapGenerator, metadata: {name: app}, htpasswd: {a: {password: @}}, env: {b: {default: @}}}`,
		says: []string{"htpasswd: secret material", "env: secret material"},
	},

	{
		name: "env files", config: "envs: [1.env, 2.env, 3.env, 4.env, 5.env, 6.env, 7.env, 8.env, 9.env]\nliterals: {twice: @}",
		files: map[string]string{
			"1.env": "@", "2.env": "a='@", "3.env": "a='@'@", "4.env": "a=\"@\nb=\"@\"", "5.env": "@=\n@=",
			"6.env": "@+@==", "7.env": "a=@\xff", "8.env": "twice=@", "9.env": "a=@@@@@@@@\nb=" + strings.Repeat("a", 64) + "\n@Xy==",
		},
		says: []string{
			`there is no "="`, "never closed", "after the closing quote", "closes the one on line 1", "is repeated",
			"not a valid key", "not valid UTF-8", "comes from both", "looks like the rest of the base64",
		},
	},
	{
		name: "raw env files", config: "envs: [1.env, 2.env]\nenvFormat: raw",
		files: map[string]string{"1.env": "a: @", "2.env": "a=@\rb=@"}, says: []string{"not a valid key", "CR alone"},
	},
	{
		name: "files", config: `
files: [huge, halves, a=halves, "*/same", a b, ../outside]
file: {b: {path: a b, mode: passthrough}}`,
		files: map[string]string{
			"huge": strings.Repeat("@", 90_000), "halves/1": strings.Repeat("@", 45_000),
			"halves/2": strings.Repeat("@", 45_000), "x/same": "@", "y/same": "@", "a b": "@!", "../outside": "@",
		},
		says: []string{
			"1 MiB per source file", "over 1 MiB together", "stands for 2 files", "comes from both x/same", "can't be a key",
			"outside the root", "is not in base64",
		},
	},
	{
		name: "what the API server refuses", config: "type: kubernetes.io/tls\nfiles: [a=half, b=half]",
		files: map[string]string{"half": strings.Repeat("@", 45_000)}, says: []string{"needs the key tls.crt", "the API server's limit of 1 MiB"},
	},
	{name: "too large to apply", config: "files: [a]", files: map[string]string{"a": strings.Repeat("@", 20_000)}, says: []string{"client-side apply"}},

	{
		name: "commands before approval", config: "bash: {a: echo @, b: {file: b.sh}}", files: map[string]string{"b.sh": "echo @"},
		says: []string{"bash.a: …was not run", "bash.b: …was not run"},
	},
	{
		name: "commands that fail", config: `
bash:
  a: echo @; echo @ >&2; exit 3
  b: echo @ >&2
  c: yes @
  d: @
  e: {exec: "echo '@", output: stderr}`, before: "mintage allow --yes",
		says: []string{"bash.a: …exit status 3", "bash.b: …printed nothing", "bash.c: …over 1 MiB", "bash.d: …exit status 127", "bash.e: …exit status 2"},
	},
	{
		name: "commands that changed", config: "bash: {a: echo @, b: {file: b.sh}}", files: map[string]string{"b.sh": "echo @"},
		before: "mintage allow --yes; mintage render .; echo : >b.sh; sed -i.bak 's/echo/printf/' mintage.yaml",
		says:   []string{"not the one that made the stored value", "came from another script"},
	},

	{
		name: "values that drifted", config: `
passwd: {a: 32, b: {length: 12, chars: hex}, c: {length: 12, require: [upper]}, d: 12}
env: {e: MARKED}
htpasswd: {f: {username: @}}
template:
  g: {pattern: "@{x}", literals: {x: @}}
  h: {pattern: "{x}", secretRef: {x: other/a}}`,
		before: "for key in a b c f.password g h; do printf @ >" + markerStore + "$key; done; for key in d e; do echo @ >" + markerStore + "$key; done",
		says: []string{
			"/a is not 32 characters", "chars doesn't allow", "lacks a class", "ends in a line break", "MARKED differs",
			"f.password is not 32", "is not what the pattern", "is composed from other/default/a",
		},
	},
	{
		name: "templates that drifted", config: `
literals: {a: @-old}
template:
  b: {pattern: "@-old"}
  c: {pattern: "{x}{r}", secretRef: {x: a}, passwd: {r: 8}}`, before: "mintage render .; sed -i.bak s/-old/-new/ mintage.yaml",
		says: []string{"made from another pattern", "a value that has changed"},
	},
	{
		name: "an earlier token", config: "env: {a: MARKED}",
		before: "mintage render .; cp mintage.yaml old; echo 'rotate: {a: x}' >>mintage.yaml; mintage render .; mv old mintage.yaml",
		says:   []string{"has a newer value"},
	},
	{
		name: "damaged values", config: `
key: {a: ed25519}
htpasswd: {b: ~, c: ~, d: ~}
cert: {ca: true}
caCert: {e: other}`,
		files: map[string]string{
			markerStore + "a": "-----BEGIN PRIVATE KEY-----\n@64\n-----END PRIVATE KEY-----\n", markerStore + "b": "@",
			markerStore + "c.username": "@:@", markerStore + "d.password": "@@@@@@@", markerStore + "ca.crt": "@", markerStore + "ca.key": "@",
			".mintage/store/Secret.other.default.ca.crt": "-----BEGIN CERTIFICATE-----\n@64\n-----END CERTIFICATE-----\n",
		},
		says: []string{
			"not an unencrypted private key", "not a user:hash line", "has a colon", "htpasswd.d: …72", "is not a certificate",
			"something other than certificates",
		},
	},
	{name: "half a pair", config: "cert: {ca: true}", before: "printf @ | mintage store set db ca.key", says: []string{"minting would replace both"}},
	{
		name: "a damaged CAROOT", config: "cert: {caRoot: true}", files: map[string]string{"ca/rootCA.pem": "@"}, env: []string{"CAROOT=ca"},
		says: []string{"rootCA.pem is not a certificate"},
	},
	{
		name: "damaged records", config: "env: {a: MARKED}",
		before: `mintage render .; for record in $(find .mintage/store -mindepth 2 -type f -name '*db*'); do echo @ >$record; done`,
		says:   []string{"is damaged"},
	},
	{name: "another store", config: "literals: {a: @}\nstoreId: prod", says: []string{`is for the store "prod"`}},
	{name: "frozen", config: "env: {a: MARKED}\nhtpasswd: {b: {password: @}}\nfrozen: true", says: []string{"env.a: …frozen", "b.password …frozen"}},
	{name: "no identity", config: "env: {a: MARKED}", before: markerEncrypt, says: []string{"no identity"}},
	{
		name: "a damaged identity", config: "env: {a: MARKED}", before: markerEncrypt,
		env: []string{"SOPS_AGE_KEY=AGE-SECRET-KEY-1@"}, says: []string{"SOPS_AGE_KEY"},
	},
	{
		name: "an identity in place of its file", config: "env: {a: MARKED}", before: markerEncrypt,
		env: []string{"MINTAGE_AGE_KEY_FILE=AGE-SECRET-KEY-1@"}, says: []string{"where the name of its file belongs"},
	},
	{
		name: "damaged ciphertext", config: "env: {a: MARKED}", before: markerEncrypt + "; echo @ >" + markerStore + "a.age",
		env: []string{"SOPS_AGE_KEY=" + sampleIdentity}, says: []string{"Secret.db.default.a.age"},
	},
	{
		name: "sealed without an identity", config: "env: {a: MARKED}\nseal: {recipients: [" + sampleRecipient + "]}",
		before: "mintage store init --recipient " + sampleRecipient + "; mintage render .", says: []string{"changes to a can't be seen"},
	},
	{name: "a damaged store in the package", config: "passwd: {a: 8}\nstore: package\n---\n" +
		"{apiVersion: mintage.dev/v1, kind: Store, metadata: {name: store}, values: {Secret.db.default.a: '@!'}}", says: []string{"is not in base64"}},

	{
		name: "a hand-written twin", config: "literals: {a: @}\noptions: {disableNameSuffixHash: true}\n---\n" + markerSecret + "stringData: {a: @}",
		says: []string{"two objects called"},
	},
	{name: "a merge with no base", config: "literals: {a: @}\nbehavior: merge", says: []string{"there is no Secret db to merge"}},
	{
		name: "deep merges", config: `
literals: {a.json: '{"a": @', b.yaml: "a: @", c.properties: 'a=\u@'}
behavior: merge
options: {deepMerge: true}
---
apiVersion: mintage.dev/v1
kind: Mintage
metadata: {name: base}
secretGenerator: [{name: db, literals: {a.json: '{"a": "@"}', b.yaml: "a: *@", c.properties: a=@}}]`,
		says: []string{"a.json can't be merged", "b.yaml can't be merged", "c.properties can't be merged"},
	},
	{name: "a hand-written Secret that gets a hash", config: `
---
apiVersion: v1
kind: Secret
metadata: {name: own, annotations: {kustomize.config.k8s.io/needs-hash: "true"}}
data: {a: @64, b: "@!"}
stringData: {c: @}
---
` + markerPod("secretKeyRef: {name: own, key: absent}"), says: []string{"has no key absent"}},
	{
		name: "placeholders beside a password", config: "literals: {a: @}\n---\n" +
			`{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, args: ["@ $(mintage:@"]}]}}`,
		says: []string{"a placeholder is malformed"},
	},

	{name: "an open quote", config: "literals: {a: '@}", says: []string{"not valid YAML"}},
	{name: "an alias", config: "literals:\n  a: *@", says: []string{"alias has no anchor"}},
	{name: "a colon", config: "literals:\n  a: @: @", says: []string{"mapping values are not allowed"}},
	{name: "an escape", config: `literals: {a: "\@"}`, says: []string{"unknown escape"}},
	{name: "a tab", config: "literals:\n\ta: @", says: []string{"not tabs"}},
	{name: "a tag's handle", config: "literals:\n  a: !@!@", says: []string{"not valid YAML"}},
	{name: "a repeated key", config: "literals: {a: b,@,@}", says: []string{"duplicate key"}},
	{name: "an endless alias", config: "literals: &@ {a: *@}", says: []string{"inside its own anchor"}},
	{name: "a merge key", config: "literals: {<<: @}", says: []string{"merges only mappings"}},
	{name: "another encoding", config: "literals: {a: @\xe9}", says: []string{"not valid UTF-8"}},
	{name: "a broken hand-written Secret", config: "\n---\n" + markerSecret + "stringData:\n  a: @\n   b: @", says: []string{"not valid YAML"}},
}

const markerEncrypt = "mintage render .; mintage store encrypt --recipient " + sampleRecipient

func markerPod(valueFrom string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: web, env: [{name: A, valueFrom: {" + valueFrom + "}}]}]}"
}

// TestMarkerStaysOutOfMessages runs each case from the command line and as a
// function, which words its places differently and has results.
func TestMarkerStaysOutOfMessages(t *testing.T) {
	t.Parallel()
	for _, c := range markerCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			config := plantMarker(markerHeader + c.config + "\n")
			for _, asFunction := range []bool{false, true} {
				w := markerWorkspace(t, c, config)
				if asFunction {
					wantNoMarker(t, w.WithStdin(markerList(w.Read("mintage.yaml"))).Try("mintage"), c.says...)
				} else {
					wantNoMarker(t, w.Try("mintage", "render", "."), c.says...)
				}
			}
		})
	}
}

func TestMarkerStaysOutOfMessagesAboutArguments(t *testing.T) {
	t.Parallel()
	for arguments, says := range map[string][]string{
		"literals.a: @, b64.b: @64, env.c: MARKED": {"minted c"},
		"literals: @, cert: @, htpasswd.a: @, type.a: @, password: @, literals.a b: @": {
			"needs a key", "needs a field", "no shorthand", "takes no key", "unknown argument", "argument 8 is not valid",
		},
		"@: '', @a: '=', 'literals.a:@': ''":                  {"argument 3 is not valid", "argument 4 is not valid", "argument 5 is not valid"},
		"b64.a: '@!', passwd.b: @, env.c: $@, secretRef.d: @": {"not base64", "password length", "name of a variable", "not a reference"},
		"literals.a: @, b64.a: @64":                           {"also comes from"},
		"bash.a: echo @":                                      {"was not run"},
	} {
		list := markerList("") + "functionConfig: {apiVersion: v1, kind: ConfigMap, metadata: {name: function-input}, data: {kind: Secret, name: db, " + arguments + "}}\n"
		result := markerWorkspace(t, markerCase{}, "").WithStdin(plantMarker(list)).Try("mintage")
		wantNoMarker(t, result, says...)
	}
}

func TestMarkerStaysOutOfMessagesOfCommands(t *testing.T) {
	t.Parallel()
	w := markerWorkspace(t, markerCase{}, plantMarker(markerHeader+"passwd: {a: 12}\nliterals: {b: @}\n"))
	for _, step := range []struct{ command, stdin, says string }{
		{"store import -", markerSecret + "data: {a: @64}\nstringData: {b: @}", "db/default/a"},
		{"store import -", markerSecret + "stringData: {a: @@}", "already has a different value"},
		{"store import -", markerSecret + "data: {a: '@!'}", "not a value that the API server would take"},
		{"store import -", markerSecret + "stringData: {a: [@]}", "not a value that the API server would take"},
		{"store import -", markerSecret + "stringData: {password=@: }", "nothing was imported"},
		{"store import -", markerSecret + "data: {a: @}\nsops: {}", "is sealed"},
		{"store import -", markerSecret + "stringData: {c: @}\n---\n" + markerSecret + "stringData: {c: @@}", "two values"},
		{"store import -", markerSecret + "stringData: {a: *@}", "not valid YAML"},
		{"store import -", `{"kind": "Secret", "data": {"a": "@`, "not valid JSON"},
		{"store import -", "a=@", "holds no Secret"},
		{"store set db a @", "", "never an argument"},
		{"store set db a", strings.Repeat("@", 90_000), "over 1 MiB"},
		{"store set db c", "@\n", "db/default/c"},
		{"store list", "", "db"},
		{"store list -o json", "", "db"},
		{"store rotate db a", "", "retired"},
		{"store get db a", "", "is retired"},
		{"store restore db a", "", "restored"},
		{"store prune .", "", "db/default/c"},
		{"render . --in-place", "", "base64 hides nothing"},
		{"store move db other", "", "other"},
		{"render . --in-place", "", "was moved to"},
		{"render -", "@", "standard input"},
		{"", "a: @", "no kind"},
		{"", markerList("") + "functionConfig: @", "not a mapping"},
		{"", markerSecret + "stringData: {a: @}", "neither a ResourceList nor a config"},
	} {
		result := w.WithStdin(plantMarker(step.stdin)).Try("mintage", strings.Fields(plantMarker(step.command))...)
		// None of these prints resources, so all that it prints is a message.
		wantNoMarker(t, testenv.Result{Stderr: result.Stderr + result.Stdout}, step.says)
	}
}

func TestMarkerIsFoundInAnyForm(t *testing.T) {
	for _, prefix := range []string{"", "a", "ab"} {
		value := []byte(prefix + secretMarker + "c")
		for _, form := range []string{string(value), strings.ToUpper(string(value)), base64.StdEncoding.EncodeToString(value), hex.EncodeToString(value)} {
			if !holdsMarker("error: " + form) {
				t.Errorf("the marker is overlooked in %s", form)
			}
		}
	}
}

func markerWorkspace(t *testing.T, c markerCase, config string) *testenv.Workspace {
	t.Helper()
	w := testenv.NewWorkspace(t).In("package").WithEnv("MARKED=" + secretMarker)
	w.Write("mintage.yaml", config)
	w.Write(".mintage/store/.gitignore", "*\n")
	for name, content := range c.files {
		w.Write(name, plantMarker(content))
	}
	if c.before != "" {
		w.Need("mintage")
		wantNoMarker(t, testenv.Result{Stderr: w.Try("bash", "-ec", plantMarker(c.before)+"\necho ready >&2").Stderr}, "ready")
	}
	for _, variable := range c.env {
		w = w.WithEnv(plantMarker(variable))
	}
	return w
}

// markerList puts documents into a ResourceList as text, since some are broken.
func markerList(documents string) string {
	list := "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n"
	for document := range strings.SplitSeq(documents, "\n---\n") {
		if document != "" {
			list += "- " + strings.ReplaceAll(document, "\n", "\n  ") + "\n"
		}
	}
	return list
}

// wantNoMarker checks that a run said what it should, and that the marker is not
// in its messages, its results, or the metadata of what it printed.
func wantNoMarker(t *testing.T, result testenv.Result, says ...string) {
	t.Helper()
	for _, words := range says {
		if !regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(words), "…", ".*")).MatchString(result.Stderr) {
			t.Errorf("the run doesn't say %q:\n%s", words, result.Stderr)
		}
	}
	public := map[string]string{"the messages": result.Stderr}
	reader := kio.ByteReader{Reader: strings.NewReader(result.Stdout)}
	items, err := reader.Read()
	if err != nil {
		t.Fatal(err)
	}
	if reader.Results != nil {
		public["the results"] = reader.Results.MustString()
	} else if reader.WrappingKind != "" {
		t.Errorf("the ResourceList has no results:\n%s", result.Stderr)
	}
	if reader.FunctionConfig != nil {
		public["the functionConfig"] = reader.FunctionConfig.MustString()
	}
	for i, item := range items {
		public[fmt.Sprintf("the metadata of item %d", i)] = item.Field(yaml.MetadataField).Value.MustString()
	}
	for where, text := range public {
		if holdsMarker(text) {
			t.Errorf("the marker is in %s:\n%s", where, text)
		}
	}
}

// holdsMarker also finds the marker in hex, and at any offset inside base64.
func holdsMarker(text string) bool {
	for offset := range 3 {
		if strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(secretMarker[offset:offset+9]))) {
			return true
		}
	}
	text = strings.ToLower(text)
	return strings.Contains(text, secretMarker) || strings.Contains(text, hex.EncodeToString([]byte(secretMarker)))
}
