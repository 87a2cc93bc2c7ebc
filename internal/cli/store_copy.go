package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/vault/address"
)

func (c *storeCLI) copyCommand() *cobra.Command {
	var recipients []string
	cmd := &cobra.Command{
		Use:   "copy FROM TO",
		Short: "Copy a whole store to a folder, a package or Vault",
		Long: `Copy every value with its history, and the store's id, to a new store, and verify the copy by
reading it back. FROM stays as it is. TO is created, and must not hold values yet.

Each is a folder, the .yaml file of a Store resource, or vault://MOUNT/PATH. An encrypted store
stays encrypted and needs no identity, except that in Vault values are decrypted, so that other
programs can read them. --recipient encrypts the copy, wherever it goes.

Run it where the configs are, or give --root: they tell which values to withhold in Vault.`,
		Example: `  mintage store copy .mintage/store vault://secret/shop/prod
  mintage store copy vault://secret/shop/prod backup --recipient age1…`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.stores.Flags.Store != "" || c.namespace != "" || args[0] == "" || args[1] == "" {
				return usageErrorf("copy takes two whole stores as its arguments, and neither --store nor -n")
			}
			return c.copyStore(cmd.Context(), args[0], args[1], recipients)
		},
	}
	addRecipientFlag(cmd, &recipients)
	return cmd
}

func (c *storeCLI) copyStore(ctx context.Context, from, to string, recipients []string) error {
	plain := address.IsStore(to) && len(recipients) == 0
	original, err := c.export(ctx, from, plain)
	if err != nil {
		return err
	}
	target, err := c.stores.ToCopyInto(to, recipients)
	if err != nil {
		return err
	}
	var written store.Copy
	err = c.commit(ctx, target, func(ed *store.Editor) (err error) {
		written, err = ed.Receive(original, recipients)
		return err
	})
	if err != nil {
		return err
	}
	for _, check := range []struct {
		place string
		plain bool
		want  store.Copy
	}{{to, false, written}, {from, plain, original}} {
		found, err := c.export(ctx, check.place, check.plain)
		if err == nil {
			err = check.want.Verify(found)
		}
		if err != nil {
			return fmt.Errorf("the copy is written, but reading %s again doesn't confirm it: %w; "+
				"stop whatever uses the two stores, delete the copy, and copy again", check.place, err)
		}
	}
	fmt.Fprintf(c.stdout, "entries copied and verified: %d\n", len(written.Entries()))
	fmt.Fprintf(c.stderr, "%s is unchanged. Have every render use %s from now on, and then delete the old store, so that the two can't drift apart.\n", from, to)
	return nil
}

func (c *storeCLI) export(ctx context.Context, place string, plain bool) (store.Copy, error) {
	o := c.stores.Options()
	o.Dir = place
	target, err := c.stores.Find(o)
	if err != nil {
		return store.Copy{}, err
	}
	return target.Open().Export(ctx, plain)
}
