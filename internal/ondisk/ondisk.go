// Package ondisk reads the files of a kustomize build without building it. What it
// can't read is for kustomize to report, so it leaves that out.
package ondisk

import (
	"iter"
	"os"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/system"
)

// Kustomization is a kustomization or a component.
type Kustomization struct {
	// Dir has no links in it.
	Dir, File string
	doc       *yaml.Node
}

// Open returns the kustomization of a folder, or nil.
func Open(folder string) *Kustomization {
	file := host.KustomizationIn(folder)
	docs := Documents(file)
	if len(docs) == 0 {
		return nil
	}
	return &Kustomization{system.WithoutLinks(folder), file, docs[0]}
}

// Paths returns the files and folders that some of its lists name.
func (k *Kustomization) Paths(fields ...string) (paths []string) {
	for _, field := range fields {
		for _, entry := range node.Items(k.doc, field) {
			if name := node.Text(entry) + node.Text(entry, "path"); name != "" {
				paths = append(paths, system.System{Dir: k.Dir}.Abs(filepath.FromSlash(name)))
			}
		}
	}
	return paths
}

// Plugins returns the configs that a list has inline, in files or in folders.
func (k *Kustomization) Plugins(field string) (configs []*yaml.Node) {
	k.eachPlugin(field, map[string]bool{}, func(config *yaml.Node) bool {
		configs = append(configs, config)
		return true
	})
	return configs
}

// Runs yields the plugins' configs of the whole build in the order in which
// kustomize runs them, each with its kustomization's folder. A base comes once.
func (k *Kustomization) Runs() iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) { k.eachRun(map[string]bool{}, yield) }
}

func (k *Kustomization) eachRun(seen map[string]bool, yield func(string, *yaml.Node) bool) bool {
	if k == nil || seen[k.Dir] {
		return true
	}
	seen[k.Dir] = true
	bases := func(fields ...string) bool {
		return all(k.Paths(fields...), func(path string) bool { return Open(path).eachRun(seen, yield) })
	}
	plugins := func(field string) bool {
		return k.eachPlugin(field, map[string]bool{}, func(config *yaml.Node) bool { return yield(k.Dir, config) })
	}
	return bases("resources", "bases") && plugins("generators") && bases("components") && plugins("transformers") && plugins("validators")
}

func (k *Kustomization) eachPlugin(field string, seen map[string]bool, yield func(*yaml.Node) bool) bool {
	if k == nil || seen[k.Dir] {
		return true
	}
	seen[k.Dir] = true
	inline := func(entry *yaml.Node) bool {
		docs, _ := manifest.Documents([]byte(node.Text(entry)))
		return all(docs, yield)
	}
	return all(node.Items(k.doc, field), inline) && all(k.Paths(field), func(path string) bool {
		if docs := Documents(path); docs != nil {
			return all(docs, yield)
		}
		return Open(path).eachPlugin("resources", seen, yield)
	})
}

func all[T any](items []T, holds func(T) bool) bool {
	for _, item := range items {
		if !holds(item) {
			return false
		}
	}
	return true
}

// Documents returns those of a file.
func Documents(file string) []*yaml.Node {
	docs, _ := manifest.Documents(Content(file))
	return docs
}

// Content returns that of a regular file.
func Content(file string) []byte {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := os.ReadFile(file)
	return content
}
