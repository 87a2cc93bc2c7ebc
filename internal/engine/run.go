package engine

import (
	"context"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/vault"
)

// A Check logs an error if a plan must not be committed.
type Check func(context.Context, job.Job, *Plan, *report.Log)

// Run renders a job and commits it. It returns the output, or nil after logging an error.
func Run(ctx context.Context, j job.Job, log *report.Log, checks ...Check) (items []*yaml.RNode) {
	j.Disown(launchOf(j))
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
		for _, check := range checks {
			check(ctx, j, plan, log)
		}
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

// launchOf returns how the repository may have had the job's host start it.
func launchOf(j job.Job) job.Launch {
	launch := job.LaunchIn(j.FunctionConfig)
	for _, item := range j.Items {
		if node.Text(item.YNode(), "kind") == "Kptfile" {
			launch = append(launch, job.LaunchIn(item)...)
		}
	}
	return launch
}

// Retry calls attempt, which renders and commits, until no other run commits to a
// store in Vault before it. Only the last attempt's problems and error are logged.
func Retry(ctx context.Context, log *report.Log, attempt func(*report.Log) error) {
	var last *report.Log
	err := store.Retry(ctx, func() error {
		last = &report.Log{}
		return attempt(last)
	})
	if log.Add(last.Problems()...); err != nil {
		log.Errorf(report.Place{}, "%v", err)
	}
}

// withOwnNodes returns a job that can be rendered without editing j's nodes.
func withOwnNodes(j job.Job) job.Job {
	clone := func(items ...*yaml.RNode) (clones []*yaml.RNode) {
		for _, item := range items {
			clones = append(clones, yaml.NewRNode(node.Clone(item.YNode())))
		}
		return clones
	}
	if j.Items, j.Configs = clone(j.Items...), clone(j.Configs...); j.FunctionConfig != nil {
		j.FunctionConfig = clone(j.FunctionConfig)[0]
	}
	return j
}
