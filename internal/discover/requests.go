package discover

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/recovery"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/vault/address"
)

// RequestFinder lists what needs approval.
type RequestFinder struct {
	Sys system.System
	// Root and Store are the flags of those names.
	Root, Store string
}

// Under lists all that needs approval in the configs under path.
func (f RequestFinder) Under(ctx context.Context, path string, log *report.Log) []allow.Request {
	finder := ConfigFinder{Sys: f.Sys}
	pkg, folder := finder.load(path, log)
	files := generators.OpenFiles(f.Sys.Abs(cmp.Or(f.Root, f.Sys.Getenv("MINTAGE_ROOT"), folder)), "")
	defer func() { _ = files.Close() }()
	var requests []allow.Request
	dirs := []string{folder}
	for _, config := range finder.decodeAll(pkg, folder, log) {
		dirs, requests = append(dirs, config.Dir), append(requests, f.requestsOf(config.Config, config.Dir, files, log)...)
		requests = append(requests, pluginRequests(config.Config, folder)...)
	}
	return slices.Concat(requests, f.storeRequests(ctx, dirs), recovery.KeyServices(path), launchRequests(pkg, folder))
}

// InBuild lists all that needs approval in the configs that a kustomization runs.
func (f RequestFinder) InBuild(ctx context.Context, folder string, o kustomization.Options, log *report.Log) (requests []allow.Request) {
	var roots []string
	for _, config := range kustomization.Configs(ctx, job.Job{Sys: f.Sys, Root: f.Root}, folder, o, log) {
		root := config.Job.RootDir()
		files := generators.OpenFiles(root, "")
		own := f.requestsOf(config.Config.Config, filepath.Join(root, config.Dir), files, log)
		own = append(own, pluginRequests(config.Config.Config, root)...)
		_ = files.Close()
		if name := config.Job.LaunchVault; name != "" {
			own = append(own, allow.Request{Need: store.Need(name), At: config.At, Dir: config.Job.Folder})
		}
		if config.Remote && len(own) > 0 {
			log.Errorf(config.At, "a remote base is checked out anew for each build, so it can't be approved; copy it into the repository")
			continue
		}
		roots, requests = append(roots, root), append(requests, own...)
	}
	return append(requests, f.storeRequests(ctx, roots)...)
}

// requestsOf lists all that needs approval in a config whose paths start from dir.
func (f RequestFinder) requestsOf(config *spec.Config, dir string, files *generators.Files, log *report.Log) (requests []allow.Request) {
	requests = vaultRequests(config, dir)
	for _, g := range config.Generators {
		generator := generators.Generator{Generator: g, Dir: dir}
		requests = append(requests, f.commandRequests(generator, files, log)...)
		requests = append(requests, generators.KeyServices(generator, files)...)
	}
	return requests
}

func (f RequestFinder) commandRequests(g generators.Generator, files *generators.Files, log *report.Log) (requests []allow.Request) {
	for _, b := range g.Bash {
		command, err := generators.CommandOf(f.Sys, g, b, files)
		if err != nil {
			log.Errorf(b.At, "%v", err)
		}
		requests = append(requests, allow.Request{Need: command.Need(), At: b.At, Dir: g.Dir})
	}
	return requests
}

// vaultRequests lists the paths of Vault that a config names.
func vaultRequests(config *spec.Config, dir string) (requests []allow.Request) {
	if name := config.Settings.Store; address.IsStore(name) {
		requests = append(requests, allow.Request{Need: store.Need(name), At: config.At.Child("store"), Dir: dir})
	}
	for _, g := range config.Generators {
		for _, v := range g.Vault {
			requests = append(requests, allow.Request{Need: generators.VaultNeed(v), At: v.At, Dir: dir})
		}
	}
	return requests
}

// launchRequests lists the stores in Vault that a folder's Kptfiles and annotations give as flags or variables.
func launchRequests(pkg *manifest.Package, folder string) (requests []allow.Request) {
	for _, item := range pkg.Items {
		for _, name := range job.LaunchIn(item).Vaults() {
			file := host.FileOf(item.YNode())
			requests = append(requests, allow.Request{Need: store.Need(name), At: report.Place{File: file}, Dir: filepath.Join(folder, filepath.Dir(file))})
		}
	}
	return requests
}
