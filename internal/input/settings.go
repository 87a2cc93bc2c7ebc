package input

import (
	"cmp"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/spec"
)

// Settings are what all the configs of a run, and its mode, say about it.
type Settings struct {
	Mode       Mode
	Provenance Provenance
	References *refs.Table
	// HostHashes leaves names and references to whatever runs after Mintage.
	HostHashes bool
	// Frozen makes an error of each value that would have to be minted.
	Frozen bool

	StoreInPackage bool
	StoreIDs       []string
	CreateStore    bool
	Recipients     []string
}

// Provenance says whether the marks of who uses what are written, and whether
// those that are no longer true stay.
type Provenance struct{ Annotate, Retain bool }

func combineSettings(configs []*Config, h host.Traits, mode Mode, log *report.Log) Settings {
	s := Settings{Mode: mode, Frozen: mode.frozen}
	s.Provenance.Annotate = agreed(configs, "annotateProvenance", log, func(s spec.Settings) switchState { return stateOf(s.AnnotateProvenance) }) != off
	s.Provenance.Retain = agreed(configs, "retainProvenance", log, func(s spec.Settings) switchState { return stateOf(s.RetainProvenance) }) == on
	hashing := agreed(configs, "hashing", log, func(s spec.Settings) string { return s.Hashing })
	s.HostHashes = hashing == spec.HashingHost || hashing == "" && h.SendsOnlyConfig
	s.StoreInPackage = agreed(configs, "store", log, func(s spec.Settings) string { return s.Store }) == spec.StorePackage
	agreed(configs, "recipients", log, func(s spec.Settings) string { return strings.Join(sorted.Set(s.Recipients), "\n") })

	var rows []refs.Row
	for _, c := range configs {
		s.Frozen = s.Frozen || c.Settings.Frozen && !mode.mints
		s.CreateStore = s.CreateStore || c.Settings.CreateStore
		if len(s.Recipients) == 0 {
			s.Recipients = c.Settings.Recipients
		}
		if id := c.Settings.StoreID; id != "" && !slices.Contains(s.StoreIDs, id) {
			s.StoreIDs = append(s.StoreIDs, id)
		}
		for _, row := range c.Settings.References {
			rows = append(rows, refs.Row{Group: row.Group, Kind: row.Kind, Path: row.Path, Target: row.Target})
		}
	}
	var err error
	if s.References, err = refs.NewTable(rows); err != nil {
		log.Errorf(report.Place{Field: "references"}, "%v", err)
	}
	spreadSeal(configs)
	return s
}

// spreadSeal seals a SecretGenerator that says nothing as its package's Mintage
// config is sealed. Forgetting "seal" on one would put plaintext in Git.
func spreadSeal(configs []*Config) {
	sealers := map[string]*Config{}
	for _, c := range configs {
		if c.SealDir = c.Dir; c.Kind == spec.KindMintage && c.Settings.Seal != nil {
			sealers[c.Source.Pkg] = cmp.Or(sealers[c.Source.Pkg], c)
		}
	}
	for _, c := range configs {
		if sealer := sealers[c.Source.Pkg]; c.Kind == spec.KindSecretGenerator && c.Settings.Seal == nil && sealer != nil {
			c.Settings.Seal, c.SealDir = sealer.Settings.Seal, sealer.Dir
		}
	}
}

// agreed returns a setting that all configs which set it must set alike. The zero
// value means that it is not set.
func agreed[T comparable](configs []*Config, field string, log *report.Log, get func(spec.Settings) T) T {
	var value, unset T
	var first *Config
	for _, c := range configs {
		switch own := get(c.Settings); {
		case own == unset:
		case first == nil:
			value, first = own, c
		case own != value:
			log.Errorf(c.At.Child(field), "%s says otherwise, and all configs of a run share this setting; make them agree, or render them separately", first.At)
		}
	}
	return value
}

type switchState int

const (
	notSet switchState = iota
	on
	off
)

func stateOf(setting *bool) switchState {
	switch {
	case setting == nil:
		return notSet
	case *setting:
		return on
	}
	return off
}
