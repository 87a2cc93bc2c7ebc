package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/store"
)

func (c *storeCLI) moveCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "move NAME[/NAMESPACE] NEW[/NAMESPACE]",
		Short: "Keep the values of a renamed generator",
		Long: `Give all entries of a generator, with their history, to its new name. Without this, a rename
mints anew. NEW stays in the old namespace unless it names another. From then on a render that
still needs the old name fails, and says where the values went.`,
		Example: `  mintage store move db postgres -n shop
  mintage store move db/default db/shop`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			from, err := c.entry(args[0])
			if err != nil {
				return err
			}
			to, err := c.entry(args[1])
			if err != nil {
				return err
			}
			to.Namespace = cmp.Or(to.Namespace, from.Namespace)
			var moved []store.ID
			err = c.change(cmd.Context(), func(ed *store.Editor) (err error) {
				moved, err = ed.Move(from, to, force)
				return err
			})
			if err != nil {
				return err
			}
			for _, id := range moved {
				from.Key = id.Key
				c.printEntries("moved "+from.String()+" to", []store.ID{id})
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace the values that a run has minted under the new name since the rename")
	return cmd
}
