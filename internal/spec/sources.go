package spec

import (
	"iter"
	"slices"
	"sync"
)

// Sources are where a generator's values come from, each in the order written.
// Every namespace in them is filled in with the generator's if none was said.
// The order of the fields and their JSON names are part of the canonical form.
type Sources struct {
	Literals  []Literal    `json:"literals,omitempty"`
	Files     []Files      `json:"files,omitempty"`
	Envs      []EnvFile    `json:"envs,omitempty"`
	File      []File       `json:"file,omitempty"`
	B64       []B64        `json:"b64,omitempty"`
	CACert    []CACert     `json:"caCert,omitempty"`
	Passwd    []Passwd     `json:"passwd,omitempty"`
	Env       []Env        `json:"env,omitempty"`
	SecretRef []SecretRef  `json:"secretRef,omitempty"`
	Key       []PrivateKey `json:"key,omitempty"`
	Htpasswd  []Htpasswd   `json:"htpasswd,omitempty"`
	Template  []Template   `json:"template,omitempty"`
	Cert      *Cert        `json:"cert,omitempty"`
	Bash      []Bash       `json:"bash,omitempty"`
	Supplied  []Supplied   `json:"supplied,omitempty"`
	Random    []Random     `json:"random,omitempty"`
	Hash      []Hash       `json:"hash,omitempty"`
	JWT       []JWT        `json:"jwt,omitempty"`
	Registry  *Registry    `json:"registry,omitempty"`
	Compose   []Compose    `json:"compose,omitempty"`
	Vault     []Vault      `json:"vault,omitempty"`
	Keystore  []Keystore   `json:"keystore,omitempty"`
}

// sourceTable has a row for each field of Sources, in the order in which they
// are resolved. Decoding, the schema, arguments, rotation, the checks of keys
// and the canonical form all loop over it.
var sourceTable = sync.OnceValue(func() []row {
	return []row{
		listRow("literals", bothKinds, keyed, literals(), func(s *Sources) *[]Literal { return &s.Literals },
			"Values as written: a mapping, or a list of KEY=value."),
		listRow("files", bothKinds, keyedOrListed, listOf(filesItem()), func(s *Sources) *[]Files { return &s.Files },
			"A list of path, key=path, folders and globs. The key is the file's base name."),
		listRow("envs", bothKinds, listed, listOf(envFile()), func(s *Sources) *[]EnvFile { return &s.Envs },
			"A list of .env files."),
		listRow("file", bothKinds, keyed, entriesOf(file()), func(s *Sources) *[]File { return &s.File },
			"KEY: path, or {path, mode}."),
		listRow("b64", bothKinds, keyed, entriesOf(b64()), func(s *Sources) *[]B64 { return &s.B64 },
			"Values that are already in base64."),
		listRow("caCert", bothKinds, keyed, entriesOf(caCert()), func(s *Sources) *[]CACert { return &s.CACert },
			"The public certificates of CAs in this run or in the store. KEY: name[/namespace], or a list of them. While 'mintage store rotate-ca' replaces a CA, it gives the old one and the new."),
		listRow("passwd", secretsOnly, keyedOrDefault, passwds(), func(s *Sources) *[]Passwd { return &s.Passwd },
			"Random passwords. KEY: length, or {length, chars, require}."),
		orOldEnv(listRow("env", secretsOnly, keyedOrDefault, entriesOf(lazy(env)), func(s *Sources) *[]Env { return &s.Env },
			"Environment variables, read once and stored. KEY: VAR, or {var, update, optional, default, passwd}. A single path is kustomize's older spelling of envs.")),
		listRow("vault", secretsOnly, keyed, entriesOf(lazy(vault)), func(s *Sources) *[]Vault { return &s.Vault },
			"Fields of other secrets in Vault or OpenBao, read on every run and never stored, once 'mintage allow' has approved their paths. KEY: MOUNT/PATH#field, or {path, field, version}."),
		listRow("secretRef", secretsOnly, keyed, entriesOf(lazy(secretRef)), func(s *Sources) *[]SecretRef { return &s.SecretRef },
			"Values of other Secrets. KEY: name/key, name/namespace/key, or {secret, namespace, key, previous}."),
		listRow("key", secretsOnly, keyedOrDefault, entriesOf(lazy(keyPair)), func(s *Sources) *[]PrivateKey { return &s.Key },
			"Private keys. KEY: algorithm, or {algorithm, bits, curve, encoding, publicKey, jwks}."),
		listRow("htpasswd", secretsOnly, noShorthand, entriesOf(lazy(htpasswd)), func(s *Sources) *[]Htpasswd { return &s.Htpasswd },
			"user:hash lines for basic authentication. KEY: {username, password}."),
		listRow("template", secretsOnly, noShorthand, entriesOf(lazy(template)), func(s *Sources) *[]Template { return &s.Template },
			"Values composed from a pattern and its fields."),
		listRow("bash", secretsOnly, keyed, uncut(entriesOf(lazy(bash))), func(s *Sources) *[]Bash { return &s.Bash },
			"The output of commands, once 'mintage allow' has approved them. KEY: command, or {exec or file, output, newline, encode, update, secretRef}."),
		singleRow("cert", secretsOnly, fielded, lazy(cert), func(s *Sources) **Cert { return &s.Cert },
			"A TLS certificate, or a CA. After an edit, a render keeps the stored certificate and warns, and 'mintage mint' issues it again for the same key."),
		listRow("supplied", secretsOnly, listed, listOf(supplied()), func(s *Sources) *[]Supplied { return &s.Supplied },
			"A list of keys whose values come from outside, such as a vendor's API key. Give each with 'mintage store set', 'mintage store import' or at the prompt of 'mintage mint'. Nothing mints or rotates it."),
		listRow("random", secretsOnly, keyedOrDefault, entriesOf(lazy(random)), func(s *Sources) *[]Random { return &s.Random },
			"Random bytes or UUIDs, made once and stored. KEY: a count of bytes, an encoding, uuid, or {bytes, encoding}."),
		listRow("hash", secretsOnly, keyed, entriesOf(lazy(hash)), func(s *Sources) *[]Hash { return &s.Hash },
			"Salted hashes of passwords. KEY: {of, algorithm}, or the value of 'of' alone. A hash is stored, and made again when its password or its algorithm changes."),
		listRow("jwt", secretsOnly, noShorthand, entriesOf(lazy(jwt)), func(s *Sources) *[]JWT { return &s.JWT },
			"Signed JSON Web Tokens. KEY: {key, algorithm, claims, duration}. A token is stored, and signed again when its key, claims or duration change. Runs warn before it expires, and never renew it unasked."),
		listRow("keystore", secretsOnly, noShorthand, entriesOf(lazy(keystore)), func(s *Sources) *[]Keystore { return &s.Keystore },
			"PKCS#12 files, as Java reads them. KEY: {cert, password} for a key store, or {trust, password} for a trust store. A file is not stored, and has the same bytes for as long as its inputs do."),
		singleRow("registry", secretsOnly, noShorthand, lazy(registry), func(s *Sources) **Registry { return &s.Registry },
			"A pull secret. HOST: {username, password}. It gives the key .dockerconfigjson, and the Secret's type unless type says another."),
		listRow("compose", bothKinds, keyed, uncut(entriesOf(lazy(composed))), func(s *Sources) *[]Compose { return &s.Compose },
			"The output of Go templates. KEY: template, or {file}. A template has the config's variables, Helm's usual functions, and secret, file and glob. It runs at every render and is never stored. In a ConfigMap, secret is an error."),
	}
})

