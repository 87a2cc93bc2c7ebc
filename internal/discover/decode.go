package discover

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/text"
)

// load reads a file or a folder, with all that any host would. The places of
// what it finds are relative to the folder.
func (f ConfigFinder) load(path string, log *report.Log) (pkg *manifest.Package, folder string) {
	path = f.Sys.Abs(path)
	folder = system.FolderOf(path)
	pkg = manifest.Loader{Store: (&job.Job{Sys: f.Sys, Folder: folder}).StoreDir(), ForAnyHost: true}.Load(folder, path, log)
	for _, broken := range pkg.Broken {
		// A broken file may be a source, but a config must not go unseen, and a
		// file that is not text may hold one.
		data, _ := os.ReadFile(filepath.Join(folder, broken.At.File))
		if content, err := text.Decode8Bit(data); err != nil || mentionsConfig(content) {
			log.Add(broken)
		}
	}
	return pkg, folder
}

// decodeAll decodes a folder's configs, those inside a Kptfile or a kustomization too.
func (f ConfigFinder) decodeAll(pkg *manifest.Package, folder string, log *report.Log) (configs []Config) {
	files := generators.OpenFiles(folder, "")
	defer func() { _ = files.Close() }()
	var decoded []*spec.Config
	for _, item := range pkg.Items {
		switch doc := item.YNode(); {
		case spec.IsConfig(doc):
			decoded = append(decoded, f.decodeIn(files, doc, report.Place{File: host.FileOf(doc), Line: doc.Line}, log))
		case item.GetKind() == "Kptfile":
			decoded = append(decoded, configsInKptfile(doc, host.FileOf(doc), log)...)
		}
	}
	for _, k := range pkg.Kustomizations {
		decoded = append(decoded, configsInKustomization(k, log)...)
	}
	for _, c := range decoded {
		if c != nil {
			configs = append(configs, Config{Config: c, Root: f.Sys.Abs(cmp.Or(f.Root, folder)), Dir: filepath.Join(folder, filepath.Dir(c.At.File))})
		}
	}
	return configs
}

// decodeIn decodes a config with the variables that a root gives it. If the root lacks
// them, as for a config that overlays share, its variables stay as they are written.
func (f ConfigFinder) decodeIn(root *generators.Files, doc *yaml.Node, at report.Place, log *report.Log) *spec.Config {
	if config := spec.DecodeWithVars(doc, at, &spec.VarSources{Read: root.ReadFromRoot, Given: f.Vars}, &report.Log{}); config != nil {
		return config
	}
	return spec.Decode(doc, at, log)
}

// configsInKptfile decodes the key-value arguments of a pipeline's steps. Mintage
// may go by any name there, so arguments that decode are taken for its own.
func configsInKptfile(kptfile *yaml.Node, file string, log *report.Log) (configs []*spec.Config) {
	for _, step := range node.Items(kptfile, "pipeline", "mutators") {
		arguments := node.Get(step, "configMap")
		if arguments == nil {
			continue
		}
		configMap := node.Mapping()
		node.Append(configMap, "data", arguments)
		var problems report.Log
		configs = append(configs, spec.FromArguments(configMap, report.Place{File: file, Line: arguments.Line}, &problems))
		if strings.Contains(node.Text(step, "exec")+node.Text(step, "image"), "mintage") {
			log.Add(problems.Problems()...)
		}
	}
	return configs
}

// configsInKustomization decodes the configs that stand in place of a file's name.
func configsInKustomization(k manifest.Kustomization, log *report.Log) (configs []*spec.Config) {
	for _, entry := range slices.Concat(node.Items(k.Doc, "generators"), node.Items(k.Doc, "transformers")) {
		inline := node.Text(entry)
		if !mentionsConfig(inline) {
			continue
		}
		for _, item := range manifest.LoadStream(k.File, strings.NewReader(inline), log).Items {
			if spec.IsConfig(item.YNode()) {
				configs = append(configs, spec.Decode(item.YNode(), report.Place{File: k.File}, log))
			}
		}
	}
	return configs
}

func mentionsConfig(content string) bool {
	return strings.Contains(content, spec.APIVersion) || strings.Contains(content, spec.Lok8sAPIVersion)
}

// filesMentioning returns the manifests directly in a folder that have all the words. That
// spares parsing the others. What can't be read is for the store or a render to explain.
func filesMentioning(dir string, words ...string) (paths []string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if !manifest.IsManifestName(file.Name()) {
			continue
		}
		path := filepath.Join(dir, file.Name())
		data, _ := os.ReadFile(path)
		content := strings.ReplaceAll(string(data), "\x00", "") // NULs as in UTF-16
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(content, word) }) {
			paths = append(paths, path)
		}
	}
	return paths
}
