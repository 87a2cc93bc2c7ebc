// Package generators turns the sources of a generator into keys and bytes. Each
// source has a file of its own, and knows nothing of hosts or YAML output.
//
// This package is not API: any release may change it. To embed Mintage, use
// package function.
package generators

import (
	"errors"

	"mintage.dev/mintage/internal/caroot"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sops"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// World is all that sources may use.
type World struct {
	Sys    system.System
	Files  *Files
	Store  *store.Tx
	Memory *Memory
	// Identity is the file given as --identity, which sops is offered too.
	Identity string
	// Frozen makes an error of each value that would have to be minted.
	Frozen bool
	// MayPin says that the user has asked for new values, so a pinned key may take its first.
	MayPin bool
	// KeysOnly asks for a Secret's keys without values, and never opens the store.
	KeysOnly bool
	// WarningsHidden says that the host shows only errors, so a stored value that
	// looks damaged must fail the run.
	WarningsHidden bool
	// Storeless says that no store was named and none exists. lok8s then reads
	// variables without keeping them.
	Storeless bool
	// Preview is for a run that will not be committed. It runs no command and
	// makes no slow key: stand-ins take their place.
	Preview bool
	// Answers has the supplied values that the user typed at mint's prompt. It is nil
	// unless the run may take such values; a preview then makes them up.
	Answers map[store.ID][]byte
}

// Memory holds what must not be done twice when a run resolves again under the
// store's lock, and what is yet to be written. All passes of a run share one.
// The zero value is ready to use.
type Memory struct {
	outputs map[commandRun]outcome
	keys    map[keyOrder]outcome
	vault   map[vaultRead]*vaultResult
	caRoot  *caroot.Draft
	opener  *sops.Opener
	preview bool
}

// Next returns the memory for a later run whose Commit is to stand for both.
func (m *Memory) Next() *Memory { return &Memory{caRoot: m.caRoot, preview: m.preview} }

// Commit writes what a run made outside the store: a new CA in CAROOT. Call it
// before the store's commit, so that no stored certificate lacks its CA.
func (m *Memory) Commit() error {
	switch {
	case m.preview:
		return errors.New("a preview holds stand-ins, and can't be stored")
	case m.caRoot != nil:
		return m.caRoot.Save()
	}
	return nil
}

type outcome struct {
	bytes []byte
	err   error
}

// Generator is a generator's spec, and where its paths start.
type Generator struct {
	*spec.Generator
	// Dir is the config's folder: a slash path from the root, or absolute.
	Dir string
	// Draw is set if the generator pins values, and the input has its Secret.
	Draw Draw
}

// Value is one key of a generated object.
type Value struct {
	Key string
	// Bytes is nil if only the keys were asked for, and if the source failed.
	Bytes []byte
	At    report.Place
	// Minted says that the value is made up, so only the store knows it.
	Minted bool
	// Stored are the entries of the store that it came from.
	Stored []store.ID
	// Provisional says that it may hold a stand-in of a preview.
	Provisional bool
	// Outside says that it came from a file, a variable or a command.
	Outside bool
}

// SourceFiles returns the slash paths from the root of the files that a
// generator reads. It leaves out those it can't find.
func SourceFiles(g Generator, files *Files) []string {
	var names []string
	add := func(dir string, written ...string) {
		for _, pattern := range written {
			paths, _ := files.expand(dir, pattern)
			for _, path := range paths {
				if at, err := files.locate(files.abs(dir, path)); err == nil {
					names = append(names, at.names()...)
				}
			}
		}
	}
	add(".", g.VarsFiles...)
	for _, source := range g.All() {
		if path := source.Footprint().Path; path != "" {
			add(g.Dir, path)
		}
		if more := entryOf(source).morePaths; more != nil {
			add(g.Dir, more(g.Dir, files)...)
		}
	}
	return names
}
