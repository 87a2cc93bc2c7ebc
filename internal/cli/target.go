package cli

import (
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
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
