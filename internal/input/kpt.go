package input

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store/storefile"
)

// checkView reports a host that runs configs apart and shows the run less of the
// package, or more, than it needs.
func (p *Package) checkView(j job.Job, log *report.Log) {
	if !p.Host.RunsConfigsApart {
		return
	}
	const advice = `remove them, and annotate what must not be rewritten with mintage.dev/skip-references: "true"`
	switch {
	// A pipeline sends at least its Kptfile, unless selectors hide that.
	case host.IsSelected(j.FunctionConfig) || slices.ContainsFunc(j.Items, host.IsSelected) ||
		len(j.Items) == 0 && (host.IsPipelineArguments(j.FunctionConfig) || p.hidesAll(j)):
		log.Errorf(report.Place{}, "kpt's selectors and exclusions hide Mintage's earlier output from it, so they are not supported; "+advice)
	case len(j.Items) == 0 && (host.IsFromKpt(j.FunctionConfig) || j.FunctionConfig.IsNilOrEmpty()) && holdsPackage(p.Root):
		log.Errorf(report.Place{}, "kpt sent no resources, although %s holds a package; if that is not the one being rendered, set MINTAGE_ROOT; "+
			"otherwise selectors or exclusions hide them all, so "+advice, p.Root)
	case len(j.Items) == 0 && j.FunctionConfig.IsNilOrEmpty():
		log.Warnf(report.Place{}, "no resource and no config was sent, so nothing is generated; if kpt's selectors or exclusions hide them all, "+advice)
	}

	folder, storeDir := cmp.Or(p.Folder, p.Root), j.StoreDir()
	for _, res := range p.Resources {
		if storefile.Is(filepath.Join(folder, res.File), storeDir) {
			log.Errorf(report.Place{File: res.File}, "kpt took this value of the store for a resource, and would rewrite it; list the store's folder in .krmignore")
		}
	}
	p.warnOfParentsFirst(log)
}

// hidesAll reports whether kpt has sent no resources because of selectors. Where its
// command line can't be seen, the sign is a config that lies beside its earlier output.
func (p *Package) hidesAll(j job.Job) bool {
	if was, isKnown := host.WasGivenSelectors(j.Sys); isKnown || !host.IsFromKpt(j.FunctionConfig) {
		return was
	}
	items := (manifest.Loader{KeepDotted: true}).Load(p.Root, p.Root, new(report.Log)).Items
	i := slices.IndexFunc(items, func(item *yaml.RNode) bool { return isSameConfig(item.YNode(), j.FunctionConfig.YNode()) })
	return i >= 0 && slices.ContainsFunc(items, func(item *yaml.RNode) bool {
		return IsOutput(item.YNode()) && path.Dir(host.FileOf(item.YNode())) == path.Dir(host.FileOf(items[i].YNode()))
	})
}

// holdsPackage reports whether a folder has a Kptfile, or the output of a run in place.
func holdsPackage(folder string) bool {
	entries, _ := os.ReadDir(folder) // what can't be read tells nothing
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		kind, _, _ := strings.Cut(entry.Name(), "_")
		return entry.Name() == "Kptfile" || (kind == "configmap" || kind == "secret") && strings.HasSuffix(entry.Name(), ".yaml")
	})
}

func (p *Package) warnOfParentsFirst(log *report.Log) {
	const annotation = "kpt.dev/bfs-rendering"
	if !p.Host.RunsPipeline || !slices.ContainsFunc(p.Resources, func(res *Resource) bool { return res.Role == RoleConfig && res.Pkg != "." }) {
		return
	}
	for _, res := range p.Resources {
		if res.Role == RoleKptfile && res.Pkg == "." && strings.EqualFold(res.Annotation(annotation), "true") {
			log.Warnf(res.At(), "%s runs this package before its subpackages, so its references to their objects lag one render behind; "+
				"remove the annotation, or render twice", annotation)
		}
	}
}

// findConfigFile returns the file of a function config that "kpt fn eval" left out
// of the items, as versions after 1.0.0-beta.67 do. It returns "" if the root is
// not the package, or the config is not in it.
func (p *Package) findConfigFile(own *Resource, log *report.Log) string {
	sent := map[string]bool{}
	for _, res := range p.Resources {
		if _, err := os.Stat(filepath.Join(p.Root, res.File)); err != nil || res.File == "" {
			return ""
		}
		sent[res.File] = true
	}
	var files []string
	// Whatever is wrong with the package's files is for kpt to say.
	for _, item := range (manifest.Loader{KeepDotted: true}).Load(p.Root, p.Root, new(report.Log)).Items {
		switch file := host.FileOf(item.YNode()); {
		case sent[file]:
		case isSameConfig(item.YNode(), own.Doc):
			files = append(files, file)
		case len(sent) == 0:
			return "" // kpt would have sent this one
		}
	}
	switch len(files) {
	case 0:
		return ""
	case 1:
	default:
		log.Errorf(own.At(), "kpt doesn't say which file this config is from, and %s are alike, so it could be either; keep one", strings.Join(files, " and "))
	}
	return files[0]
}

// isSameConfig leaves the metadata aside, but for the name, since hosts add to it.
func isSameConfig(onDisk, sent *yaml.Node) bool {
	if host.IDOf(onDisk) != host.IDOf(sent) {
		return false
	}
	for key, value := range node.Fields(sent) {
		if key != "metadata" && !node.Equal(value, node.Get(onDisk, key)) {
			return false
		}
	}
	return true
}
