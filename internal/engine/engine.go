// Package engine runs the stages in order. A run computes a Plan and stores
// nothing; its caller commits the plan, prints it, or drops it.
package engine

import (
	"context"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/inject"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/link"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/seal"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/vault"
)

// Render plans a job, and may edit its items. It returns nil after logging an
// error. Otherwise the caller closes the plan, which may hold the store's lock.
//
// Once the configs are decoded, every stage runs even after an error, so that the
// user sees all problems together.
func Render(ctx context.Context, j job.Job, log *report.Log) *Plan {
	return render(ctx, j, nil, log)
}

// render runs a job after the earlier runs of its Group.
func render(ctx context.Context, j job.Job, earlier parts, log *report.Log) *Plan {
	in := input.Load(j, log)
	defer func() { _ = in.Files.Close() }() // they were only read
	if log.Failed() {
		return nil
	}
	settings, secrets := in.Settings, seal.SecretsOf(in.Generators, in.Files)
	index := link.NewIndex(in.Resources, settings.References)
	caBundles := inject.Find(in, log)
	s, readOnly := findStore(j, in, log)
	memory := earlier.nextMemory()

	// These stages edit no resource, since they run again if they must store something.
	objects, tx := withStore(ctx, s, j.Preview, in, log, func(tx *store.Tx, log *report.Log) []*build.Object {
		world := generators.World{Sys: j.Sys, Files: in.Files, Store: tx, Memory: memory, Identity: j.Identity, Frozen: settings.Frozen, Preview: j.Preview, Answers: j.Answers, KeysOnly: !settings.Mode.UsesStore()}
		world.WarningsHidden, world.Storeless = in.Host.HidesWarnings, s.IsAbsent()
		rotate(j.Rotations, in.Generators, s, tx, log)
		values := resolve(ctx, in.Generators, caBundles, secrets, world, log)
		objects := build.Builder{Host: in.Host, HostHashes: settings.HostHashes, Values: values, Log: log}.Objects(in.Generators, in.Existing)
		objects = build.Distribute(objects, in.Resources, in.Host, log)
		build.Place(objects, in.Existing, index.Wants(), log)
		newSealer(j, in, secrets, tx, readOnly).Seal(objects, log)
		return objects
	})
	if tx == nil {
		return nil
	}

	for _, target := range caBundles {
		target.Fill()
	}
	named, resources := newNamer(in, j, tx, log).Name(objects, in.Existing, in.Resources)
	graph := link.Rewrite(index, resources, named, in.Host, log)
	if !settings.HostHashes {
		link.NameJobs(resources, log)
	}
	link.Stamp(graph, settings.Provenance, log)
	in.Encrypted.Restore(log)
	refuseRepeats(resources, in.Host, log)

	plan := &Plan{Items: output(resources, in.Host), Values: tx.Changes(), Read: in.FilesRead(), usedVars: usedVars(j, in), store: s, tx: tx, memory: memory, log: log}
	plan.Objects, plan.Sealed, plan.References = objectChanges(append(earlier.valuesIn(s), plan.Values...), named), sealedValues(objects), settings.References
	if j.Audit {
		plan.Declared = declare(ctx, in, s, named, log)
	}
	plan.isStrict, plan.renames = j.Strict, renameCheck{store.UsageOf(tx), in.Generators, tx.MintHint()}
	if j.Batch == nil {
		plan.renames.warn(log)
	}
	return plan.finish(ctx, settings.StoreInPackage && !j.Preview)
}

// Run renders a job and commits it. It returns the output, or nil after logging an error.
func Run(ctx context.Context, j job.Job, log *report.Log) (items []*yaml.RNode) {
	Retry(ctx, log, func(log *report.Log) error {
		attempt := j
		if vault.IsNamed(j.Sys) { // only then may there be another attempt
			attempt = withOwnNodes(j)
		}
		plan := Render(ctx, attempt, log)
		if plan == nil {
			return nil
		}
		defer plan.Close()
		if plan.CheckVars(j.Vars, log); log.Failed() {
			return nil
		}
		err := plan.Commit(ctx)
		if err == nil {
			items = plan.Items
		}
		return err
	})
	return items
}

func newSealer(j job.Job, in *input.Input, secrets seal.Secrets, tx *store.Tx, readOnly bool) seal.Sealer {
	return seal.Sealer{
		Sys: j.Sys, Host: in.Host, Store: tx, Secrets: secrets, Renames: seal.RenamesOf(in.Package),
		HostHashes: in.Settings.HostHashes, IsFollowed: j.Batch != nil, Frozen: in.Settings.Frozen, ReadOnly: readOnly,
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
