// Package discover finds what a command works on without rendering it: the configs
// under a folder, the store that they use, and what in them needs approval.
package discover

import (
	"context"
	"path/filepath"
	"slices"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/system"
)

// ConfigFinder reads configs. It opens no store and runs no command.
type ConfigFinder struct {
	Sys  system.System
	Root string // "" unless it was given or found
	Vars map[string]string
}

// Config is a config, with the absolute paths of its run.
type Config struct {
	*spec.Config
	// Root is the folder that is rendered, and Dir the one that the config's paths start from.
	Root, Dir string
	// store is where a build keeps the config's values, or "" outside a build.
	store string
}

// inFiles returns the configs that stand in a file, or in the files under a folder.
func (f ConfigFinder) inFiles(path string, log *report.Log) []Config {
	pkg, folder := f.load(path, log)
	return f.decodeAll(pkg, folder, log)
}

// inFilesAndBuilds is inFiles with the configs that each kustomization there runs.
func (f ConfigFinder) inFilesAndBuilds(ctx context.Context, path string, o kustomization.Options, log *report.Log) []Config {
	pkg, folder := f.load(path, log)
	configs := f.decodeAll(pkg, folder, log)
	o.LocalOnly = true
	for _, k := range pkg.Kustomizations {
		if node.Text(k.Doc, "kind") != "Component" {
			configs = append(configs, f.inBuild(ctx, filepath.Join(folder, filepath.Dir(k.File)), o, log)...)
		}
	}
	return configs
}

// inBuild returns the configs that a kustomization runs. One that it gives a
// prefix or a namespace comes twice, since "kustomize build | mintage render -" sees
// only the new name, and so uses other entries of the store.
func (f ConfigFinder) inBuild(ctx context.Context, folder string, o kustomization.Options, log *report.Log) (configs []Config) {
	for _, config := range kustomization.Configs(ctx, job.Job{Sys: f.Sys, Vars: f.Vars}, folder, o, log) {
		root := config.Job.RootDir()
		dir := filepath.Join(root, config.Dir)
		configs = append(configs, Config{Config: config.Config.Config, Root: root, Dir: dir, store: config.Job.StoreDir()})
		if built := config.Source; !config.Arguments && (built.Name != config.Name || built.Namespace != config.Namespace) {
			files := generators.OpenFiles(root, "")
			if piped := f.decodeIn(files, built.Doc, config.At, &report.Log{}); piped != nil {
				configs = append(configs, Config{Config: piped, Root: root, Dir: dir})
			}
			_ = files.Close()
		}
	}
	return configs
}

func (c Config) usesStore() bool {
	return c.Settings.Seal != nil || slices.ContainsFunc(c.Generators, func(g *spec.Generator) bool {
		_, uses := g.FirstStoreUse()
		return uses
	})
}
