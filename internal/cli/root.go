package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/version"
)

func (a *app) rootCommand() *cobra.Command {
	j := &job.Job{Sys: a.sys}
	root := &cobra.Command{
		Use:   "mintage",
		Short: "Make Kubernetes ConfigMaps and Secrets",
		Long: `Mintage makes ConfigMaps and Secrets from literals and files, or mints them, names each
after its content and points every reference at that name.

With a ResourceList on standard input it is a KRM function for kpt and kustomize. Given a
config file it is a kustomize exec plugin. Without either, start with "mintage render".

Every command exits with 0 when it is done, 1 when it failed, and 2 on wrong usage. Messages go to
standard error. These variables change what a run does, under any host:

  MINTAGE_SECRETS=disable      Generate no Secret, and don't touch the store.
  MINTAGE_SECRETS=none         Mint and store as usual, but put out no Secret.
  MINTAGE_SECRETS=placeholder  Give Secrets their keys, with values that the API server refuses.
                               Patches and policy checks then work without the store.
  MINTAGE_FROZEN=1             Mint nothing, as with --frozen.

With disable or none, references keep the name without a hash. In place, all three values of
MINTAGE_SECRETS leave an earlier real Secret and its references alone, and the next real run
replaces a placeholder. An empty variable counts as unset.`,
		Example:       "  mintage render examples/quickstart | kubectl apply -f -",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.ArbitraryArgs,
		RunE:          func(cmd *cobra.Command, args []string) error { return a.runForHost(cmd, args, j) },
	}
	j.AddFlags(root.Flags())
	root.AddCommand(
		a.storeCommand(),
		a.allowCommand(),
		a.renderCommand(),
		a.planCommand(),
		a.mintCommand(),
		a.auditCommand(),
		a.migrateCommand(),
		a.postRenderCommand(),
		a.argoCDCommand(),
		a.pinCommand(),
		a.pluginCommand(),
		a.referencesCommand(),
		a.schemaCommand(),
		a.versionCommand(),
	)
	return root
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of the configs, for editors",
		Long: `Print a JSON Schema (draft 7) of every kind of config. With it an editor completes and checks
fields, types, choices and limits. The syntax of names and patterns, and rules that span fields, are
checked only when Mintage runs.

Save it in a file. For an editor that uses yaml-language-server, start each config with this line,
in which the path starts at the config's folder:

  # yaml-language-server: $schema=./mintage.schema.json

In VS Code you can instead map file names to the schema with the setting yaml.schemas.`,
		Example: "  mintage schema > mintage.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := a.stdout.Write(spec.Schema())
			return err
		},
	}
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Long: `Print what this program was built from. A build at a tag prints the tag, such as v1.2.3. A build at
any other commit prints a version that ends in the commit, and uncommitted changes add +dirty. A
build without Git prints devel.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(a.stdout, "mintage", version.String())
			return err
		},
	}
}
