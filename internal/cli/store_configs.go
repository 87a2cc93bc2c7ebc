package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// configFinder reads configs for the commands that work on a store. It runs none of them.
type configFinder struct {
	app  *app
	root string // "" unless it was given or found
	vars map[string]string
}

// kustomizationsUnder returns the folders at or below path that can be built.
func (f configFinder) kustomizationsUnder(path string) (folders []string) {
	path = f.app.sys.Abs(path)
	for _, k := range (manifest.Loader{KeepIgnored: true}).Load(system.FolderOf(path), path, &report.Log{}).Kustomizations {
		if node.Text(k.Doc, "kind") != "Component" {
			folders = append(folders, filepath.Join(system.FolderOf(path), filepath.Dir(k.File)))
		}
	}
	return folders
}

// placedConfig is a config, with the root of its run and the folder that its paths start from.
type placedConfig struct {
	*spec.Config
	root, dir string
	// store is where a build keeps the config's values, or "" outside a build.
	store string
}

// configsInFolder returns the configs that stand in the files under path.
func (f configFinder) configsInFolder(path string, log *report.Log) (configs []placedConfig) {
	folder := system.FolderOf(f.app.sys.Abs(path))
	for _, config := range f.configsUnder(path, log) {
		root := cmp.Or(f.root, folder)
		configs = append(configs, placedConfig{config, f.app.sys.Abs(root), filepath.Join(folder, filepath.Dir(config.At.File)), ""})
	}
	return configs
}

// configsInBuild returns the configs that a kustomization runs. One that it gives a
// prefix or a namespace comes twice, since "kustomize build | mintage render -" sees
// only the new name, and so uses other entries of the store.
func (f configFinder) configsInBuild(ctx context.Context, folder string, o kustomization.Options, log *report.Log) (configs []placedConfig) {
	for _, config := range kustomization.Configs(ctx, job.Job{Sys: f.app.sys, Vars: f.vars}, folder, o, log) {
		root := config.Job.RootDir()
		configs = append(configs, placedConfig{config.Config.Config, root, config.Dir, config.Job.StoreDir()})
		if built := config.Source; !config.Arguments && (built.Name != config.Name || built.Namespace != config.Namespace) {
			files := generators.OpenFiles(root, "")
			if piped := f.decodeIn(files, built.Doc, config.At, &report.Log{}); piped != nil {
				configs = append(configs, placedConfig{piped, root, config.Dir, ""})
			}
			_ = files.Close()
		}
	}
	return configs
}

// needs returns the entries of the store that a config may read or mint.
func (c placedConfig) needs(ctx context.Context, log *report.Log) (ids []store.ID) {
	files := generators.OpenFiles(c.root, "")
	defer func() { _ = files.Close() }()
	for _, g := range c.Generators {
		own, err := generators.AllNeeds(ctx, generators.Generator{Generator: g, Dir: c.dir}, files)
		if err != nil {
			log.Errorf(g.At, "%v", err)
		}
		ids = append(ids, own...)
	}
	return ids
}

// rootConfigs are the configs that a render of the root would run, as far as they can be read.
type rootConfigs struct {
	all        []*spec.Config
	incomplete bool
}

func (f configFinder) configsOfRoot(ctx context.Context) (found rootConfigs) {
	var log report.Log
	for _, config := range f.placedUnderRoot(ctx, &log) {
		found.all = append(found.all, config.Config)
	}
	found.incomplete = log.Failed()
	return found
}

func (f configFinder) placedUnderRoot(ctx context.Context, log *report.Log) []placedConfig {
	root := f.app.sys.Abs(f.root)
	configs := f.configsInFolder(root, log)
	if kustomization.Is(root) {
		configs = append(configs, f.configsInBuild(ctx, root, kustomization.Options{LocalOnly: true}, log)...)
	}
	return configs
}

// noteConfigTokens gives values the rotate tokens that configs have for them.
func (c *storeCLI) noteConfigTokens(values []store.Given, configs rootConfigs) {
	tokens := map[store.ID][]string{}
	for _, config := range configs.all {
		for _, g := range config.Generators {
			for _, rotation := range g.Rotate {
				if strings.Contains(rotation.Token, "{{") {
					configs.incomplete = true // its variables are not known
					continue
				}
				for _, key := range keysRotatedBy(g, rotation.Key) {
					if id := generators.IDOf(g, key).Normal(); !slices.Contains(tokens[id], rotation.Token) {
						tokens[id] = append(tokens[id], rotation.Token)
					}
				}
			}
		}
	}
	for i := range values {
		values[i].ConfigTokens = tokens[values[i].Normal()]
	}
	if configs.incomplete && slices.ContainsFunc(values, func(v store.Given) bool { return v.Token == "" && v.ConfigTokens == nil }) {
		c.warn("not every config under " + c.stores.options().Root + " can be read, so a rotate token may have been missed; if the key has one, run this again with --token")
	}
}

// keysRotatedBy returns the entries of the store that a rotate token for a key selects.
func keysRotatedBy(g *spec.Generator, key string) []string {
	for _, source := range g.All() {
		if f := source.Footprint(); slices.Contains(f.Rotates, key) {
			return f.Stores
		}
	}
	return nil
}
