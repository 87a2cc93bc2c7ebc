// Package input is the first stage of a run. It reads the resources, the configs
// and their settings, and says what each resource is.
package input

import (
	"path"
	"path/filepath"
	"slices"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/system"
)

// Input is what a job says, decoded.
type Input struct {
	Package
	Configs    []*Config
	Generators []*Generator
	Settings   Settings
	// Existing are the ConfigMaps and Secrets among the resources.
	Existing  []*Existing
	Encrypted Encrypted
	// Files gives the generators' sources. The caller closes it.
	Files *generators.Files
}

// Package is the resources of a run, and where they came from.
type Package struct {
	Host      host.Traits
	Resources []*Resource
	// Extra are configs and stores that were named beside the package, as with
	// --config. They are not output.
	Extra []*Resource
	// Root is the folder outside which no source is read.
	Root string
	// Folder is where a pipeline's package lies on disk. It is "" under other
	// hosts, and in the image, which can't see it.
	Folder string
}

// Load decodes a job.
func Load(j job.Job, log *report.Log) *Input {
	in := &Input{Package: readPackage(j, log)}
	mode := readMode(j, log)
	in.Files = generators.OpenFiles(in.Root, missingFileHint(in.Host, j.Sys))
	in.Files.Store = j.StoreDir()
	in.Configs = in.decodeConfigs(j.FunctionConfig, &spec.VarSources{Read: in.Files.ReadFromRoot, Given: j.Vars}, log)
	in.refuseNamesakes(in.Configs, log)
	in.Settings = combineSettings(in.Configs, in.Host, mode, log)
	in.Generators = generatorsOf(in.Configs, mode, j.Namespace)
	in.setAsideSources(in.Generators, in.Files, j.Broken, log)
	in.Existing = in.classifyObjects(in.Configs, in.Settings.HostHashes, log)
	in.Encrypted = in.encrypted()
	return in
}

// FilesRead returns the absolute paths of the manifests, and of the sources read so far.
func (in *Input) FilesRead() (paths []string) {
	for _, file := range in.Files.Used() {
		paths = append(paths, filepath.Join(in.Root, file))
	}
	for _, res := range slices.Concat(in.Resources, in.Extra) {
		if in.Host.IsMintage && res.File != "" {
			paths = append(paths, filepath.Join(in.Root, res.File))
		}
	}
	return paths
}

func readPackage(j job.Job, log *report.Log) Package {
	if j.Host == host.Unknown {
		j.Host = host.Detect(j.Items, j.FunctionConfig)
	}
	p := Package{Host: j.Host.Traits()}
	if p.Host.SendsOnlyConfig {
		j.Items = nil
	}
	for _, item := range j.Items {
		res := NewResource(item.YNode())
		res.Implied = j.Namespace
		if p.Host.IsMidBuild {
			res.File = ""
		}
		if p.Host.IsMintage {
			res.Line = res.Doc.Line
		}
		p.Resources = append(p.Resources, res)
	}
	for _, item := range j.Configs {
		res := NewResource(item.YNode())
		if res.Outside = true; res.File != "" {
			res.Line = res.Doc.Line
		}
		p.Extra = append(p.Extra, res)
	}
	if p.Host.RunsPipeline {
		if top := locateInPipeline(p.Resources); !j.Sys.InImage() {
			p.Folder, j.Folder = top, top
		}
	}
	assignPackages(p.Resources)
	p.Root = j.RootDir()
	p.checkView(j, log)
	return p
}

// locateInPipeline returns the folder of the top package, and makes each file's
// path start there. The host gives it from the file's own package.
func locateInPipeline(resources []*Resource) (top string) {
	for _, res := range resources {
		if dir := res.Annotation(host.PackagePath); dir != "" && (top == "" || len(dir) < len(top)) {
			top = dir
		}
	}
	for _, res := range resources {
		if below, err := filepath.Rel(top, res.Annotation(host.PackagePath)); err == nil {
			res.File = path.Join(filepath.ToSlash(below), res.File)
		}
	}
	return top
}

// assignPackages gives each resource the folder of the nearest Kptfile above it.
func assignPackages(resources []*Resource) {
	packages := map[string]bool{}
	for _, res := range resources {
		if res.Role == RoleKptfile && res.Dir() != "." {
			packages[res.Dir()] = true
		}
	}
	if len(packages) == 0 {
		return
	}
	for _, res := range resources {
		for dir := res.Dir(); dir != path.Dir(dir); dir = path.Dir(dir) {
			if packages[dir] {
				res.Pkg = dir
				break
			}
		}
	}
}

func missingFileHint(h host.Traits, sys system.System) string {
	if sys.InImage() {
		return `the image sees only what is mounted at /src, and "kpt fn render" mounts nothing; ` +
			`mount the folder with "kpt fn eval --mount" or kustomize's "mounts", run the binary with "exec", or use literals`
	}
	return h.MissingFile
}
