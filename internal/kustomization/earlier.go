package kustomization

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/ondisk"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// CheckEarlierRuns is for a job that the kustomize program has started. It logs an
// error if the plan replaces a value that an earlier config of the build has put out.
// Each config has a process of its own there, so this previews the build up to the job.
func CheckEarlierRuns(ctx context.Context, j job.Job, plan *engine.Plan, log *report.Log) {
	own, replaced := j.FunctionConfig, plan.Replaced()
	if own == nil && len(j.Configs) > 0 {
		own = j.Configs[0]
	}
	if j.Sys.Kustomization == "" || own == nil || len(replaced) == 0 {
		return
	}
	top, folder := host.OutermostKustomization(j.Sys), system.WithoutLinks(j.Sys.Dir)
	if !isReadEarlier(ctx, replaced, top, folder, own) {
		return
	}
	// The variables of the config's annotation are for its process alone.
	launch := job.LaunchIn(own)
	j.Sys.Environ = input.Filter(j.Sys.Environ, func(variable string) bool { return !slices.Contains(launch, variable) })

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	b := builder{
		flags:   job.Job{Sys: j.Sys, Identity: absolute(j.Sys, j.Identity), Preview: true},
		options: Options{LocalOnly: true, LoadAnywhere: true},
		group:   engine.Group{Stores: &store.Batch{Dry: true}},
	}
	defer b.group.Stores.Close()
	b.observe = func(next job.Job) {
		if next.FunctionConfig == nil || host.IDOf(next.FunctionConfig.YNode()) != host.IDOf(own.YNode()) || system.WithoutLinks(next.Folder) != folder {
			return
		}
		if id, ok := b.group.HasRead(plan); ok {
			log.Errorf(report.Place{}, "this config replaces %s, and an earlier config of the build has already put out the old value; "+
				"nothing was stored, so run `%s` and build again, or list this config before that one", id, shell.Join("mintage", "mint", "-k", top))
		}
		stop()
	}
	b.build(ctx, top)
}

// isReadEarlier reports whether the build's files have a config before own that asks
// for one of the entries, in whatever store. Only then is a preview worth its time.
func isReadEarlier(ctx context.Context, ids []store.ID, top, ownFolder string, own *yaml.RNode) bool {
	for folder, doc := range ondisk.Open(top).Runs() {
		if folder == ownFolder && host.IDOf(doc) == host.IDOf(own.YNode()) {
			break
		}
		if spec.IsConfig(doc) && readsAny(ctx, ids, doc, folder) && wrapperOf(yaml.NewRNode(doc), folder) == wrapperOf(own, ownFolder) {
			return true
		}
	}
	return false
}

// readsAny is true in doubt, as when the config's files are under another root.
func readsAny(ctx context.Context, ids []store.ID, doc *yaml.Node, folder string) bool {
	files := generators.OpenFiles(folder, "")
	defer func() { _ = files.Close() }()
	config := spec.DecodeWithVars(doc, report.Place{}, &spec.VarSources{Read: files.ReadFromRoot}, &report.Log{})
	if config == nil {
		return true
	}
	for _, g := range config.Generators {
		for _, source := range g.All() {
			reads, err := generators.Reads(ctx, generators.Generator{Generator: g, Dir: "."}, source, files)
			if err != nil || slices.ContainsFunc(reads, func(id store.ID) bool { return slices.Contains(ids, id.Normal()) }) {
				return true
			}
		}
	}
	return false
}

// wrapperOf tells apart the programs that start Mintage for a config, and is "" for
// Mintage itself. A wrapper may choose the store by its folder, unseen by a preview.
func wrapperOf(config *yaml.RNode, folder string) string {
	function, _ := runtimeutil.GetFunctionSpec(config)
	if function == nil || function.Exec.Path == "" || strings.TrimSuffix(filepath.Base(function.Exec.Path), ".exe") == "mintage" {
		return ""
	}
	return strings.Join(append([]string{folder, function.Exec.Path}, job.LaunchIn(config)...), "\x00")
}
