package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/helm"
	"mintage.dev/mintage/internal/job"
)

const (
	postRenderName = "post-render"
	defaultConfig  = "mintage.yaml"
)

func (a *app) postRenderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   postRenderName,
		Short: "Run as Helm's post-renderer",
		Long: `Post-render reads a chart's manifests on standard input, runs the configs in mintage.yaml or those
named with --config, and gives Helm the result. Helm 3 runs it as a program. Helm 4 runs it as the
plugin that "mintage plugin install --helm" makes.

Helm doesn't tell a post-renderer the release's namespace. Give it with -n. Without -n, if the
chart writes just one namespace, the resources that write none are taken to be in that one.

Helm hides a post-renderer's messages, so they go to Helm's own standard error on Linux, and
otherwise to the terminal. Where neither can be reached, a warning fails the run.`,
		Example: `  helm upgrade --install shop ./chart -n shop --post-renderer mintage --post-renderer-args -n=shop
  helm3 upgrade --install shop ./chart --post-renderer mintage --post-renderer-args post-render`,
	}
	t := a.newTarget(cmd)
	t.onlyPrints("kustomize")
	t.kustomize.hideBuildFlags()
	cmd.Args = cobra.NoArgs
	t.adjust = func(j *job.Job) {
		j.Host = helm.HostOf(j.Items, j.Sys)
		if only := helm.NamespaceOf(j.Items); j.Namespace == "" && only != "" {
			j.Namespace, j.Target = only, append(j.Target, "-n", only)
		}
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(t.configs) == 0 {
			if _, err := os.Stat(a.sys.Abs(defaultConfig)); err != nil {
				return fmt.Errorf("there is no %s in %s; run Helm in the config's folder, or name the config with --config", defaultConfig, a.sys.Dir)
			}
			if err := cmd.Flags().Set("config", defaultConfig); err != nil {
				return err
			}
		}
		if a.isUnheard && !t.job.Strict {
			t.job.Strict, t.job.WhyStrict = true, "Helm would hide these warnings, and there is no terminal to show them on; fix what they report"
		}
		return a.renderTarget(cmd.Context(), t, []string{"-"})
	}
	return cmd
}

// runUnderHelm runs a command line, and gets its messages past Helm to the user.
func (a *app) runUnderHelm(args []string) int {
	console, captured := helm.Console(a.sys)
	if !captured {
		return a.execute(args)
	}
	var messages strings.Builder
	muted := *a
	muted.stderr, muted.isUnheard = &messages, console == nil
	status := muted.execute(args)

	fmt.Fprint(a.stderr, messages.String())
	switch failed := status != exitDone; {
	case failed && a.sys.Getenv("HELM_PLUGIN_NAME") == "": // Helm 3 shows standard error now
	case console != nil:
		for line := range strings.Lines(messages.String()) {
			fmt.Fprint(console, "mintage: ", line)
		}
	case failed && helm.IsPlugin(a.sys) && helm.Refuse(a.stdout, messages.String()) == nil:
		return exitDone
	}
	return status
}
