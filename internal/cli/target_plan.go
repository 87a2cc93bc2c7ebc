package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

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
		if len(pkg.Items)+len(pkg.Kustomizations)+len(t.configs) == 0 && !log.Failed() && !t.isBase && !t.refusesEmpty {
			log.Infof(report.Place{}, "there is no config or manifest in %s", j.Sys.Abs(t.path))
		}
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
		if !slices.ContainsFunc(known, func(other *yaml.RNode) bool { return host.FileOf(other.YNode()) == host.FileOf(item.YNode()) }) {
			j.Configs = append(j.Configs, item)
		}
	}
}
