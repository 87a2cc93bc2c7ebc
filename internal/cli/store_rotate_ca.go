package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/rollover"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// afterStep says what each step has brought about, and what to deploy before the next.
var afterStep = map[store.Step]string{
	store.StepTrust: "Every bundle and trust store now gets the old CA and the new one. The old one still signs.\n" +
		"Render and deploy everything that trusts this CA, and wait until all of it has restarted.\nThen repeat this command with --step sign.",
	store.StepSign: "The new CA now signs. Bundles and trust stores still get both.\n" +
		"Render (or run `mintage mint`) to issue every certificate below it again, deploy those, and wait until no Pod uses an old one.\nThen repeat this command with --step retire.",
	store.StepRetire: "Bundles and trust stores now get only the new CA.\nRender and deploy everything that trusts this CA. That ends the replacement.",
}

func (c *storeCLI) rotateCACommand() *cobra.Command {
	var step, algorithm string
	cmd := &cobra.Command{
		Use:   "rotate-ca NAME --step trust|sign|retire",
		Short: "Replace a CA in three deployments, without an outage",
		Long: `Replace a CA, and the intermediate CAs below it, in three steps. Render and deploy after each.

  trust   mints the new CA, and puts both in every bundle and trust store
  sign    has the new CA issue everything below it
  retire  drops the old CA

A step can be repeated but not skipped, and "restore NAME" undoes the last one. The new CA has the
subject, constraints and duration of the old one. An encrypted store needs an identity.`,
		Example: "  mintage store rotate-ca root --step trust",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := c.entry(args...)
			request := rollover.Request{Sys: c.sys, CA: id, Step: store.Step(step), Algorithm: algorithm}
			switch {
			case err != nil:
				return err
			case afterStep[request.Step] == "":
				return usageErrorf("give --step trust, sign or retire, in that order")
			case !slices.Contains([]string{"", spec.RSA, spec.ECDSA, spec.Ed25519}, algorithm):
				return usageErrorf("--algorithm is rsa, ecdsa or ed25519")
			case algorithm != "" && request.Step != store.StepTrust:
				return usageErrorf("--algorithm goes only with --step trust, which mints the key")
			}
			var result rollover.Result
			err = c.change(cmd.Context(), func(ed *store.Editor) (err error) {
				result, err = rollover.Take(ed, request)
				return err
			})
			if err == nil {
				c.printStep(request.Step, result)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&step, "step", "", "the `step` to take: trust, sign or retire")
	cmd.Flags().StringVar(&algorithm, "algorithm", "", "the `algorithm` of the named CA's new key: rsa, ecdsa or ed25519 (default: that of the old one)")
	return cmd
}

func (c *storeCLI) printStep(step store.Step, result rollover.Result) {
	verbs := map[store.Step]string{store.StepTrust: "minted a successor of", store.StepSign: "replaced", store.StepRetire: "retired the predecessor of"}
	if c.printOutcome(verbs[step], result.Outcome); len(result.Changed) == 0 {
		fmt.Fprintf(c.stdout, "The step %s was already taken, so nothing has changed.\n", step)
	}
	fmt.Fprintln(c.stdout, afterStep[step])
	for _, id := range result.Unissued {
		if id.Key == spec.TLSCertKey {
			c.warn(fmt.Sprintf("no render has issued %s since the step sign, so whatever uses it still has a certificate of the old CA; "+
				"unless it is unused, undo this with %s, and render and deploy first", id, result.Undo))
		}
	}
}
