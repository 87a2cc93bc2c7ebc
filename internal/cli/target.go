package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// target is what a command renders: "[PATH | - | -k DIR]", and render's flags. A
// command may copy it and change the copy, as for a preview.
type target struct {
	app *app
	// job holds the flags that every run takes.
	job     job.Job
	configs []string
	inPlace bool
	outDir  string
	// keepsEarlierOutput asks for targetPlan.earlierOutput.
	keepsEarlierOutput bool
	// isBase says that this is the package at an earlier commit, which may lack today's variables.
	isBase bool
	// path is a folder, a file or "-". It is the folder of -k if that was given.
	path      string
	kustomize kustomizeFlags
	// adjust, if set, fits the job to a command's host once the items are read.
	adjust func(*job.Job)
	// refusesEmpty fails a render that would print nothing.
	refusesEmpty bool
	// withheld are the names of render's flags that the command doesn't take.
	withheld []string
	// stdin gives every attempt at the target the same standard input.
	stdin func() ([]byte, error)
	// flags are the command's, and own the names of those that say what is rendered.
	flags *pflag.FlagSet
	own   []string
}

// newTarget gives a command render's flags.
func (a *app) newTarget(cmd *cobra.Command) *target {
	t := &target{app: a, job: job.Job{Sys: a.sys}, flags: cmd.Flags()}
	t.stdin = sync.OnceValues(func() ([]byte, error) { return manifest.ReadAll(a.stdin) })
	flags := pflag.NewFlagSet("target", pflag.ContinueOnError)
	flags.StringArrayVar(&t.configs, "config", nil, "also run the configs in `FILE`; may be repeated")
	flags.BoolVar(&t.inPlace, "in-place", false, "write the result into the files, as kpt does")
	flags.Var((*nonEmpty)(&t.outDir), "output-dir", "write a file for each object and a kustomization.yaml into `DIR`, to commit")
	flags.StringVarP(&t.job.Namespace, "namespace", "n", "", "the `NAMESPACE` of resources that write none; give kubectl the same")
	t.job.AddFlags(flags)
	t.kustomize.add(flags)
	flags.VisitAll(func(f *pflag.Flag) {
		// A variable's value may be secret, so no hint repeats it.
		if !slices.Contains([]string{"kustomize", "strict", "frozen", "var"}, f.Name) {
			t.own = append(t.own, f.Name)
		}
	})
	t.flags.AddFlagSet(flags)
	cmd.Args = cobra.MaximumNArgs(1)
	return t
}

// onlyPrints withholds the flags that write files, and some more.
func (t *target) onlyPrints(more ...string) {
	t.withheld = append([]string{"in-place", "output-dir"}, more...)
	for _, name := range t.withheld {
		t.flags.Lookup(name).Hidden = true
	}
}

// choose takes the command's arguments.
func (t *target) choose(args []string) (err error) {
	if i := slices.IndexFunc(t.withheld, t.flags.Changed); i >= 0 {
		return usageErrorf("this command doesn't take --%s", t.withheld[i])
	}
	if t.path, err = t.kustomize.pathOr(args); err != nil {
		return err
	}
	switch {
	case t.inPlace && t.isKustomization():
		return usageErrorf("--in-place needs plain files, since a kustomization's output has none of its own")
	case t.inPlace && t.outDir != "":
		return usageErrorf("--output-dir doesn't go with --in-place")
	case t.inPlace && t.path == "-":
		return usageErrorf("--in-place needs a folder or a file, not standard input")
	case t.job.Namespace != "":
		if err := naming.CheckNamespace(t.job.Namespace); err != nil {
			return usageErrorf("--namespace: %v", err)
		}
	}
	return nil
}

func (t *target) isKustomization() bool { return t.kustomize.folder != "" }

// arguments returns what mint needs on its command line to take the same target and store.
func (t *target) arguments() []string {
	words := []string{t.path}
	if t.isKustomization() {
		words = []string{"-k", t.path}
	} else if t.path == "-" {
		words = append(words, "--yes") // a pipe leaves no terminal to ask on
	}
	t.flags.Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			switch {
			case !slices.Contains(t.own, f.Name):
			case f.NoOptDefVal == value && value != "":
				words = append(words, "--"+f.Name)
			default:
				words = append(words, "--"+f.Name+"="+value)
			}
		}
	})
	return words
}

// targetPlan is a plan, with what it takes to write it in place.
type targetPlan struct {
	*engine.Plan
	// pkg is nil unless the plan is to be written into its files.
	pkg *manifest.Package
	// out is nil unless the plan is to be written into a folder of its own.
	out *outputDir
	// earlierOutput is what the last run wrote to either. It is nil if none did or will.
	earlierOutput []*yaml.RNode
	unlock        func()
}

