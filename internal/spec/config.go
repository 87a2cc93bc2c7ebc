// Package spec holds what users write: the config kinds as types, their strict
// decoding, and their JSON Schema. What it returns is checked and has every
// default applied, so no other package knows a shorthand.
package spec

import (
	"slices"
	"time"

	"mintage.dev/mintage/internal/report"
)

// The API versions and kinds of configs.
const (
	APIVersion             = "mintage.dev/v1"
	KindMintage            = "Mintage"
	KindSecretGenerator    = "SecretGenerator"
	KindConfigMapGenerator = "ConfigMapGenerator"

	// Lok8sAPIVersion goes with KindSecret.
	Lok8sAPIVersion = "secrets.lok8s.dev/v1"
)

// The kinds of generated objects.
const (
	KindConfigMap = "ConfigMap"
	KindSecret    = "Secret"
)

// Config is one config resource of any kind.
type Config struct {
	Kind       string
	Name       string
	Namespace  string
	Lok8s      bool
	Settings   Settings
	Generators []*Generator
	At         report.Place
	// UnquotedNumbers are the literals, labels and annotations that kustomize may have rewritten.
	UnquotedNumbers []report.Place
	// VarNames are the variables that it declares or uses, its compose templates aside.
	VarNames []string
}

// Settings are what a config says about the run as a whole.
type Settings struct {
	AnnotateProvenance *bool // nil if not said
	RetainProvenance   *bool // nil if not said
	References         []Reference
	Hashing            string // "" if not said
	Store              string // "" if not said
	StoreID            string
	CreateStore        bool
	Frozen             bool
	Recipients         []string
	Seal               *Seal
}

// The values of Settings.Hashing and Settings.Store.
const (
	HashingSelf = "self"
	HashingHost = "host"

	StoreFolder  = "folder"
	StorePackage = "package"
)

// Reference is a user's row of the reference table.
type Reference struct {
	Group  string
	Kind   string
	Path   string
	Target string // KindConfigMap or KindSecret
	At     report.Place
}

// Seal asks for Secrets in a form that is safe to commit.
type Seal struct {
	Format string
	// Recipients are for FormatSOPS, and Cert and Scope for FormatSealedSecrets.
	Recipients  []string
	Cert, Scope string
	At          report.Place
}

// The values of Seal.Format and Seal.Scope.
const (
	FormatSOPS          = "sops"
	FormatSealedSecrets = "sealed-secrets"

	ScopeStrict        = "strict"
	ScopeNamespaceWide = "namespace-wide"
	ScopeClusterWide   = "cluster-wide"
)

// Generator describes one ConfigMap or Secret.
type Generator struct {
	Kind           string // KindConfigMap or KindSecret
	Name           string
	Namespace      string // as written, or the config's; may be ""
	Lok8s          bool
	Options        Options
	Type           string // "" if not said
	SkipValidation bool
	Behavior       string
	Distribute     *Distribute
	At             report.Place

	Sources
	EnvFormat string
	// Decrypt says what becomes of SOPS files. It is nil if the config doesn't say.
	Decrypt *bool
	Rotate  []Rotation
	// MaxAge is 0 if the config doesn't say.
	MaxAge time.Duration
	// Omit are the keys that others may read, and the object doesn't get.
	Omit []Entry
	// VarsFiles are its config's, as paths from the root.
	VarsFiles []string
}

// Decrypts reports whether the generator's SOPS files are opened.
func (g *Generator) Decrypts() bool { return g.Decrypt != nil && *g.Decrypt }

// PassesEncrypted reports whether its SOPS files are meant to stay ciphertext.
func (g *Generator) PassesEncrypted() bool { return g.Decrypt != nil && !*g.Decrypt }

// The values of Generator.Behavior and Generator.EnvFormat.
const (
	BehaviorCreate  = "create"
	BehaviorMerge   = "merge"
	BehaviorReplace = "replace"

	EnvFormatAuto   = "auto"
	EnvFormatDotenv = "dotenv"
	EnvFormatRaw    = "raw"
)

// Options are a generator's options, with generatorOptions already applied.
type Options struct {
	Labels                map[string]string
	Annotations           map[string]string
	DisableNameSuffixHash *bool // nil if not said
	Immutable             *bool // nil if not said
	RestartOnChange       bool
	KeepOnPrune           bool
	DeepMerge             bool
}

// Distribute asks for copies of a ConfigMap in other namespaces.
type Distribute struct {
	Name       string
	Namespaces []string
	Keys       []string // all if empty
	Selector   string
	Live       bool
	At         report.Place
}

// Rotation is the token that selects a minted key's value. Key is one that the
// generator outputs; for a cert it is any of its file names, and at most one
// rotation names the cert.
type Rotation struct {
	Entry
	Token string
}

// SetToken gives a key a rotation token, in place of any that it has.
func (g *Generator) SetToken(key, token string) {
	g.Rotate = slices.DeleteFunc(slices.Clone(g.Rotate), func(r Rotation) bool { return r.Key == key })
	g.Rotate = append(g.Rotate, Rotation{Entry{key, g.At}, token})
}

// Token returns the rotation token of a key, or "".
func (g *Generator) Token(key string) string {
	for _, r := range g.Rotate {
		if r.Key == key {
			return r.Token
		}
	}
	return ""
}
