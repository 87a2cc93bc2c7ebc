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
config file it is a kustomize exec plugin. Without either, start with "mintage render".`,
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
		Args:  cobra.NoArgs,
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
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(a.stdout, "mintage", version.String())
			return err
		},
	}
}
