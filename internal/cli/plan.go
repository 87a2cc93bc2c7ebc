package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/display"
	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/review"
	"mintage.dev/mintage/internal/store"
)

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [PATH | - | -k DIR]",
		Short: "Say what mint, and the render after it, would change",
		Long: `Plan lists the values that would be minted or made again, the ConfigMaps and Secrets that would
be created, changed or removed, and the workloads that would restart. A ConfigMap gets a diff.
Of a Secret it shows only the names of the changed keys, and its name without the suffix.

It compares with the output that the package holds from a run in place or that --output-dir
holds, with a Git commit (--base), or with what a cluster holds (--against). With none of these
it lists the objects whose values change, and their users. It can't see then what is deployed. An
object counts as created if the store holds none of its values, and as "created or changed" (in
JSON "change", with "mayBeNew") if it holds only values from "store set".

Plan writes nothing, takes no lock, and needs an identity only where a render does. It runs no
bash entry, and takes one with "update: true" to print what it printed last.`,
		Example: `  mintage plan -k overlays/prod
  mintage plan deploy/ --base origin/main -o markdown
  kubectl get configmaps,secrets,deployments -o yaml | mintage plan deploy/ --against -`,
	}
	p := a.newPlanner(cmd)
	exitCode := cmd.Flags().Bool("exit-code", false, "exit with 3 if anything would change")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := p.prepare(cmd.Context(), args); err != nil {
			return err
		}
		summary, err := p.preview(cmd.Context())
		if err == nil && *exitCode && !summary.IsEmpty() {
			return errFindings
		}
		return err
	}
	return cmd
}

// planner runs a target and shows how the result differs from a baseline.
type planner struct {
	*target
	format        display.Format
	base, against string
	// baseline is nil unless --base or --against gave one.
	baseline *review.Source
	// againstName is what messages call the file of --against.
	againstName string
	// manual is what "mint --due" leaves to a person.
	manual []review.Manual
	// shown holds the problems that have been printed.
	shown map[report.Problem]bool
}

func (a *app) newPlanner(cmd *cobra.Command) *planner {
	p := &planner{target: a.newTarget(cmd), format: display.Text, shown: map[report.Problem]bool{}}
	p.job.Mint, p.job.Answers = true, map[store.ID][]byte{}
	flags := cmd.Flags()
	flags.Var((*nonEmpty)(&p.base), "base", "compare with the package as it is at `GIT_REF`")
	flags.Var((*nonEmpty)(&p.against), "against", "compare with the manifests in `FILE`, as \"kubectl get -o yaml\" prints them; - is standard input")
	flags.VarP(&p.format, "output", "o", "text, markdown or json")
	cmd.MarkFlagsMutuallyExclusive("base", "against")
	return p
}

const withoutSecrets = "with MINTAGE_SECRETS or a LOK8S_SECRETS variable set, a plan can't tell what happens to Secrets"

// prepare takes the command's arguments, and reads the baseline that a flag names.
func (p *planner) prepare(ctx context.Context, args []string) error {
	if err := p.choose(args); err != nil {
		return err
	}
	var log report.Log
	if !input.OutputsSecrets(p.job) {
		log.Warnf(report.Place{}, "%s; unset them for a whole plan", withoutSecrets)
	}
	switch {
	case p.path == "-" && p.base != "":
		return usageErrorf("--base needs files in Git, not standard input; save the earlier manifests and use --against")
	case p.path == "-" && p.against == "-":
		return usageErrorf("standard input can hold the manifests or --against, not both")
	case p.base != "":
		p.baseline = baseOf(ctx, *p.target, p.base, &log)
	case p.against != "":
		p.baseline, p.againstName = p.app.clusterIn(p.against, &log)
	}
	return p.app.finish(&log)
}

// preview shows the summary of a run that can't be stored.
func (p *planner) preview(ctx context.Context) (*review.Summary, error) {
	t := *p.target
	t.job.Preview = true
	var log report.Log
	run, err := p.run(ctx, t, &log)
	if err != nil {
		return nil, err
	}
	run.Close()
	return run.summary, p.show(run.summary)
}

// reviewedPlan is a plan with its summary.
type reviewedPlan struct {
	*targetPlan
	summary        *review.Summary
	withoutDigests func(string) string
}

// run plans a target, and prints its problems. Unless it fails, the caller closes the plan.
func (p *planner) run(ctx context.Context, t target, log *report.Log) (reviewedPlan, error) {
	t.keepsEarlierOutput = p.baseline == nil
	plan := t.plan(ctx, log)
	if plan == nil {
		return reviewedPlan{}, cmp.Or(p.report(log, review.WithoutSuffixes), errReported)
	}
	next := sourceOf(plan.Plan, t.job.Namespace)
	baseline := p.baseline
	if plan.earlierOutput != nil {
		baseline = &review.Source{Items: plan.earlierOutput}
	}
	before, after := review.ReadBoth(baseline, next)
	if p.against != "" {
		review.WarnOfSlips(p.againstName, before, after, log)
	}
	run := reviewedPlan{plan, review.Summarize(valuesOf(slices.Concat(plan.Values, plan.Upkeep)), before, after), review.WithoutDigests(before, after)}
	run.summary.Manual = p.manual
	// An audit can't see a template read a value only for certain other values.
	if fixed := after.FixedWithNewValues(); len(fixed) > 0 && len(t.job.Rotations) > 0 {
		log.Errorf(report.Place{}, "%s is immutable and has a plain name, and this would change it; rotate the other values one by one", fixed[0])
	}
	err := p.report(log, run.withoutDigests)
	if err != nil {
		plan.Close()
	}
	return run, err
}

// report prints the problems that are new, without the suffixes of Secrets: the
// log of a plan is as public as the plan.
func (p *planner) report(log *report.Log, clean func(string) string) error {
	var news report.Log
	for _, problem := range log.Problems() {
		problem.Message, problem.At.Resource.Name = clean(problem.Message), clean(problem.At.Resource.Name)
		if !p.shown[problem] {
			p.shown[problem] = true
			news.Add(problem)
		}
	}
	return p.app.finish(&news)
}

func (p *planner) show(summary *review.Summary) error {
	return summary.Write(p.app.stdout, p.format, p.app.terminal())
}

// sourceOf returns a plan's output, with what the run knows about it.
func sourceOf(plan *engine.Plan, namespace string) review.Source {
	source := review.Source{Items: plan.Items, Namespace: namespace, Table: plan.References, Sealed: plan.Sealed}
	for _, o := range plan.Objects {
		source.Fresh = append(source.Fresh, review.Fresh{
			Kind: o.Kind, Namespace: o.Namespace, FullName: o.FullName, Keys: o.Keys,
			IsNew: o.Age == engine.AgeNew, MayBeNew: o.Age == engine.AgeUnknown,
		})
	}
	return source
}

func valuesOf(changes []store.Change) []review.Value {
	var values []review.Value
	for _, c := range changes {
		values = append(values, review.Value{Namespace: c.Normal().Namespace, Secret: c.Name, Key: c.Key, Action: c.Action, Reason: c.Reason})
	}
	return values
}
