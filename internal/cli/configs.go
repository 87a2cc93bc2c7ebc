package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/text"
)

// configsUnder decodes the configs in a file or under a folder, those inside a
// Kptfile or a kustomization too. Their places are relative to system.FolderOf(path).
func (f configFinder) configsUnder(path string, log *report.Log) []*spec.Config {
	path = f.app.sys.Abs(path)
	root := system.FolderOf(path)
	pkg := manifest.Loader{Store: (&job.Job{Sys: f.app.sys, Folder: root}).StoreDir(), KeepIgnored: true}.Load(root, path, log)
	for _, broken := range pkg.Broken {
		// A broken file may be a source, but a config must not go unseen, and a
		// file that is not text may hold one.
		data, _ := os.ReadFile(filepath.Join(root, broken.At.File))
		if content, err := text.Decode8Bit(data); err != nil || mentionsConfig(content) {
			log.Add(broken)
		}
	}
	files := generators.OpenFiles(root, "")
	defer func() { _ = files.Close() }()
	var configs []*spec.Config
	for _, item := range pkg.Items {
		switch doc := item.YNode(); {
		case spec.IsConfig(doc):
			configs = append(configs, f.decodeIn(files, doc, report.Place{File: manifest.PathOf(item), Line: doc.Line}, log))
		case item.GetKind() == "Kptfile":
			configs = append(configs, configsInKptfile(doc, manifest.PathOf(item), log)...)
		}
	}
	for _, k := range pkg.Kustomizations {
		configs = append(configs, configsInKustomization(k, log)...)
	}
	return slices.DeleteFunc(configs, func(c *spec.Config) bool { return c == nil })
}

// decodeIn decodes a config with the variables that a root gives it. If the root lacks
// them, as for a config that overlays share, its variables stay as they are written.
func (f configFinder) decodeIn(root *generators.Files, doc *yaml.Node, at report.Place, log *report.Log) *spec.Config {
	if config := spec.DecodeWithVars(doc, at, &spec.VarSources{Read: root.ReadFromRoot, Given: f.vars}, &report.Log{}); config != nil {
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
