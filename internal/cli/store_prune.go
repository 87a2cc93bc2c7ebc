package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/discover"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store"
)

func (c *storeCLI) pruneCommand() *cobra.Command {
	var yes, purge bool
	var built []string
	var k kustomizeFlags
	cmd := &cobra.Command{
		Use:   "prune [PATH...] [-k DIR]...",
		Short: "List or retire the entries that no config needs",
		Long: `List the entries that nothing under the paths needs. Name every package that uses the store.
Each kustomization there is built, and nothing is retired unless all of them build. -k builds just
one, and may fetch remote bases. A one-off of "kpt fn eval" leaves no config, so its entries are listed.

--yes retires the listed entries. A render that needs one after all gets it back. --purge erases all
of the store's retired values for good, also those that rotations left behind; a render that needs a
purged entry fails. -n limits --yes to a namespace.`,
		Example: `  mintage store prune apps/ platform/
  mintage store prune -k overlays/prod --yes --purge`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths)+len(built) == 0 {
				return usageErrorf("give at least one PATH, or -k")
			}
			if purge && c.namespace != "" {
				return usageErrorf("--purge erases retired values in every namespace of the store; leave out -n")
			}
			var log report.Log
			needs := c.stores.NeedsOf(cmd.Context(), paths, built, k.build, &log)
			if log.Failed() {
				log.Errorf(report.Place{}, "nothing was retired, since it is not known what is needed; fix the errors above, or name just the folders that you deploy")
			}
			if err := c.finish(&log); err != nil {
				return err
			}
			if err := c.stores.Follow(needs); err != nil {
				return err
			}
			p := &pruning{namespace: c.namespace, yes: yes, purge: purge, needs: needs}
			run := c.view
			if yes || purge {
				run = c.change
			}
			if err := run(cmd.Context(), p.run); err != nil {
				return err
			}
			c.printPruning(p)
			return nil
		},
	}
	cmd.Flags().StringArrayVarP(&built, "kustomize", "k", nil, "keep what the kustomization in `DIR` needs; may be repeated")
	k.addBuildFlags(cmd.Flags())
	cmd.Flags().BoolVar(&yes, "yes", false, "retire the entries that are listed")
	cmd.Flags().BoolVar(&purge, "purge", false, "erase every retired value for good")
	c.stores.Flags.AddVarFlag(cmd.Flags())
	return cmd
}

type pruning struct {
	namespace  string
	yes, purge bool
	needs      discover.Needs

	unneeded, purged []store.ID
}

func (p *pruning) run(ed *store.Editor) (err error) {
	if err := p.needs.Check(ed); err != nil {
		return err
	}
	if p.unneeded, err = ed.Unneeded(p.needs.Entries); err != nil {
		return err
	}
	p.unneeded = slices.DeleteFunc(p.unneeded, func(id store.ID) bool { return p.namespace != "" && id.Namespace != p.namespace })
	if p.yes {
		ed.Prune(p.unneeded)
	}
	if p.purge {
		p.purged, err = ed.Purge(p.needs.Entries)
	}
	return err
}

func (c *storeCLI) printPruning(p *pruning) {
	switch {
	case len(p.unneeded) == 0:
		fmt.Fprintln(c.stderr, "Every entry is needed.")
	case p.yes:
		c.printEntries("retired", p.unneeded)
	default:
		c.printEntries("unneeded", p.unneeded)
		fmt.Fprintln(c.stderr, "Add --yes to retire these.")
	}
	c.printEntries("erased the retired values of", p.purged)
}
