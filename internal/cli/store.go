package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/discover"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/vault/address"
)

// storeCLI is what the store's commands share.
type storeCLI struct {
	*app
	stores    discover.StoreFinder
	namespace string
}

func (a *app) storeCommand() *cobra.Command {
	c := &storeCLI{app: a, stores: discover.StoreFinder{Sys: a.sys, Notes: a.stderr}}
	cmd := &cobra.Command{
		Use:   "store",
		Short: "Create a store, and read, rotate or encrypt its values",
		Long: `The store holds every minted value. An entry is a generator's name and namespace, as the
config writes them, and a key.

The store is the first of: --store, $MINTAGE_STORE, the vault:// store that the root's configs name,
$PATH_SECRETS, /store in the image, a Store resource in the root, and .mintage/store under the root.
If no root is given and the working directory has no store, every command but init and prune looks
in the folders above it.

Reading a value from an encrypted store needs an identity, which is a private key. It comes from
--identity, else from $MINTAGE_AGE_KEY_FILE, else from $SOPS_AGE_KEY, $SOPS_AGE_KEY_FILE and
sops/age/keys.txt in your config folder together. A passphrase or PIN is asked for on the terminal.
Minting, list, set, rotate, restore, move and prune need no identity.

A NAME may be written NAME/NAMESPACE.`,
	}
	flags := cmd.PersistentFlags()
	flags.StringVar(&c.stores.Flags.Store, "store", "", "the store's `folder`, the file of a Store resource, or vault://MOUNT/PATH")
	flags.StringVar(&c.stores.Flags.Root, "root", "", "the `folder` that is rendered (default $MINTAGE_ROOT, or the working directory)")
	flags.StringVar(&c.stores.Flags.Identity, "identity", "", "the age or SSH key `file` that opens an encrypted store")
	flags.StringVarP(&c.namespace, "namespace", "n", "", "the generator's `namespace`, as its config writes it")
	cmd.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		if name := cmd.Name(); name != "init" && name != "prune" && name != "copy" {
			c.stores.LookAround(cmd.Context())
		}
	}
	cmd.AddCommand(
		c.initCommand(), c.listCommand(), c.getCommand(), c.setCommand(), c.importCommand(),
		c.moveCommand(), c.rotateCommand(), c.rotateCACommand(), c.restoreCommand(), c.pruneCommand(),
		c.encryptCommand(), c.rekeyCommand(), c.recipientsCommand(), c.adoptCommand(), c.copyCommand(),
	)
	return cmd
}

// view runs a function that only reads the store.
func (c *storeCLI) view(ctx context.Context, fn func(*store.Editor) error) error {
	target, err := c.stores.Find(c.stores.Options())
	if err != nil {
		return err
	}
	warnings, err := target.Open().View(ctx, fn)
	if err == nil {
		c.warn(warnings...)
	}
	return err
}

// change runs a function that changes the store, and commits.
func (c *storeCLI) change(ctx context.Context, fn func(*store.Editor) error) error {
	target, err := c.stores.Find(c.stores.Options())
	if err != nil {
		return err
	}
	// So that no value goes into a package in the clear against its config's will.
	target.Options.Recipients = c.stores.ConfiguredRecipients(target)
	return c.commit(ctx, target, fn)
}

func (c *storeCLI) commit(ctx context.Context, target *discover.Target, fn func(*store.Editor) error) error {
	if target.PackageDir != "" {
		// As a render in place does. If one came first, saving refuses the changed file.
		unlock, err := lockFolder(ctx, c.sys, target.PackageDir)
		if err != nil {
			return err
		}
		defer unlock()
	}
	if place, _ := store.Locate(target.Options); address.IsStore(place) {
		target.Options.IsPrivate = generators.Privacy(func() []*spec.Generator { return c.stores.RootConfigs(ctx).Generators() })
	}
	warnings, err := target.Open().Change(ctx, fn)
	if err == nil {
		err = target.Save()
	}
	if err == nil {
		c.warn(warnings...)
	}
	return err
}

func (c *storeCLI) warn(warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(c.stderr, "warning:", warning)
	}
}

// entry reads the arguments NAME[/NAMESPACE] [KEY].
func (c *storeCLI) entry(args ...string) (store.ID, error) {
	name, namespace, hasSlash := strings.Cut(args[0], "/")
	id := store.ID{Name: name, Namespace: cmp.Or(namespace, c.namespace)}
	if len(args) > 1 {
		id.Key = args[1]
	}
	switch {
	case name == "" || hasSlash && (namespace == "" || strings.Contains(namespace, "/")):
		return id, usageErrorf("%q is not NAME or NAME/NAMESPACE", args[0])
	case len(args) > 1 && id.Key == "":
		return id, usageErrorf("the key is empty")
	}
	return id, nil
}

func (c *storeCLI) printEntries(verb string, ids []store.ID) {
	for _, id := range ids {
		fmt.Fprintln(c.stdout, verb, id)
	}
}

func (c *storeCLI) printOutcome(verb string, outcome store.Outcome) {
	c.printEntries(verb, outcome.Changed)
	c.printEntries("restored", outcome.Revived)
	for _, id := range outcome.TookToken {
		fmt.Fprintf(c.stderr, "%s took the rotate token that its config has now, so that rotation counts as done, and the next render keeps the value.\n", id)
	}
	for _, id := range outcome.Retired {
		fmt.Fprintf(c.stdout, "retired %s, which was made from the old value\n", id)
	}
}
