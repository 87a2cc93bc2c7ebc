package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/plugin"
)

func (a *app) pluginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugin",
		Short: "Manage Mintage as a plugin of kustomize or Helm 4",
		Long: `Plugin manages links to this program under $KUSTOMIZE_PLUGIN_HOME (by default
~/.config/kustomize/plugin), for Mintage's kinds and for lok8s's Secret. With them,
"kustomize build --enable-alpha-plugins" runs configs that have no function annotation.
On Windows, making the links takes Developer Mode or an administrator.

With --helm it manages Helm 4's post-renderer plugin "mintage" instead, under $HELM_PLUGINS.`,
	}
	var force, forHelm bool
	cmd.PersistentFlags().BoolVar(&forHelm, "helm", false, "manage the plugin of Helm 4, not that of kustomize")
	// run does something to the plugin, and prints its state.
	run := func(do func(hostPlugin) error) func(*cobra.Command, []string) error {
		return func(*cobra.Command, []string) error {
			p, err := a.findPlugin(forHelm)
			if err == nil {
				err = do(p)
			}
			if err == nil {
				_, err = fmt.Fprint(a.stdout, p.Status())
			}
			return err
		}
	}
	install := &cobra.Command{
		Use: "install", Short: "Link this program into the plugin folder", Args: cobra.NoArgs,
		RunE: run(func(p hostPlugin) error { return p.Install(force) }),
	}
	install.Flags().BoolVar(&force, "force", false, "move another program that is in the way aside; remove puts it back")
	cmd.AddCommand(install, &cobra.Command{
		Use: "list", Short: "Show which links are in place", Args: cobra.NoArgs,
		RunE: run(func(hostPlugin) error { return nil }),
	}, &cobra.Command{
		Use: "remove", Short: "Remove the links to Mintage", Args: cobra.NoArgs,
		RunE: run(hostPlugin.Remove),
	})
	return cmd
}

// hostPlugin is Mintage as a plugin of kustomize or of Helm.
type hostPlugin interface {
	Install(force bool) error
	Remove() error
	Status() string
}

func (a *app) findPlugin(forHelm bool) (hostPlugin, error) {
	if forHelm {
		return plugin.ForHelm(a.sys)
	}
	return plugin.ForKustomize(a.sys)
}
