package kustomization

import (
	"context"

	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// CheckEarlierRuns is for a job that the kustomize program has started. It logs an
// error if the plan replaces a value that an earlier config of the build has put out.
// Each config has a process of its own there, so this previews the build up to the job.
func CheckEarlierRuns(ctx context.Context, j job.Job, plan *engine.Plan, log *report.Log) {
	if j.Sys.Kustomization == "" || !plan.ReplacesValues() {
		return
	}
	own, top := j.FunctionConfig, host.OutermostKustomization(j.Sys)
	if own == nil {
		own = j.Configs[0]
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	b := builder{
		flags:   job.Job{Sys: j.Sys, Identity: absolute(j.Sys, j.Identity), Preview: true},
		options: Options{LocalOnly: true, LoadAnywhere: true},
		group:   engine.Group{Stores: &store.Batch{Dry: true}},
	}
	defer b.group.Stores.Close()
	b.observe = func(next job.Job) {
		if next.FunctionConfig == nil || host.IDOf(next.FunctionConfig.YNode()) != host.IDOf(own.YNode()) ||
			system.WithoutLinks(next.Folder) != system.WithoutLinks(j.Sys.Dir) {
			return
		}
		if id, ok := b.group.HasRead(plan); ok {
			log.Errorf(report.Place{}, "this config replaces %s, and an earlier config of the build has already put out the old value; "+
				"nothing was stored, so run `%s` and build again, or list this config before that one", id, shell.Join("mintage", "mint", "-k", top))
		}
		stop()
	}
	b.build(ctx, top)
}