// row is one source: its field in a config, and its entries once decoded.
type row struct {
	field[Sources]
	scope    scope
	argument argumentForm
	entries  func(*Sources) []Source
	sort     func(*Sources)
}

// scope says which kinds of generator may have a source.
type scope int

const (
	bothKinds scope = iota
	secretsOnly
)

type isSource[T any] interface {
	*T
	Source
}

// listRow is the row of a source that has any number of entries.
func listRow[T any, P isSource[T]](name string, in scope, form argumentForm, s shape[[]T], part func(*Sources) *[]T, doc string) row {
	entries := func(s *Sources) (all []Source) {
		for i := range *part(s) {
			all = append(all, P(&(*part(s))[i]))
		}
		return all
	}
	sort := func(s *Sources) {
		slices.SortFunc(*part(s), func(a, b T) int { return compareSources(P(&a), P(&b)) })
	}
	return row{optional(name, s, part, doc), in, form, entries, sort}
}

// singleRow is the row of a source that has one entry at most.
func singleRow[T any, P isSource[T]](name string, in scope, form argumentForm, s shape[T], part func(*Sources) **T, doc string) row {
	entries := func(s *Sources) []Source {
		if *part(s) == nil {
			return nil
		}
		return []Source{P(*part(s))}
	}
	return row{optional(name, pointer(s), part, doc), in, form, entries, func(*Sources) {}}
}

func sourceFields(in scope) (fields []field[Sources]) {
	for _, r := range sourceTable() {
		if r.scope == in {
			fields = append(fields, r.field)
		}
	}
	return fields
}

// Named yields what All returns, each with the name of its source.
func (s *Sources) Named() iter.Seq2[string, Source] {
	return func(yield func(string, Source) bool) {
		for _, r := range sourceTable() {
			for _, source := range r.entries(s) {
				if !yield(r.name, source) {
					return
				}
			}
		}
	}
}

// All returns the entries of every source, in the order of the table.
func (s *Sources) All() (all []Source) {
	for _, r := range sourceTable() {
		all = append(all, r.entries(s)...)
	}
	return all
}
