package cli

import (
	"context"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/report"
)

func (a *app) renderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render [PATH | - | -k DIR]",
		Short: "Run the configs in a folder, a file, standard input or a kustomization, and print the manifests",
		Long: `Render reads the resources under a folder (by default the working directory), in one file,
or on standard input. It runs every config found there or named with --config, and prints
manifests that are ready for "kubectl apply -f -".

With -k it builds a kustomization, runs Mintage's configs in it, and finishes it as the last
transformer would. Other functions need the same flags as under "kustomize build", and all of
its flags for functions and Helm work here.

With --output-dir it writes a folder to commit for Flux or Argo CD instead. Every Secret must be
sealed. In that folder it replaces and removes only the files that it wrote before.`,
		Example: `  mintage render deploy/ | kubectl apply -f -
  mintage render -k overlays/prod | kubectl apply -f -
  helm template shop ./chart -n shop | mintage render - -n shop --config mintage.yaml`,
	}
	t := a.newTarget(cmd)
	outDir := cmd.Flags().String("output-dir", "", "write a file for each object and a kustomization.yaml into `DIR`, to commit")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := t.choose(args); err != nil {
			return err
		}
		if cmd.Flags().Changed("output-dir") && (t.inPlace || *outDir == "") {
			return usageErrorf("--output-dir needs a folder's name, and doesn't go with --in-place")
		}
		var log report.Log
		if err := a.render(cmd.Context(), t, *outDir, &log); err != nil {
			log.Errorf(report.Place{}, "%v", err)
		}
		return a.finish(&log)
	}
	return cmd
}

func (a *app) render(ctx context.Context, t *target, outDir string, log *report.Log) error {
	if outDir != "" {
		return renderToDir(ctx, t, outDir, log)
	}
	plan := t.plan(ctx, log)
	if plan == nil {
		return nil
	}
	defer plan.Close()
	if err := plan.Commit(ctx); err != nil || t.inPlace {
		return err
	}
	return manifest.Print(a.stdout, plan.Items)
}
