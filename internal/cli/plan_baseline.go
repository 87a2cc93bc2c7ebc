package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/gitref"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/review"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/store/storefile"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/vault/address"
)

// readEarlierOutput returns what the folder of --output-dir holds, or else a copy
// of the package's items if a run in place has written some of them or is about
// to. Otherwise it returns nil.
func (p *targetPlan) readEarlierOutput(j job.Job, log *report.Log) []*yaml.RNode {
	earlier := []*yaml.RNode{}
	switch isOutput := func(item *yaml.RNode) bool { return input.IsOutput(item.YNode()) }; {
	case p.out != nil && system.IsMissing(p.out.path):
	case p.out != nil:
		earlier = append(earlier, manifest.Load(p.out.path, p.out.path, log).Items...)
	case p.pkg != nil || j.Host.Traits().HasEarlierOutput && slices.ContainsFunc(j.Items, isOutput):
		for _, item := range j.Items {
			earlier = append(earlier, yaml.NewRNode(node.Clone(item.YNode())))
		}
	default:
		return nil
	}
	return earlier
}

// clusterIn reads the file of --against, and returns its name for messages.
func (a *app) clusterIn(path string, log *report.Log) (source *review.Source, name string) {
	items, name := a.readStream(path, "the file of --against", log)
	if len(items) == 0 && !log.Failed() {
		log.Warnf(report.Place{File: name}, "there are no resources to compare with, so every object counts as new; see whether the command that printed this failed")
	}
	return &review.Source{Items: items, Cluster: true}, name
}

// baseOf returns what a target gave at a commit: the output that was committed
// with it, or else that of a preview.
func baseOf(ctx context.Context, t target, ref string, log *report.Log) *review.Source {
	// The copy may hold secrets, so an interruption must not leave it behind.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	files, err := gitref.Open(ctx, t.job.Sys, system.FolderOf(t.job.Sys.Abs(t.path)), ref)
	if err == nil {
		defer files.Close()
		t, err = moveInto(ctx, files, t)
	}
	if err != nil {
		log.Errorf(report.Place{}, "%v", err)
		return nil
	}
	if system.IsMissing(t.path) {
		return &review.Source{} // the package is new
	}

	var problems report.Log
	plan := t.plan(ctx, &problems)
	if plan == nil {
		for _, problem := range problems.Problems() {
			if problem.Severity == report.Error {
				problem.Message = "at " + ref + ": " + files.Paths().Original(review.WithoutSuffixes(problem.Message))
				problem.At.File = files.Paths().Original(problem.At.File)
				problem.At.Resource.Name = review.WithoutSuffixes(problem.At.Resource.Name)
				log.Add(problem)
			}
		}
		return nil
	}
	defer plan.Close()
	if ctx.Err() != nil {
		log.Errorf(report.Place{}, "interrupted")
	}
	base := sourceOf(plan.Plan, t.job.Namespace)
	if plan.earlierOutput != nil {
		base.Items, base.Fresh = plan.earlierOutput, nil
	}
	return &base
}

// moveInto copies the files that a target may read, and returns a preview of the copy.
func moveInto(ctx context.Context, files *gitref.Copy, t target) (target, error) {
	j, sys := &t.job, t.job.Sys
	j.Preview, j.Strict, j.Frozen = true, false, false
	j.Sys.Environ = append(slices.Clip(sys.Environ), "MINTAGE_FROZEN=", "LOK8S_SECRETS_NO_MINT=")
	j.Sys.Copy = files.Paths()
	t.inPlace, t.keepsEarlierOutput, t.isBase = false, true, true

	paths := []string{system.FolderOf(sys.Abs(t.path))}
	if t.isKustomization() {
		paths = append(paths, files.WorkTree()) // its bases may be anywhere
	}
	move := func(path string) string {
		if path == "" {
			return ""
		}
		paths = append(paths, sys.Abs(path))
		return files.Path(sys.Abs(path))
	}
	t.path, t.outDir, j.Root = move(t.path), move(t.outDir), move(cmp.Or(j.Root, sys.Getenv("MINTAGE_ROOT")))
	if dir, chosenBy := store.Locate(store.Options{Sys: sys, Dir: j.Store}); chosenBy == "PATH_SECRETS" && !address.IsStore(dir) {
		j.Sys.Environ = append(j.Sys.Environ, "PATH_SECRETS="+move(dir)) // a config's store in Vault outranks it
	} else if chosenBy != "" && !address.IsStore(dir) {
		j.Store = move(dir)
	}
	t.configs = slices.Clone(t.configs)
	for i, file := range t.configs {
		t.configs[i] = move(file)
	}
	err := files.Add(ctx, paths, storefile.HasName)
	t.configs = slices.DeleteFunc(t.configs, system.IsMissing)
	if system.IsMissing(t.outDir) {
		t.outDir = ""
	}
	return t, err
}
