package engine

import (
	"path/filepath"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/link"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/seal"
	"mintage.dev/mintage/internal/store"
)

// This file gives each stage what it needs to know of the job and its input.

func newWorld(j job.Job, in *input.Input, s *store.Store, tx *store.Tx, memory *generators.Memory) generators.World {
	return generators.World{
		Sys: j.Sys, Identity: j.Identity, Preview: j.Preview, MayPin: j.Mint && !j.Due, Answers: j.Answers,
		Files: in.Files, Frozen: in.Settings.Frozen, KeysOnly: !in.Settings.Mode.UsesStore(), WarningsHidden: in.Host.HidesWarnings,
		Store: tx, Storeless: s.IsAbsent(), Memory: memory,
	}
}

func deploymentOf(j job.Job, h host.Traits) link.Deployment {
	switch {
	case j.Interim:
		return link.Deployment{Order: host.Undecided}
	case j.Deployer != host.Unknown:
		h = j.Deployer.Traits()
	}
	return link.Deployment{Order: h.Order, IsFinal: h.Prints}
}

func newSealer(j job.Job, in *input.Input, secrets seal.Secrets, tx *store.Tx, readOnly bool) seal.Sealer {
	return seal.Sealer{
		Sys: j.Sys, Host: in.Host, Store: tx, Secrets: secrets, Renames: seal.RenamesOf(in.Package),
		HostHashes: in.Settings.HostHashes, IsFollowed: j.Batch != nil, Frozen: in.Settings.Frozen, MintHint: tx.Hints().Mint(), ReadOnly: readOnly,
	}
}

func newNamer(in *input.Input, j job.Job, tx *store.Tx, log *report.Log) lineage.Namer {
	namer := lineage.Namer{
		Host: in.Host, HostHashes: in.Settings.HostHashes, Log: log,
		KeepSecrets: !in.Settings.Mode.OutputsSecrets(), RetainProvenance: in.Settings.Provenance.Retain,
	}
	if in.Host.WritesBack && in.Settings.Mode.UsesStore() {
		namer.Guard = lineage.Guard{Store: tx, Folder: in.Folder, Home: in.Root}
		if j.Sys.InImage() {
			namer.Guard.Home = "" // its paths are not the user's
		} else if near, err := filepath.Rel(j.Sys.Dir, in.Root); err == nil && in.Host.IsMintage {
			namer.Guard.Home = near
		}
	}
	return namer
}
