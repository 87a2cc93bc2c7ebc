// Package kustomization builds a kustomization in process, with kustomize's own
// library, and runs Mintage's configs in it without starting a program.
package kustomization

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// errLogged stops a build whose problems are in the log.
var errLogged = errors.New("a run of Mintage failed")

// Render plans a build, which Mintage finishes as its last transformer. The job
// holds the user's flags, and its Configs join that last run. As with
// engine.Render the plan is nil after an error, and otherwise the caller closes it.
func Render(ctx context.Context, flags job.Job, folder string, o Options, log *report.Log) *engine.Plan {
	stores := &store.Batch{Dry: flags.Preview}
	for {
		b := builder{flags: flags, options: o, group: engine.Group{Stores: stores}}
		items, ok := b.settle(ctx, folder)
		again, err := stores.Restart(ctx)
		if again {
			continue
		}
		if log.Add(b.log.Problems()...); err != nil {
			log.Errorf(report.Place{}, "%v", err)
		} else if ok {
			plan := b.group.Plan(items, log)
			plan.Read = append(plan.Read, b.evaluation.disk.read...)
			return plan
		}
		stores.Close()
		return nil
	}
}

// A Draft is a state of the files that need not be on disk yet.
type Draft struct {
	// Disk is what kustomize reads. Mintage's own sources still come from the real one.
	Disk filesys.FileSystem
	// StandIn returns a generator to run in place of another program's config, or nil.
	StandIn func(config *yaml.RNode) Generator
	// Stores is a dry batch with the draft's values.
	Stores *store.Batch
	// Finish adds the last run, as Render does.
	Finish bool
}

// A Generator returns the objects that a config makes in a kustomization's folder.
type Generator func(folder string) ([]*yaml.RNode, error)

// Try returns what "kustomize build" would print for a draft. It returns nil after
// logging an error.
func Try(ctx context.Context, flags job.Job, folder string, o Options, draft Draft, log *report.Log) []*yaml.RNode {
	flags.Preview = true
	b := builder{flags: flags, options: o, group: engine.Group{Stores: draft.Stores}, evaluation: evaluation{draft: &draft}}
	items, ok := b.build(ctx, folder)
	if log.Add(b.log.Problems()...); !ok {
		return nil
	}
	return items
}

// A Config is one that a build runs.
type Config struct {
	*input.Config
	// Job is the run that it is part of, which tells its root and its store.
	Job job.Job
	// Remote says that it ran in the checkout of a remote base, which is gone.
	Remote bool
}

// Configs returns the configs that a build runs. It opens no store and runs no
// bash entry. After an error it returns those that it got to.
func Configs(ctx context.Context, flags job.Job, folder string, o Options, log *report.Log) (configs []Config) {
	flags.Sys.Environ = append(slices.Clip(flags.Sys.Environ), "MINTAGE_SECRETS=placeholder", "LOK8S_SECRETS_DISABLE=")
	flags.Preview, flags.Strict = true, false
	b := builder{flags: flags, options: o, group: engine.Group{Stores: &store.Batch{Dry: true}}}
	defer b.group.Stores.Close()
	b.observe = func(j job.Job) {
		in := input.Load(j, &report.Log{}) // the run reports the same problems
		defer func() { _ = in.Files.Close() }()
		for _, c := range in.Configs {
			configs = append(configs, Config{Config: c, Job: j})
		}
	}
	b.build(ctx, folder)
	for i, c := range configs {
		configs[i].Remote = b.isInClone(c.Job.Folder)
	}
	log.Add(input.Filter(b.log.Problems(), func(p report.Problem) bool { return p.Severity == report.Error })...)
	return configs
}

// builder gives the calls of one evaluation to the engine.
type builder struct {
	flags   job.Job
	options Options
	// observe, if set, sees each job before it runs.
	observe func(job.Job)

	evaluation evaluation
	group      engine.Group
	log        report.Log
}

// settle builds again for as long as a run changes a value that an earlier run has
// used, as when an overlay rotates what its base refers to.
func (b *builder) settle(ctx context.Context, folder string) (items []*yaml.RNode, ok bool) {
	const maxBuilds = 8
	for builds := 1; ; builds++ {
		items, ok = b.build(ctx, folder)
		id, isOutdated := b.group.Outdated()
		if !ok || !isOutdated {
			return items, ok
		}
		if builds == maxBuilds {
			b.log.Errorf(report.Place{File: folder}, "%s changes in every build, after another config has used it; list its config before that one", id)
			return nil, false
		}
		b.group.Repeat()
		b.evaluation = evaluation{}
	}
}

func (b *builder) build(ctx context.Context, folder string) (items []*yaml.RNode, ok bool) {
	at := report.Place{File: folder}
	if !isAddress(folder) && !strings.HasPrefix(folder, "git@") {
		if folder = b.flags.Sys.Abs(folder); !Is(folder) {
			b.log.Errorf(at, "this is no folder with a kustomization.yaml; check the path, or leave out -k for plain manifests")
			return nil, false
		}
	}
	b.flags.Sys.Kustomization = folder
	b.evaluation.options = b.options
	b.evaluation.further = copies(b.flags.Configs)
	b.evaluation.run = func(c call) ([]*yaml.RNode, error) { return b.run(ctx, c) }
	items, err := b.evaluation.build(folder)
	switch {
	case errors.Is(err, errLogged):
	case err != nil:
		b.log.Errorf(at, "%v", err)
	case slices.ContainsFunc(b.group.Stores.Changed(), b.isInClone):
		b.log.Errorf(at, "a remote base would mint into its own checkout, which is thrown away, so every render would make new values; name a store with --store")
	default:
		b.group.Check(&b.log)
	}
	return items, !b.log.Failed()
}

func (b *builder) run(ctx context.Context, c call) ([]*yaml.RNode, error) {
	var log report.Log
	defer func() { b.logIn(c.folder, &log) }()
	j, err := c.job(b.flags, b.options)
	if err != nil {
		log.Errorf(input.NewResource(c.config.YNode()).At(), "%v", err)
		return nil, errLogged
	}
	if c.function != nil && !namesMintage(c.function) && c.function.Exec.Path != "" {
		log.Warnf(input.NewResource(c.config.YNode()).At(), "Mintage runs this config itself, and not the program %s; "+
			"if that program chooses the store, name the same one with --store", c.function.Exec.Path)
	}
	if b.observe != nil {
		b.observe(j)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	part := b.group.Render(ctx, j, &log)
	if part == nil {
		return nil, cmp.Or(ctx.Err(), errLogged)
	}
	return part.Items, nil
}

// logIn adds a run's problems. kustomize doesn't tell a config's file, so they
// name the kustomization's folder.
func (b *builder) logIn(folder string, log *report.Log) {
	if near, inside := system.Below(b.flags.Sys.Dir, folder); inside {
		folder = near
	}
	for _, problem := range log.Problems() {
		if problem.At.File == "" && folder != "." {
			problem.At.File = folder
		}
		b.log.Add(problem)
	}
}

func (b *builder) isInClone(path string) bool {
	return slices.ContainsFunc(b.evaluation.disk.clones, func(clone string) bool { return isWithin(path, clone) })
}

// copies lets each attempt at a build edit nodes of its own.
func copies(items []*yaml.RNode) (copied []*yaml.RNode) {
	for _, item := range items {
		copied = append(copied, item.Copy())
	}
	return copied
}
