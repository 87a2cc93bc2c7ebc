package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/recovery"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store"
)

func (c *storeCLI) importCommand() *cobra.Command {
	var as string
	var force bool
	var tokens map[string]string
	cmd := &cobra.Command{
		Use:   "import FILE|DIR|-",
		Short: "Adopt the values of Secret manifests",
		Long: `Store every key of the Secrets in a file, under a folder or on standard input, so that a
generator of the same name uses them and mints nothing. A hash suffix is dropped from the name.
The values count as being as old as their Secret. Keys that a config under the root makes from
other values at every run, such as those of compose and keystore, are left out.

Files that are encrypted with SOPS are opened by running sops. One that holds keys and values in
place of a Secret, such as a .env file, needs --as.

Of several generations of a Secret, it takes the one that the workloads in the input use. It says
which values no Secret holds, such as a CA's key; only "mintage mint" makes those again.

An entry is found by its generator's name and namespace as the config writes them. A Secret that
Mintage made is matched with its config under the root. For any other that an overlay has given a
prefix or a namespace, say the config's with --as or -n.

An entry that the store has never held takes the rotate token that its config under the root has
now, so that the next run keeps the value. --token names another, as for a config kept elsewhere.`,
		Example: `  kubectl get secret db -o yaml | mintage store import -
  kubectl get secrets,deployments,statefulsets,daemonsets,cronjobs -n shop -o yaml | mintage store import -
  kubectl get secret prod-db -n prod -o yaml | mintage store import - --as db/default
  mintage store import secrets/
  mintage store import db.enc.env --as db`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in := recovery.Importer{Sys: c.sys, Namespace: c.namespace, Identity: c.stores.Flags.Identity}
			var err error
			if as != "" {
				if in.As, err = c.entry(as); err != nil {
					return err
				}
			}
			secrets, err := c.readSecrets(cmd.Context(), in, args[0])
			if err != nil {
				return err
			}
			configs := c.stores.RootConfigs(cmd.Context()).Specs()
			values, err := in.Values(secrets, configs)
			if err == nil {
				err = giveTokens(values, tokens)
			}
			if err != nil {
				return err
			}
			values, lost := recovery.Complete(values, configs)
			values, computed := recovery.WithoutComputed(values, configs)
			configTokens := c.configTokens(cmd.Context())
			for i := range values {
				values[i].ConfigTokens = configTokens
			}
			var outcome store.Outcome
			var hints store.Hints
			err = c.change(cmd.Context(), func(ed *store.Editor) (err error) {
				if outcome, err = ed.Import(values, force); err == nil {
					lost, err = ed.MarkLost(lost)
				}
				hints = ed.Hints()
				return err
			})
			if err != nil {
				return err
			}
			for _, value := range values {
				if !slices.Contains(outcome.Changed, value.ID) {
					fmt.Fprintln(c.stdout, "unchanged", value.ID)
				}
			}
			c.printOutcome("imported", outcome)
			for _, id := range computed {
				fmt.Fprintf(c.stdout, "left out %s, which its config makes from other values\n", id)
			}
			for _, id := range lost {
				c.warn(id.String() + " was never in the cluster, so it was not imported; a render fails until you store it with " + hints.Entry("set", id) + `, or "mintage mint" makes a new one`)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&as, "as", "", "the generator's `NAME[/NAMESPACE]`, where the Secret's is another")
	cmd.Flags().BoolVar(&force, "force", false, "replace values that differ; the old ones are kept for restore")
	cmd.Flags().StringToStringVar(&tokens, "token", nil, "`KEY=TOKEN`: the rotate token that is to select a key's value")
	c.stores.Flags.AddVarFlag(cmd.Flags())
	return cmd
}

func giveTokens(values []store.Given, tokens map[string]string) error {
	for key := range tokens {
		if !slices.ContainsFunc(values, func(v store.Given) bool { return v.Key == key }) {
			return fmt.Errorf("no Secret has the key %q of --token; nothing was imported", key)
		}
	}
	for i := range values {
		values[i].Token = tokens[values[i].Key]
	}
	return nil
}

// readSecrets returns the generations in use of the Secrets at a path, or for "-" on standard input.
func (c *storeCLI) readSecrets(ctx context.Context, in recovery.Importer, path string) ([]*yaml.Node, error) {
	var log report.Log
	var items []*yaml.Node
	if path == "-" {
		path, items = stdinName, in.ReadStream(ctx, stdinName, c.stdin, &log)
	} else {
		items = in.ReadPath(ctx, path, &log)
	}
	secrets := recovery.Secrets(items, &log)
	if err := c.finish(&log); err != nil {
		return nil, err
	}
	if len(secrets) == 0 {
		return nil, fmt.Errorf("%s holds no Secret; give what \"kubectl get secret NAME -o yaml\" prints", path)
	}
	return recovery.InUse(secrets, items)
}
