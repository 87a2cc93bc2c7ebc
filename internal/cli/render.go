package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/engine"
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

The output has Namespaces first, then what the configs made, then the rest in its input order. It
leaves out configs, local-config resources, and files that a generator reads. A resource that would
be printed twice is an error, unless the two are in different kpt packages or are different Helm
hooks. After an error nothing is printed, no file has changed and nothing is stored.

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
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.renderTarget(cmd.Context(), t, args) }
	return cmd
}

func (a *app) renderTarget(ctx context.Context, t *target, args []string) error {
	if err := t.choose(args); err != nil {
		return err
	}
	var log report.Log
	engine.Retry(ctx, &log, func(log *report.Log) error {
		return a.render(ctx, t, log)
	})
	return a.finish(&log)
}

func (a *app) render(ctx context.Context, t *target, log *report.Log) error {
	plan := t.plan(ctx, log)
	if plan == nil {
		return nil
	}
	defer plan.Close()
	if t.refusesEmpty && len(plan.Items) == 0 {
		return errors.New("there are no resources here, and an empty output would prune the whole application; check its path")
	}
	if err := plan.Commit(ctx); err != nil || t.inPlace || t.outDir != "" {
		return err
	}
	return manifest.Print(a.stdout, plan.Items)
}
