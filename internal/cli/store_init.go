package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/discover"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/vault/address"
)

func (c *storeCLI) initCommand() *cobra.Command {
	var (
		id, given  string
		inPackage  bool
		recipients []string
	)
	cmd := &cobra.Command{
		Use:   "init [DIR | vault://MOUNT/PATH]",
		Short: "Create a store",
		Long: `Create a store in DIR, in Vault, or where the other commands look for one, and print the storeId
line for the config. A config with that line fails against any other store.

A store that exists keeps its values and its id; one without an id gets one.`,
		Example: `  mintage store init
  mintage store init ../secrets/prod --id shop-prod
  mintage store init vault://secret/shop/prod
  mintage store init --package --recipient age1…`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o := c.stores.Options()
			o.GivenRecipients = recipients
			if len(args) > 0 {
				if c.stores.Flags.Store != "" {
					return usageErrorf("give DIR or --store, not both")
				}
				o.Dir = args[0]
			}
			find := c.stores.ToCreate
			if inPackage && address.IsStore(o.Dir) {
				return usageErrorf("--package needs a package's folder, not a path in Vault")
			} else if inPackage {
				find = c.stores.ToCreateInPackage
			}
			target, err := find(o)
			if err != nil {
				return err
			}
			err = c.commit(cmd.Context(), target, func(ed *store.Editor) error {
				if len(recipients) > 0 {
					if _, err := ed.Encrypt(recipients); err != nil {
						return err
					}
				}
				err := ed.Init(given)
				id = ed.ID()
				return err
			})
			if err != nil {
				return err
			}
			c.printInit(target, id)
			return nil
		},
	}
	cmd.Flags().StringVar(&given, "id", "", "the store's `id` (default random)")
	cmd.Flags().BoolVar(&inPackage, "package", false, "write a Store resource into the package at DIR, for store: package")
	addRecipientFlag(cmd, &recipients)
	return cmd
}

func (c *storeCLI) printInit(target *discover.Target, id string) {
	if target.PackageDir != "" {
		fmt.Fprintf(c.stderr, "The Store is in %s. Add to the config \"store: package\" and:\n", target.PackageDir)
	} else if dir, _ := store.Locate(target.Options); address.IsStore(dir) && target.Options.Configured.Name == "" {
		fmt.Fprintf(c.stderr, "The store is in Vault. Name it in MINTAGE_STORE or in the config, as \"store: %s\". Add to the config:\n", dir)
	} else {
		fmt.Fprintf(c.stderr, "The store is in %s. Add to the config:\n", dir)
	}
	if node.String(id).Style != 0 {
		id = `"` + id + `"`
	}
	fmt.Fprintln(c.stdout, "storeId:", id)
	fmt.Fprintln(c.stderr, `For production, add "frozen: true" too. No render then mints, and "mintage mint" does after showing its plan.`)
}

func (c *storeCLI) adoptCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "adopt",
		Short: "Declare the values in a package's Store to be its own",
		Long: `A Store refuses values that arrived from an upstream package, since whoever can read that
package knows them. If they are in fact yours, as when the upstream has only moved to another
address, this makes the package their owner.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o := c.stores.Options()
			o.AcceptForeign = true
			target, err := c.stores.Find(o)
			if err != nil {
				return err
			}
			var adopted []store.ID
			err = c.commit(cmd.Context(), target, func(ed *store.Editor) (err error) {
				adopted, err = ed.Adopt()
				return err
			})
			if err == nil {
				c.printEntries("adopted", adopted)
			}
			return err
		},
	}
}
