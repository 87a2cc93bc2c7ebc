package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/gc"
)

func (p *plugin) gcCommand() *cobra.Command {
	var o gc.Options
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Delete the generations that nothing names any more",
		Long: `Delete the generated ConfigMaps, Secrets and SealedSecrets that nothing names
any more.

A generation is kept while any object in the cluster names it, the revisions
that a rollback needs included, while it is the newest of its name, and until it
has been unused for --grace. Without --yes, gc only prints its plan.

gc always keeps what the current revision and running Pods use. By default it
also keeps what any older revision uses. --history N keeps only N older
revisions, so that rotated passwords don't linger.

If a kind can't be listed, gc deletes and marks nothing, names the kind and
exits with 1. The usual cause is an aggregated API that is down, for which there
is --ignore-kind '*.metrics.k8s.io'. An ignored kind still counts when it can be
listed. Kubernetes' own admin role lacks two kinds, so its holders need:

  --namespace-only --ignore-kind podtemplates --ignore-kind csistoragecapacities

With --namespace-only, gc doesn't see Helm records that are stored in another
namespace, as with Flux's storageNamespace.`,
		Example: `  kubectl mintage gc                    # the plan for this namespace
  kubectl mintage gc -A --yes           # carry it out everywhere
  kubectl mintage gc --history 2 --yes  # keep two revisions back, not all`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if o.Namespace, err = p.namespace(); err != nil {
				return err
			}
			if err := o.Validate(); err != nil {
				return cluster.UsageErrorf("%w", err)
			}
			config, err := p.kube.ToRESTConfig()
			if err != nil {
				return err
			}
			result, err := p.collect(cmd.Context(), config, o)
			if result == nil {
				return err
			}
			return errors.Join(err, p.printCollection(result, o.Namespace))
		},
	}
	p.addCommonFlags(cmd)
	o.AddFlags(cmd.Flags())
	cmd.Flags().BoolVarP(&o.Write, "yes", "y", false, "carry out the plan")
	return cmd
}

func (p *plugin) collect(ctx context.Context, config *rest.Config, o gc.Options) (*gc.Result, error) {
	ctx, release := cluster.UntilSignal(ctx)
	defer release()
	cancelNotice := context.AfterFunc(ctx, func() {
		fmt.Fprintln(p.ErrOut, "stopping, after a last check that nothing deleted has a new user")
	})
	defer cancelNotice()
	return gc.Run(ctx, config, p.sys, o)
}

func (p *plugin) printCollection(result *gc.Result, namespace string) error {
	t := newTable("ACTION", "OBJECT", "REASON")
	for _, change := range result.Changes {
		t.add(change.Namespace, string(change.Action), change.String(), change.Reason)
	}
	if err := p.print(result, t, result.Warnings); err != nil {
		return err
	}

	var done, planned []string
	for _, a := range []struct {
		action gc.Action
		past   string
	}{{gc.Delete, "deleted"}, {gc.Restore, "restored"}, {gc.Mark, "marked"}, {gc.Unmark, "unmarked"}, {gc.Keep, "kept"}} {
		if n := result.Count(a.action); n > 0 {
			done, planned = append(done, fmt.Sprintf("%d %s", n, a.past)), append(planned, fmt.Sprintf("%d to %s", n, a.action))
		}
	}
	switch {
	case len(result.Changes) == 0:
		p.summarize("No generations in %s.", where(namespace))
	case result.Written:
		p.summarize("%s.", strings.Join(done, ", "))
	case result.Count(gc.Keep) == len(result.Changes):
		p.summarize("Plan: %s.", planned[0])
	default:
		p.summarize("Plan: %s. Nothing was changed; add --yes to carry it out.", strings.Join(planned, ", "))
	}
	return nil
}
