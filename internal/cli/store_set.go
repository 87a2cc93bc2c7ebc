package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/rollover"
	"mintage.dev/mintage/internal/store"
)

func (c *storeCLI) setCommand() *cobra.Command {
	var allowEmpty bool
	var token string
	cmd := &cobra.Command{
		Use:   "set NAME KEY",
		Short: "Store a value from standard input or a hidden prompt",
		Long: `Store the exact bytes of standard input, or on a terminal what is typed at a hidden prompt.
The old value is kept for "restore". Whatever was composed from it or signed by it is retired.

NAME and the namespace are those that the config writes, without an overlay's prefix. An entry
that no config under the root uses is stored too, with a warning.`,
		Example: `  mintage store set mail API_KEY
  mintage store set shop-tls tls.key < tls.key`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 2 {
				return errors.New("a value is never an argument, where others could see it; give it on standard input")
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := c.entry(args...)
			if err != nil {
				return err
			}
			value, err := c.readValue(id)
			switch {
			case err != nil:
				return fmt.Errorf("the value can't be read: %w", err)
			case len(value) == 0 && !allowEmpty:
				return errors.New("the value is empty, so nothing was stored; if that is meant, add --allow-empty")
			case len(value) > maxValueSize:
				return errors.New("the value is over 1 MiB, more than a Secret can hold; nothing was stored")
			}
			given := store.Given{ID: id, Bytes: value, Token: token, ConfigTokens: c.configTokens(cmd.Context())}
			var outcome store.Outcome
			var resumed []store.ID
			var hints store.Hints
			err = c.change(cmd.Context(), func(ed *store.Editor) (err error) {
				if outcome, err = ed.Set(given); err == nil {
					resumed, err = rollover.Resume(ed, outcome.Changed)
				}
				hints = ed.Hints()
				return err
			})
			if err != nil {
				return err
			}
			if len(value) > 0 && bytes.IndexByte(value, '\n') == len(value)-1 {
				c.warn("the value ends in a line break, which was stored too; to store a value without one, pipe it from printf %s")
			}
			c.warnIfUnused(cmd.Context(), id, hints)
			if len(outcome.Changed) == 0 {
				fmt.Fprintln(c.stdout, "unchanged", id)
			}
			c.printOutcome("set", outcome)
			for _, ca := range resumed {
				fmt.Fprintf(c.stdout, "This is the new key of a replacement, which goes on from the step sign. "+
					"Once no Pod uses an old certificate, finish with rotate-ca %s/%s --step retire.\n", ca.Name, ca.Normal().Namespace)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&allowEmpty, "allow-empty", false, "store the value even if it is empty")
	cmd.Flags().StringVar(&token, "token", "", "the rotate `token` that is to select the value (default: its latest, or for a new entry the config's)")
	c.stores.Flags.AddVarFlag(cmd.Flags())
	return cmd
}

func (c *storeCLI) warnIfUnused(ctx context.Context, id store.ID, hints store.Hints) {
	configs := c.stores.RootConfigs(ctx)
	meant, isUnused := configs.Unused(ctx, id)
	if !isUnused {
		return
	}
	advice := "give the name, namespace and key as the config writes them"
	if meant.Name != "" {
		advice = fmt.Sprintf("if you meant %s, give the value to %s", meant, hints.Entry("set", meant))
	}
	c.warn(fmt.Sprintf("%s is stored, but no config under %s uses it; %s", id, configs.Root, advice))
}

// configTokens returns the function for store.Given.ConfigTokens. It reads the configs
// when it is first called.
func (c *storeCLI) configTokens(ctx context.Context) func(store.ID) []string {
	warned := false
	return func(id store.ID) []string {
		configs := c.stores.RootConfigs(ctx)
		tokens := configs.Tokens(id)
		if len(tokens) == 0 && configs.Incomplete && !warned {
			warned = true
			c.warn("not every config under " + configs.Root + " can be read, so a rotate token may have been missed; if the key has one, run this again with --token")
		}
		return tokens
	}
}
