package cli

import (
	"cmp"
	"fmt"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/display"
	"mintage.dev/mintage/internal/store"
)

func (c *storeCLI) listCommand() *cobra.Command {
	var output string
	var retired bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the entries, never their values",
		Long:  "List each entry's Secret, key, source, age and expiry, in all namespaces or in the one given with -n.\nIt shows no value, and needs no identity.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if output != "table" && output != "json" {
				return usageErrorf("unknown output %q; use table or json", output)
			}
			var list []store.Info
			err := c.view(cmd.Context(), func(ed *store.Editor) (err error) {
				list, err = ed.List()
				return err
			})
			if err != nil {
				return err
			}
			list = slices.DeleteFunc(list, func(info store.Info) bool {
				return info.Retired && !retired || c.namespace != "" && info.Namespace != c.namespace
			})
			if output == "table" {
				return c.printTable(list)
			}
			return display.WriteJSON(c.stdout, append([]store.Info{}, list...))
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "table", "table or json")
	cmd.Flags().BoolVar(&retired, "retired", false, "also list the entries that have only retired values")
	return cmd
}

func (c *storeCLI) printTable(list []store.Info) error {
	table := tabwriter.NewWriter(c.stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "NAMESPACE\tSECRET\tKEY\tSOURCE\tAGE\tEXPIRES")
	for _, info := range list {
		source, age, expires := cmp.Or(info.Source, "-"), "-", "-"
		if info.Retired {
			source += " (retired)"
		}
		if !info.Created.IsZero() {
			age = display.Age(c.sys.Now().Sub(info.Created))
		}
		if !info.Expires.IsZero() {
			expires = info.Expires.Format(time.DateOnly)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", info.Namespace, info.Name, info.Key, source, age, expires)
	}
	return table.Flush()
}

func (c *storeCLI) getCommand() *cobra.Command {
	var previous bool
	cmd := &cobra.Command{
		Use:     "get NAME KEY",
		Short:   "Print a value's exact bytes",
		Long:    "Print the newest value of an entry, with no line break added.",
		Example: "  mintage store get db password -n shop",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := c.entry(args...)
			if err != nil {
				return err
			}
			var value []byte
			err = c.view(cmd.Context(), func(ed *store.Editor) (err error) {
				value, err = ed.Get(id, previous)
				return err
			})
			if err == nil {
				_, err = c.stdout.Write(value)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&previous, "previous", false, "the value before the last rotation, or the present one if there was none")
	return cmd
}
