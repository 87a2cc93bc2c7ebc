package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/rollover"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

func (c *storeCLI) rotateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rotate NAME [KEY]",
		Short: "Retire a value, so that the next run mints another",
		Long: `Retire the value of a key, or of all of a Secret's keys, and whatever was composed from it or
signed by it, in any package. The next run mints them anew. A key and its certificate go
together, as do the parts of an htpasswd line. A key that a config under the root lists as
supplied is never retired, since nothing could mint it: replace it with "store set".

The old values are kept for "get --previous" and "restore". For a rotation that is reviewed
like any other commit, put a rotate token in the config instead. To replace a CA without an
outage, use "mintage store rotate-ca".

Run this in the folder that you render. From elsewhere it can't see which keys are supplied, and
retires those too, with a warning. A value that was imported or set has no inputs on record, so it
is not listed as made from the old value, but the next run makes it again all the same.`,
		Example: "  mintage store rotate db password -n shop",
		Args:    cobra.RangeArgs(1, 2),
		RunE:    c.changeEntries("retired", c.rotate),
	}
}

// rotate goes by the configs under the root for the values that came from outside.
func (c *storeCLI) rotate(ctx context.Context, ed *store.Editor, id store.ID) (store.Outcome, error) {
	origins := sync.OnceValue(func() map[store.ID]generators.Origin {
		return generators.Origins(c.stores.RootConfigs(ctx).Generators())
	})
	var spared []error
	hasSigned := rollover.HasSigned(ed, id)
	outcome, err := ed.RotateExcept(id, func(given store.ID) bool {
		set := ed.Hints().Entry("set", given)
		switch origins()[given.Normal()] {
		case generators.Supplied:
			spared = append(spared, fmt.Errorf("%s is supplied from outside, so it is not rotated; get a new value, and store it with %s", given, set))
			return true
		case generators.Unknown:
			c.warn(fmt.Sprintf("%s came from outside, and no config here can mint it; "+
				"if the next run lacks it, store a new value with %s, or undo this with %s", given, set, ed.Hints().Entry("restore", given)))
		}
		return false
	})
	if err == nil && len(outcome.Changed) == 0 {
		return outcome, errors.Join(spared...)
	}
	if err == nil && slices.ContainsFunc(outcome.Changed, isCACert) && (hasSigned || slices.ContainsFunc(outcome.Retired, isCert)) {
		c.warn(fmt.Sprintf("this replaces a CA and what it signed at once, so old and new Pods will reject each other during the rollout; "+
			"to replace it without an outage, undo this with %s, and run %s", ed.Hints().Entry("restore", id), ed.Hints().RotateCA(id)))
	}
	for _, reason := range spared {
		c.warn(reason.Error())
	}
	return outcome, err
}

func isCACert(id store.ID) bool { return id.Key == spec.CACertKey }

func isCert(id store.ID) bool { return isCACert(id) || id.Key == spec.TLSCertKey }

func (c *storeCLI) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore NAME [KEY]",
		Short: "Undo the last rotate, rotate-ca, set, import or prune",
		Long: `Undo the last command that changed a key, or any of a Secret's keys. Whatever was made from
the old value comes back with it. The value that gives way is kept: "get --previous" prints it.`,
		Example: "  mintage store restore db password -n shop",
		Args:    cobra.RangeArgs(1, 2),
		RunE: c.changeEntries("restored", func(_ context.Context, ed *store.Editor, id store.ID) (store.Outcome, error) {
			return ed.Restore(id)
		}),
	}
}

func (c *storeCLI) changeEntries(verb string, do func(context.Context, *store.Editor, store.ID) (store.Outcome, error)) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		id, err := c.entry(args...)
		if err != nil {
			return err
		}
		var outcome store.Outcome
		err = c.change(cmd.Context(), func(ed *store.Editor) (err error) {
			outcome, err = do(cmd.Context(), ed, id)
			return err
		})
		if err == nil {
			c.printOutcome(verb, outcome)
		}
		return err
	}
}
