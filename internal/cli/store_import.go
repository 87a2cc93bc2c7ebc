package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/recovery"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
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
			in := importer{app: c.app, as: as, namespace: c.namespace, identity: c.stores.identity}
			secrets, err := in.readSecrets(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			configs := c.stores.configs().configsOfRoot(cmd.Context())
			values, err := in.valuesOf(secrets, configs.all)
			if err == nil {
				err = giveTokens(values, tokens)
			}
			if err != nil {
				return err
			}
			values, lost := recovery.Complete(values, configs.all)
			values, computed := recovery.WithoutComputed(values, configs.all)
			c.noteConfigTokens(values, configs)
			var outcome store.Outcome
			var setCommand func(store.ID) string
			err = c.change(cmd.Context(), func(ed *store.Editor) (err error) {
				if outcome, err = ed.Import(values, force); err == nil {
					lost, err = ed.MarkLost(lost)
				}
				setCommand = func(id store.ID) string { return ed.Hints().Entry("set", id) }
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
				c.warn(id.String() + " was never in the cluster, so it was not imported; a render fails until you store it with " + setCommand(id) + `, or "mintage mint" makes a new one`)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&as, "as", "", "the generator's `NAME[/NAMESPACE]`, where the Secret's is another")
	cmd.Flags().BoolVar(&force, "force", false, "replace values that differ; the old ones are kept for restore")
	cmd.Flags().StringToStringVar(&tokens, "token", nil, "`KEY=TOKEN`: the rotate token that is to select a key's value")
	c.stores.render.AddVarFlag(cmd.Flags())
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

// managedTypes are those of Secrets that Kubernetes and Helm keep for themselves.
var managedTypes = []string{"kubernetes.io/service-account-token", "helm.sh/release.v1"}

// importer turns the input of "store import" into values.
type importer struct {
	app *app
	// as, namespace and identity are the flags.
	as, namespace, identity string
}

func (m importer) readSecrets(ctx context.Context, path string) ([]*yaml.Node, error) {
	name := path
	if path == "-" {
		name = stdinName
	}
	var log report.Log
	var secrets, items []*yaml.Node
	for _, item := range m.readImport(ctx, path, &log) {
		doc := item.YNode()
		items = append(items, doc)
		switch {
		case node.Text(doc, "apiVersion") != "v1" || node.Text(doc, "kind") != spec.KindSecret:
		case slices.Contains(managedTypes, node.Text(doc, "type")):
			log.Infof(report.Place{}, "left out %s, of type %s", item.GetName(), node.Text(doc, "type"))
		default:
			secrets = append(secrets, doc)
		}
	}
	if err := m.app.finish(&log); err != nil {
		return nil, err
	}
	if len(secrets) == 0 {
		return nil, fmt.Errorf("%s holds no Secret; give what \"kubectl get secret NAME -o yaml\" prints", name)
	}
	return recovery.InUse(secrets, items)
}

// valuesOf returns the entries that Secrets stand for, each once.
func (m importer) valuesOf(secrets []*yaml.Node, configs []*spec.Config) ([]store.Given, error) {
	if m.as != "" && len(secrets) > 1 {
		return nil, fmt.Errorf("--as names one generator, but the input holds %d Secrets; import them one by one", len(secrets))
	}
	var values []store.Given
	index := map[store.ID]int{}
	for _, secret := range secrets {
		id, err := m.generatorOf(secret, configs)
		if err != nil {
			return nil, err
		}
		data, err := secretData(secret)
		if err != nil {
			return nil, fmt.Errorf("in the Secret %s, %w", node.Text(secret, "metadata", "name"), err)
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			id.Key = key
			i, seen := index[id]
			if !seen {
				index[id], values = len(values), append(values, store.Given{ID: id, Bytes: data[key], Since: creationOf(secret)})
			} else if !bytes.Equal(values[i].Bytes, data[key]) {
				return nil, fmt.Errorf("the input holds two values for %s, as from two environments; "+
					"import only the Secrets of this store's environment", id)
			}
		}
	}
	if len(values) == 0 {
		return nil, errors.New("the Secrets hold no data; nothing was imported")
	}
	return values, nil
}

func (m importer) generatorOf(secret *yaml.Node, configs []*spec.Config) (id store.ID, err error) {
	id = store.ID{Name: naming.Plain(node.Text(secret, "metadata", "name")), Namespace: m.namespace}
	if m.as != "" {
		id, err = parseEntry(m.namespace, m.as)
	} else if g := recovery.MakerOf(secret, configs); g != nil && m.namespace == "" {
		id = generators.IDOf(g, "").Normal()
	}
	id.Namespace = cmp.Or(id.Namespace, node.Text(secret, "metadata", "namespace"))
	return id.Normal(), err
}

// creationOf returns when a cluster created a Secret, or zero.
func creationOf(secret *yaml.Node) time.Time {
	created, _ := time.Parse(time.RFC3339, node.Text(secret, "metadata", "creationTimestamp"))
	return created.UTC()
}

// secretData reads a Secret as the API server would.
func secretData(secret *yaml.Node) (map[string][]byte, error) {
	if node.Get(secret, "sops") != nil {
		return nil, errors.New(`the data is sealed, and is not in a file that "sops -d" opens; import the whole file that sops or Mintage wrote`)
	}
	data := map[string][]byte{}
	for _, field := range []string{"data", "stringData"} {
		for key, value := range node.Fields(node.Get(secret, field)) {
			if err := naming.CheckKey(key); err != nil {
				// Not quoted: a mistyped "key=value" is all key.
				return nil, fmt.Errorf("in %s, %w; nothing was imported", field, err)
			}
			content, err := []byte(node.Text(value)), error(nil)
			if field == "data" {
				content, err = base64.StdEncoding.DecodeString(node.Text(value))
			}
			if err != nil || value.Kind != yaml.ScalarNode {
				return nil, fmt.Errorf("%s.%s is not a value that the API server would take; nothing was imported", field, key)
			}
			data[key] = content
		}
	}
	return data, nil
}
