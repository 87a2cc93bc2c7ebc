package cli

import (
	"context"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/audit"
	"mintage.dev/mintage/internal/display"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/review"
)

func (a *app) auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit [PATH | - | -k DIR]",
		Short: "List the stored values, who uses them, and which are due",
		Long: `Audit lists every value that the configs keep in their store: its Secret, key, source, age and
end, the workloads that use it or something made from it, and whether it is due. It shows no
value, needs no identity, and writes nothing.

A value is due when it is older than its generator's maxAge (in JSON the reason is "maxAge"), when
it is a certificate or token within renewBefore of its end ("renewBefore"), or when a recipient
who could read it, in the store or in its sealed Secret, has been removed ("recipient"). No render
changes a value for being due: "mintage mint --due" does.`,
		Example: `  mintage audit -k overlays/prod
  mintage audit deploy/ --exit-code -o markdown`,
	}
	t, format := a.newTarget(cmd), display.Text
	cmd.Flags().VarP(&format, "output", "o", "text, markdown or json")
	exitCode := cmd.Flags().Bool("exit-code", false, "exit with 3 if any value is due")
	for _, unused := range []string{"in-place", "output-dir", "frozen"} {
		_ = cmd.Flags().MarkHidden(unused) // so that one set of flags serves every command
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := t.choose(args); err != nil {
			return err
		}
		var log report.Log
		found := auditOf(cmd.Context(), *t, &log)
		if err := a.finish(&log); err != nil {
			return err
		}
		err := found.Write(a.stdout, format, a.terminal())
		if err == nil && *exitCode && found.Due() > 0 {
			return errFindings
		}
		return err
	}
	return cmd
}

// auditOf returns nil after logging an error.
func auditOf(ctx context.Context, t target, log *report.Log) *audit.Report {
	isStrict := t.job.Strict
	t.job.Preview, t.job.Audit, t.job.Strict, t.inPlace, t.outDir = true, true, false, false, ""
	// The run's warnings are about an output that nobody gets.
	var problems report.Log
	plan := t.plan(ctx, &problems)
	if plan == nil {
		log.Add(problems.Problems()...)
		return nil
	}
	defer plan.Close()
	found := audit.Of(ctx, plan.Plan, review.Read(sourceOf(plan.Plan, t.job.Namespace)), t.job.Sys, log)
	if found != nil && len(found.Values) == 0 { // they may say why, as when -k was forgotten
		log.Add(problems.Problems()...)
	}
	if isStrict && log.Has(report.Warning) {
		log.Errorf(report.Place{}, "warnings fail a strict run; fix what they report, or drop --strict")
	}
	return found
}
