package cli

import (
	"context"
	"path/filepath"
	"slices"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// requestFinder lists what needs approval.
type requestFinder struct{ app *app }

// requestsUnder lists all that needs approval in the configs under path.
func (f requestFinder) requestsUnder(ctx context.Context, path, root, storeDir string, log *report.Log) []allow.Request {
	files := generators.OpenFiles(root, "")
	defer func() { _ = files.Close() }()
	var requests []allow.Request
	dirs := []string{system.FolderOf(path)}
	for _, config := range (configFinder{app: f.app}).configsUnder(path, log) {
		dir := filepath.Join(system.FolderOf(path), filepath.Dir(config.At.File))
		dirs, requests = append(dirs, dir), append(requests, f.requestsOf(config, dir, files, log)...)
		requests = append(requests, pluginRequests(config, system.FolderOf(path))...)
	}
	return slices.Concat(requests, f.storeRequests(ctx, storeDir, dirs), importRequests(path), launchRequests(path))
}

// requestsInBuild lists all that needs approval in the configs that a kustomization runs.
func (f requestFinder) requestsInBuild(ctx context.Context, k kustomizeFlags, root, storeDir string, log *report.Log) (requests []allow.Request) {
	var roots []string
	for _, config := range kustomization.Configs(ctx, job.Job{Sys: f.app.sys, Root: root}, k.folder, k.build, log) {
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
	return append(requests, f.storeRequests(ctx, storeDir, roots)...)
}

// requestsOf lists all that needs approval in a config whose paths start from dir.
func (f requestFinder) requestsOf(config *spec.Config, dir string, files *generators.Files, log *report.Log) (requests []allow.Request) {
	requests = vaultRequests(config, dir)
	for _, g := range config.Generators {
		generator := generators.Generator{Generator: g, Dir: dir}
		requests = append(requests, f.commandRequests(generator, files, log)...)
		requests = append(requests, generators.KeyServices(generator, files)...)
	}
	return requests
}

// launchRequests lists the stores in Vault that Kptfiles and annotations under path give as flags or variables.
func launchRequests(path string) (requests []allow.Request) {
	root := system.FolderOf(path)
	for _, item := range (manifest.Loader{KeepIgnored: true}).Load(root, path, &report.Log{}).Items {
		for _, name := range job.LaunchIn(item).Vaults() {
			file := manifest.PathOf(item)
			requests = append(requests, allow.Request{Need: store.Need(name), At: report.Place{File: file}, Dir: filepath.Join(root, filepath.Dir(file))})
		}
	}
	return requests
}

// importRequests lists the key services of the files that "store import" would open.
func importRequests(path string) (requests []allow.Request) {
	var unheard report.Log // a broken file is for the import to report
	for _, f := range importableFiles(path, &unheard) {
		if f.encrypted == nil {
			continue
		}
		for _, need := range f.encrypted.Needs() {
			requests = append(requests, allow.Request{Need: need, At: report.Place{File: f.name}, Dir: f.dir})
		}
	}
	return requests
}

func (f requestFinder) commandRequests(g generators.Generator, files *generators.Files, log *report.Log) (requests []allow.Request) {
	for _, b := range g.Bash {
		command, err := generators.CommandOf(f.app.sys, g, b, files)
		if err != nil {
			log.Errorf(b.At, "%v", err)
		}
		requests = append(requests, allow.Request{Need: command.Need(), At: b.At, Dir: g.Dir})
	}
	return requests
}