// plan renders the target, and stores nothing. It returns nil after logging an
// error. Otherwise the caller closes the plan.
func (t *target) plan(ctx context.Context, log *report.Log) *targetPlan {
	p := &targetPlan{unlock: func() {}}
	j := t.job
	j.Target = t.arguments()
	switch {
	case t.path == "-":
		j.Host = host.PrintStream
	case t.inPlace:
		j.Host, j.Folder = host.EditFiles, system.FolderOf(j.Sys.Abs(t.path))
	default:
		j.Host, j.Folder = host.PrintFiles, system.FolderOf(j.Sys.Abs(t.path))
	}
	if t.outDir != "" {
		out, err := newOutputDir(t, &j)
		if err != nil {
			log.Errorf(report.Place{}, "%v", err)
			return nil
		}
		p.out, j.Deployer = &out, host.ArgoCD // Flux knows no hooks, and applies their copies as any object
	}
	if t.inPlace && !j.Preview {
		unlock, err := lockFolder(ctx, j.Sys, j.Folder)
		if err != nil {
			log.Errorf(report.Place{}, "%v", err)
			return nil
		}
		p.unlock = unlock
	}

	if !t.isKustomization() {
		pkg := t.load(&j, log)
		if j.Items, j.Broken = pkg.Items, pkg.Broken; t.inPlace {
			p.pkg = pkg
		}
	}
	if t.adjust != nil {
		t.adjust(&j)
	}
	for _, file := range t.configs {
		t.app.addConfigs(&j, file, log)
	}
	if t.keepsEarlierOutput {
		p.earlierOutput = p.readEarlierOutput(j, log)
	}
	switch {
	case log.Failed():
	case t.isKustomization():
		p.Plan = kustomization.Render(ctx, j, t.path, t.kustomize.build, log)
	default:
		p.Plan = engine.Render(ctx, j, log)
	}
	if p.Plan == nil {
		p.unlock()
		return nil
	}
	if !t.isBase {
		p.CheckVars(j.Vars, log)
	}
	if p.out != nil && j.Mint && !t.isBase { // so that no plan is shown that can't be carried out
		if _, err := p.out.prepare(p.Plan); err != nil {
			log.Errorf(report.Place{}, "%v", err)
		}
	}
	if log.Failed() {
		p.Close()
		return nil
	}
	return p
}

// Commit stores the plan, and in place writes its items into the package. The
// files are prepared first, so that nothing is stored if they can't be written.
func (p *targetPlan) Commit(ctx context.Context) error {
	if p.out != nil {
		return p.out.commit(ctx, p.Plan)
	}
	if p.pkg == nil {
		return p.Plan.Commit(ctx)
	}
	changes, err := p.pkg.Prepare(p.Items, func(item *yaml.RNode) bool { return store.IsResource(item.YNode()) })
	if err != nil {
		return err
	}
	defer changes.Discard()
	if err := p.Plan.Commit(ctx); err != nil {
		return err
	}
	return changes.Write()
}

// Close releases the store and the package's folder.
func (p *targetPlan) Close() {
	p.Plan.Close()
	p.unlock()
}

func (t *target) load(j *job.Job, log *report.Log) *manifest.Package {
	var pkg *manifest.Package
	if t.path == "-" {
		if pkg = manifest.LoadFrom(stdinName, t.stdin, log); len(pkg.Items) == 0 && !log.Failed() {
			log.Warnf(report.Place{File: stdinName}, "there are no resources; see whether the command before the pipe failed")
		}
	} else {
		pkg = manifest.Loader{Store: j.StoreDir()}.Load(j.RootDir(), j.Sys.Abs(t.path), log)
	}
	if t.inPlace && !j.Preview {
		pkg.RemoveLeftovers(log)
	}
	if t.inPlace {
		return pkg // whatever builds a kustomization does so afterwards
	}
	for _, k := range pkg.Kustomizations {
		dir := filepath.Join(j.RootDir(), filepath.Dir(k.File))
		if near, err := filepath.Rel(j.Sys.Dir, dir); err == nil {
			dir = near
		}
		log.Warnf(report.Place{File: k.File}, "a kustomization is not evaluated; use: mintage render -k %s", shell.Word(dir))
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
		if !slices.ContainsFunc(known, func(other *yaml.RNode) bool { return manifest.PathOf(other) == manifest.PathOf(item) }) {
			j.Configs = append(j.Configs, item)
		}
	}
}
