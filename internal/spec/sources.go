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
	Pin       []Pin        `json:"pin,omitempty"`
}

// sourceTable has a row for each field of Sources, in the order in which they
// are resolved. Decoding, the schema, arguments, rotation, the checks of keys
// and the canonical form all loop over it.
var sourceTable = sync.OnceValue(func() []row {
	return []row{
		listRow("literals", bothKinds, keyed, literals(), func(s *Sources) *[]Literal { return &s.Literals }, literalsDoc),
		listRow("files", bothKinds, keyedOrListed, listOf(filesItem()), func(s *Sources) *[]Files { return &s.Files }, filesDoc),
		listRow("envs", bothKinds, listed, listOf(envFile()), func(s *Sources) *[]EnvFile { return &s.Envs },
			"A list of .env files. Each assignment in them gives a key. 'envFormat' says how they are read."),
		listRow("file", bothKinds, keyed, entriesOf(file()), func(s *Sources) *[]File { return &s.File },
			"The content of files, as 'KEY: path' or 'KEY: {path, mode}'."),
		listRow("b64", bothKinds, keyed, entriesOf(b64()), func(s *Sources) *[]B64 { return &s.B64 },
			"Values that are written in base64, with the standard alphabet and its padding. White space is ignored."),
		listRow("caCert", bothKinds, keyed, entriesOf(caCert()), func(s *Sources) *[]CACert { return &s.CACert },
			`The public certificates of CAs in this run or in the store, as 'KEY: name', 'KEY: name/namespace' or
a list of those. This is the only stored thing that a ConfigMap may hold. While 'mintage store
rotate-ca' replaces a CA, it gives the old one and the new. With an encrypted store, a ConfigMap or a
caBundle needs no identity if the same run seals the CA's Secret, and that is unchanged.`),
		listRow("passwd", secretsOnly, keyedOrDefault, passwds(), func(s *Sources) *[]Passwd { return &s.Passwd }, passwdDoc),
		orOldEnv(listRow("env", secretsOnly, keyedOrDefault, entriesOf(lazy(env)), func(s *Sources) *[]Env { return &s.Env }, envDoc)),
		listRow("vault", secretsOnly, keyed, entriesOf(lazy(vault)), func(s *Sources) *[]Vault { return &s.Vault }, vaultDoc),
		listRow("secretRef", secretsOnly, keyed, entriesOf(lazy(secretRef)), func(s *Sources) *[]SecretRef { return &s.SecretRef }, secretRefDoc),
		listRow("key", secretsOnly, keyedOrDefault, entriesOf(lazy(keyPair)), func(s *Sources) *[]PrivateKey { return &s.Key }, keyDoc),
		listRow("htpasswd", secretsOnly, noShorthand, entriesOf(lazy(htpasswd)), func(s *Sources) *[]Htpasswd { return &s.Htpasswd }, htpasswdDoc),
		listRow("template", secretsOnly, noShorthand, entriesOf(lazy(template)), func(s *Sources) *[]Template { return &s.Template }, templateDoc),
		listRow("bash", secretsOnly, keyed, uncut(entriesOf(lazy(bash))), func(s *Sources) *[]Bash { return &s.Bash }, bashDoc),
		singleRow("cert", secretsOnly, fielded, lazy(cert), func(s *Sources) **Cert { return &s.Cert },
			`A TLS certificate or a CA, minted once and stored. A Secret has at most one. After you edit it, a
render keeps the stored certificate and warns, and 'mintage mint' issues it again for the same key.`),
		listRow("supplied", secretsOnly, listed, listOf(supplied()), func(s *Sources) *[]Supplied { return &s.Supplied }, suppliedDoc),
		listRow("random", secretsOnly, keyedOrDefault, entriesOf(lazy(random)), func(s *Sources) *[]Random { return &s.Random }, randomDoc),
		listRow("hash", secretsOnly, keyed, entriesOf(lazy(hash)), func(s *Sources) *[]Hash { return &s.Hash }, hashDoc),
		listRow("jwt", secretsOnly, noShorthand, entriesOf(lazy(jwt)), func(s *Sources) *[]JWT { return &s.JWT }, jwtDoc),
		listRow("keystore", secretsOnly, noShorthand, entriesOf(lazy(keystore)), func(s *Sources) *[]Keystore { return &s.Keystore }, keystoreDoc),
		singleRow("registry", secretsOnly, noShorthand, lazy(registry), func(s *Sources) **Registry { return &s.Registry }, registryDoc),
		listRow("compose", bothKinds, keyed, uncut(entriesOf(lazy(composed))), func(s *Sources) *[]Compose { return &s.Compose }, composeDoc),
		listRow("pin", secretsOnly, listed, listOf(pin()), func(s *Sources) *[]Pin { return &s.Pin }, pinDoc),
	}
})

// row is one source: its field in a config, and its entries once decoded.
type row struct {
	field[Sources]
	scope    scope
	argument argumentForm
	// appendEntries adds the source's entries to a list.
	appendEntries func([]Source, *Sources) []Source
	sort          func(*Sources)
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
	entries := func(all []Source, s *Sources) []Source {
		list := *part(s)
		all = slices.Grow(all, len(list))
		for i := range list {
			all = append(all, P(&list[i]))
		}
		return all
	}
	sort := func(s *Sources) {
		sortedBy(*part(s), func(a, b *T) int { return compareSources(P(a), P(b)) })
	}
	return row{optional(name, s, part, doc), in, form, entries, sort}
}

// singleRow is the row of a source that has one entry at most.
func singleRow[T any, P isSource[T]](name string, in scope, form argumentForm, s shape[T], part func(*Sources) **T, doc string) row {
	entries := func(all []Source, s *Sources) []Source {
		if *part(s) == nil {
			return all
		}
		return append(all, P(*part(s)))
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
			for _, source := range r.appendEntries(nil, s) {
				if !yield(r.name, source) {
					return
				}
			}
		}
	}
}

// All returns the entries of every source, in the order of the table.
func (s *Sources) All() (all []Source) {
	table := sourceTable()
	for i := range table {
		all = table[i].appendEntries(all, s)
	}
	return all
}
