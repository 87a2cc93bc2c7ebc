package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/store"
)

func (c *storeCLI) encryptCommand() *cobra.Command {
	return c.recoding((*store.Editor).Encrypt, &cobra.Command{
		Use:   "encrypt --recipient KEY...",
		Short: "Encrypt a store, so that it can be committed",
		Long: `Turn every value, earlier ones too, into an .age file for the recipients. From then on minting
needs no key, and reading needs one of theirs. It is safe to interrupt and run again.

The plain files are deleted, but they can't be scrubbed from the disk, from backups or from Git's
history.`,
		Example: `  mintage store encrypt --recipient age1… --recipient "$(cat ~/.ssh/id_ed25519.pub)"`,
	})
}

func (c *storeCLI) rekeyCommand() *cobra.Command {
	return c.recoding((*store.Editor).Rekey, &cobra.Command{
		Use:   "rekey --recipient KEY...",
		Short: "Change the recipients of an encrypted store",
		Long: `Encrypt every value anew, for just the recipients given: name those who stay, too. It needs an
identity, and is safe to interrupt and run again. The values themselves don't change.`,
		Example: "  mintage store rekey --identity key.txt --recipient age1… --recipient age1…",
	})
}

func (c *storeCLI) recoding(recode func(*store.Editor, []string) (store.Recoded, error), cmd *cobra.Command) *cobra.Command {
	var recipients []string
	addRecipientFlag(cmd, &recipients)
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(recipients) == 0 {
			return usageErrorf("give at least one --recipient")
		}
		return c.recode(cmd.Context(), recipients, func(ed *store.Editor) (store.Recoded, error) { return recode(ed, recipients) })
	}
	return cmd
}

// recode encrypts the store anew, and says what that did. given are the
// recipients of the command line.
func (c *storeCLI) recode(ctx context.Context, given []string, recode func(*store.Editor) (store.Recoded, error)) error {
	o := c.stores.Options()
	o.GivenRecipients = given
	target, err := c.stores.Find(o)
	if err != nil {
		return err
	}
	var done store.Recoded
	err = c.commit(ctx, target, func(ed *store.Editor) (err error) {
		done, err = recode(ed)
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprintln(c.stdout, "files encrypted:", done.Files)
	for _, recipient := range done.Removed {
		c.warn("removed " + recipient + ", who has seen the values and can still open earlier commits; " +
			`rotate them with "mintage mint --due" in each package that uses the store`)
	}
	if target.PackageDir != "" {
		fmt.Fprintln(c.stderr, "Put the same recipients in the config.")
	}
	return nil
}

func addRecipientFlag(cmd *cobra.Command, recipients *[]string) {
	cmd.Flags().StringArrayVarP(recipients, "recipient", "r", nil, "an age or SSH public `key` to encrypt for; repeat it for each")
}
