// Package engine runs the stages in order. A run computes a Plan and stores
// nothing; its caller commits the plan, prints it, or drops it.
package engine

import (
	"context"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/inject"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/link"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/seal"
	"mintage.dev/mintage/internal/store"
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
	index := link.NewIndex(in.Resources, settings.References, log)
	caBundles := inject.Find(in, earlier.cas(), log)
	var onDisk []*inject.Target
	if in.Host.SendsOnlyConfig && j.Batch == nil && j.Sys.Kustomization != "" { // in a Group, the last run sees every resource
		onDisk = inject.FindOnDisk(in, j.Sys, log)
	}
	caBundles = append(caBundles, onDisk...)
	s, readOnly := findStore(j, in, log)
	memory := earlier.nextMemory()

	// A store that can't keep a change has no lock to spare, and fails a plan as it fails mint.
	isPreview := j.Preview && (!readOnly || !j.ForetellsMint())

	// These stages edit no resource, since they run again if they must store something.
	var values build.Values
	objects, tx := withStore(ctx, s, isPreview, in, log, func(tx *store.Tx, log *report.Log) []*build.Object {
		rotate(j.Rotations, in.Generators, s, tx, log)
		values = resolve(ctx, in, caBundles, secrets, newWorld(j, in, s, tx, memory), log)
		withhold(in, s, tx)
		objects := build.Builder{Host: in.Host, HostHashes: settings.HostHashes, Values: values, Log: log}.Objects(in.Generators, in.Existing)
		objects = build.Distribute(objects, in.Resources, in.Host, log)
		build.Place(objects, in.Existing, index.Wants(), log)
		newSealer(j, in, secrets, tx, readOnly).Seal(objects, log)
		return objects
	})
	if tx == nil {
		return nil
	}

	inject.Fill(caBundles)
	named, resources := newNamer(in, j, tx, log).Name(objects, in.Existing, in.Resources)
	graph := link.Rewrite(index, resources, named, in.Host, deploymentOf(j, in.Host), log)
	resources = append(resources, graph.Added...)
	if !settings.HostHashes {
		link.NameJobs(resources, log)
	}
	link.Stamp(graph, settings.Provenance, log)
	in.Encrypted.Restore(log)
	refuseRepeats(resources, in.Host, log)

	plan := newPlan(j, in, s, tx, memory, log)
	plan.Items, plan.Sealed, plan.cas = output(resources, in.Host), sealedValues(objects), inject.Declared(in.Generators, values)
	plan.Items = append(plan.Items, inject.Replacements(onDisk)...)
	plan.Objects = objectChanges(append(earlier.valuesIn(s), plan.Values...), named, tx)
	if j.Audit {
		plan.Declared = declare(ctx, in, s, named, log)
	}
	return plan.finish(ctx, settings.StoreInPackage && !j.Preview)
}
