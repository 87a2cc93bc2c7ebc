package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store"
)

func (a *app) renderCommand() *cobra.Command {
	var (
		j       = &job.Job{Sys: a.sys}
		configs []string
		inPlace bool
		outDir  string
	)
	cmd := &cobra.Command{
		Use:   "render [PATH|-]",
		Short: "Run the configs in a folder, a file or standard input, and print the manifests",
		Long: `Render reads the resources under a folder (by default the working directory), in one file,
or on standard input. It runs every config found there or named with --config, and prints
manifests that are ready for "kubectl apply -f -".

With --output-dir it writes a folder to commit for Flux or Argo CD instead. Every Secret must be
sealed. In that folder it replaces and removes only the files that it wrote before.`,
		Example: `  mintage render deploy/ | kubectl apply -f -
  kustomize build overlays/prod | mintage render -
  helm template shop ./chart | mintage render - --config mintage.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := "."
			if len(args) > 0 {
				path = args[0]
			}
			switch {
			case cmd.Flags().Changed("output-dir") && (inPlace || outDir == ""):
				return usageErrorf("--output-dir needs a folder's name, and doesn't go with --in-place")
			case path == "-" && inPlace:
				return usageErrorf("--in-place needs a folder or a file, not standard input")
			case path == "-":
				j.Host = host.PrintStream
			case inPlace:
				j.Host = host.EditFiles
			default:
				j.Host = host.PrintFiles
			}
			return a.render(cmd.Context(), j, path, configs, outDir)
		},
	}
	cmd.Flags().StringArrayVar(&configs, "config", nil, "also run the configs in `FILE`; may be repeated")
	cmd.Flags().BoolVar(&inPlace, "in-place", false, "write the result into the files, as kpt does")
	cmd.Flags().StringVar(&outDir, "output-dir", "", "write a file for each object and a kustomization.yaml into `DIR`, to commit")
	addRunFlags(cmd.Flags(), j)
	return cmd
}

func addRunFlags(flags *pflag.FlagSet, j *job.Job) {
	flags.StringVar(&j.Store, "store", "", "the store's `DIR` (default $MINTAGE_STORE, else .mintage/store under the root)")
	flags.StringVar(&j.Root, "root", "", "read no source outside `DIR` (default $MINTAGE_ROOT, else the rendered folder)")
	flags.StringVar(&j.Identity, "identity", "", "open an encrypted store with the age or SSH key in `FILE`")
	flags.BoolVar(&j.Strict, "strict", false, "fail on warnings")
	flags.BoolVar(&j.Frozen, "frozen", false, "mint nothing: fail on a missing value")
}

func (a *app) render(ctx context.Context, j *job.Job, path string, configs []string, outDir string) error {
	var log report.Log
	if j.Host != host.PrintStream {
		j.Folder = rootOf(a.sys.Abs(path))
	}
	if j.Host == host.EditFiles {
		unlock, err := lockFolder(ctx, j.Folder)
		if err != nil {
			return err
		}
		defer unlock()
	}

	pkg := a.load(j, path, &log)
	j.Items, j.Broken = pkg.Items, pkg.Broken
	for _, file := range configs {
		a.addConfigs(j, file, &log)
	}
	if outDir != "" && !log.Failed() {
		if err := renderToDir(ctx, j, a.sys.Abs(path), outDir, &log); err != nil {
			log.Errorf(report.Place{}, "%v", err)
		}
		return a.finish(&log)
	}
	if j.Host != host.EditFiles || log.Failed() {
		return a.runAndPrint(ctx, j, &log)
	}

	if plan := engine.Render(ctx, *j, &log); plan != nil {
		defer plan.Close()
		if err := commitInPlace(ctx, plan, pkg); err != nil {
			log.Errorf(report.Place{}, "%v", err)
		}
	}
	return a.finish(&log)
}

// commitInPlace stores a plan and writes its items into the package. The files are
// prepared first, so that nothing is stored if they can't be written.
func commitInPlace(ctx context.Context, plan *engine.Plan, pkg *manifest.Package) error {
	changes, err := pkg.Prepare(plan.Items, func(item *yaml.RNode) bool { return store.IsResource(item.YNode()) })
	if err != nil {
		return err
	}
	defer changes.Discard()
	if err := plan.Commit(ctx); err != nil {
		return err
	}
	return changes.Write()
}

func (a *app) load(j *job.Job, path string, log *report.Log) *manifest.Package {
	var pkg *manifest.Package
	if j.Host == host.PrintStream {
		if pkg = manifest.LoadStream(stdinName, a.stdin, log); len(pkg.Items) == 0 && !log.Failed() {
			log.Warnf(report.Place{File: stdinName}, "there are no resources; see whether the command before the pipe failed")
		}
	} else {
		pkg = manifest.Load(j.RootDir(), a.sys.Abs(path), log)
	}
	for _, k := range pkg.Kustomizations {
		dir := filepath.Join(j.RootDir(), filepath.Dir(k.File))
		if near, err := filepath.Rel(a.sys.Dir, dir); err == nil {
			dir = near
		}
		log.Warnf(report.Place{File: k.File}, "a kustomization is not evaluated; use: kustomize build %s | mintage render -", dir)
	}
	return pkg
}

// addConfigs adds a --config file, unless it is part of the package anyway.
func (a *app) addConfigs(j *job.Job, file string, log *report.Log) {
	abs := a.sys.Abs(file)
	if _, err := os.Stat(abs); err != nil {
		log.Errorf(report.Place{File: file}, "cannot read this --config: %v; check the path", errors.Unwrap(err))
		return
	}
	known := slices.Concat(j.Items, j.Configs)
	for _, item := range configsIn(manifest.Load(j.RootDir(), abs, log), file, log) {
		if !slices.ContainsFunc(known, func(other *yaml.RNode) bool { return pathOf(other) == pathOf(item) }) {
			j.Configs = append(j.Configs, item)
		}
	}
}

func pathOf(item *yaml.RNode) string {
	return node.Text(item.YNode(), "metadata", "annotations", kioutil.PathAnnotation)
}
