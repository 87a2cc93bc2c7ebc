package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/keys"
	"mintage.dev/mintage/internal/store"
)

func (c *storeCLI) recipientsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recipients",
		Short: "List, add or remove the recipients of an encrypted store",
		Long: `Print the public keys that can open the store, one on each line. That needs no identity.

A recipient is whatever age takes: an X25519 or post-quantum key, an Ed25519 or RSA SSH key, or
the key of a plugin, such as a YubiKey's. A store can't mix post-quantum recipients with others.`,
		Args: cobra.NoArgs,
		RunE: c.listRecipients,
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "list",
		Short: "Print the recipients",
		Args:  cobra.NoArgs,
		RunE:  c.listRecipients,
	}, &cobra.Command{
		Use:     "add KEY...",
		Short:   "Let more public keys open the store",
		Long:    "Encrypt every value anew, earlier ones too, for the present recipients and these. It needs an identity.",
		Example: `  mintage store recipients add age1… "$(cat colleague.pub)"`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, added []string) error {
			return c.recode(cmd.Context(), added, func(ed *store.Editor) (store.Recoded, error) {
				return ed.Rekey(append(ed.Recipients(), added...))
			})
		},
	}, &cobra.Command{
		Use:   "remove KEY...",
		Short: "Take public keys off the store",
		Long: `Encrypt every value anew for the other recipients. It needs an identity. The values don't change,
and whoever is removed can still open earlier commits, so rotate them afterwards.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, removed []string) error {
			return c.recode(cmd.Context(), nil, func(ed *store.Editor) (store.Recoded, error) {
				others, err := recipientsWithout(ed, removed)
				if err != nil {
					return store.Recoded{}, err
				}
				return ed.Rekey(others)
			})
		},
	})
	return cmd
}

func (c *storeCLI) listRecipients(cmd *cobra.Command, _ []string) error {
	var recipients []string
	var hints store.Hints
	err := c.view(cmd.Context(), func(ed *store.Editor) error {
		recipients, hints = ed.Recipients(), ed.Hints()
		return nil
	})
	if err == nil && len(recipients) == 0 {
		fmt.Fprintf(c.stderr, "The store is not encrypted; %s gives it a recipient.\n", hints.Command("encrypt", "--recipient", "KEY"))
	}
	for _, recipient := range recipients {
		fmt.Fprintln(c.stdout, recipient)
	}
	return err
}

func recipientsWithout(ed *store.Editor, removed []string) ([]string, error) {
	present := ed.Recipients()
	removed, _, err := keys.ParseRecipients(removed)
	if err != nil {
		return nil, err
	}
	for _, recipient := range removed {
		if !slices.Contains(present, recipient) {
			return nil, fmt.Errorf("%s is not a recipient, and nothing was changed; %s lists them", recipient, ed.Hints().Command("recipients"))
		}
	}
	if len(removed) == len(present) {
		return nil, errors.New("nobody could open the store without its last recipient; add another first")
	}
	return slices.DeleteFunc(present, func(recipient string) bool { return slices.Contains(removed, recipient) }), nil
}
