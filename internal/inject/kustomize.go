package inject

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/system"
)

// FindOnDisk is Find for a generator that the kustomize program runs, and shows no
// resource. Those that its own kustomization lists are still as their files have
// them, so it can put out Replacements. For any other that no run of the build will
// fill, it logs an error.
func FindOnDisk(in *input.Input, sys system.System, log *report.Log) []*Target {
	if !slices.ContainsFunc(in.Generators, func(g *input.Generator) bool { return isCA(g.Generator) }) {
		return nil // only these runs pay for the search
	}
	s := search{in: in, own: system.WithoutLinks(sys.Dir), visited: map[string]bool{}}
	if s.visit(host.OutermostKustomization(sys), false); !s.visited[s.own] {
		s = search{in: in, own: s.own, visited: map[string]bool{}}
		s.visit(s.own, false)
	}
	for _, file := range s.unfilled {
		log.Errorf(report.Place{File: file}, `kustomize shows a generator no resources, so nothing would fill the caBundle that %s asks for here; `+
			`list a config under "transformers:" too, which may be empty, or build with "mintage render -k DIR"`, naming.AnnotationInjectCA)
	}
	return Find(&input.Input{Package: input.Package{Host: in.Host, Resources: s.found}, Generators: in.Generators}, nil, log)
}

// Replacements returns the filled resources, for kustomize to put in the place of its own.
func Replacements(targets []*Target) (items []*yaml.RNode) {
	for _, t := range targets {
		if t.Bundle != nil {
			t.res.SetAnnotation(naming.AnnotationBehavior, spec.BehaviorReplace)
			items = append(items, yaml.NewRNode(t.res.Doc))
		}
	}
	return items
}

func isCA(g *spec.Generator) bool { return g.Cert != nil && g.Cert.CA }

// search goes through the files of a build. What it can't read is for kustomize to report.
type search struct {
	in *input.Input
	// own is the folder of the kustomization that runs the config.
	own     string
	visited map[string]bool
	// found are for this run to fill, and the files in unfilled for none.
	found    []*input.Resource
	unfilled []string
}

// visit searches a kustomization. isFinished says that Mintage will see its resources as a transformer.
func (s *search) visit(dir string, isFinished bool) {
	file := host.KustomizationIn(dir)
	k := documentsIn(file)
	if s.visited[dir] || len(k) == 0 {
		return
	}
	s.visited[dir] = true
	isFinished = isFinished || transforms(dir, k[0])
	for _, path := range pathsIn(dir, k[0], "resources", "bases", "components") {
		if host.KustomizationIn(path) != "" {
			s.visit(system.WithoutLinks(path), isFinished)
		} else if !isFinished && asksForCA(path) {
			s.sort(path, dir, k[0])
		}
	}
	for _, path := range append(pathsIn(dir, k[0], "patches", "patchesStrategicMerge", "patchesJson6902"), file) {
		if !isFinished && asksForCA(path) {
			s.unfilled = append(s.unfilled, path)
		}
	}
}

// sort decides who fills the resources in a file that a kustomization lists.
func (s *search) sort(file, dir string, k *yaml.Node) {
	for _, doc := range documentsIn(file) {
		for _, item := range append(node.Items(doc, "items"), doc) {
			res := input.NewResource(item)
			res.File = file
			ca, err := spec.ParseRef(res.Annotation(naming.AnnotationInjectCA))
			switch {
			case res.Field("metadata", "annotations", naming.AnnotationInjectCA) == nil:
			case dir == s.own && (err != nil || len(declaring(ca, s.in.Generators)) > 0):
				s.found = append(s.found, res)
			case !slices.ContainsFunc(plugins(dir, k, "generators"), func(config *yaml.Node) bool { return declares(config, ca) }):
				s.unfilled = append(s.unfilled, file)
			}
		}
	}
}

func declares(doc *yaml.Node, ca spec.Ref) bool {
	if !spec.IsConfig(doc) {
		return false
	}
	config := spec.Decode(doc, report.Place{}, &report.Log{}) // its own run reports its problems
	return config != nil && slices.ContainsFunc(config.Generators, func(g *spec.Generator) bool { return isCA(g) && isNamed(g, ca) })
}

// transforms reports whether a kustomization, or one of its components, has Mintage as a transformer.
func transforms(dir string, k *yaml.Node) bool {
	isMintage := func(config *yaml.Node) bool {
		return spec.IsConfig(config) || strings.Contains(node.Text(config, "metadata", "annotations", "config.kubernetes.io/function"), "mintage")
	}
	all := plugins(dir, k, "transformers")
	for _, component := range pathsIn(dir, k, "components") {
		for _, doc := range documentsIn(host.KustomizationIn(component)) {
			all = append(all, plugins(component, doc, "transformers")...)
		}
	}
	return slices.ContainsFunc(all, isMintage)
}

// plugins returns the configs that a list of a kustomization has inline, in files or in folders.
func plugins(dir string, k *yaml.Node, field string) (configs []*yaml.Node) {
	for _, entry := range node.Items(k, field) {
		inline, _ := manifest.Documents([]byte(node.Text(entry)))
		configs = append(configs, inline...)
	}
	seen := map[string]bool{}
	for paths := pathsIn(dir, k, field); len(paths) > 0; paths = paths[1:] {
		path := system.WithoutLinks(paths[0])
		if seen[path] {
			continue
		}
		seen[path], configs = true, append(configs, documentsIn(path)...)
		for _, inner := range documentsIn(host.KustomizationIn(path)) {
			paths = append(paths, pathsIn(path, inner, "resources")...)
		}
	}
	return configs
}

func pathsIn(dir string, k *yaml.Node, fields ...string) (paths []string) {
	for _, field := range fields {
		for _, entry := range node.Items(k, field) {
			if name := node.Text(entry) + node.Text(entry, "path"); name != "" {
				paths = append(paths, system.System{Dir: dir}.Abs(filepath.FromSlash(name)))
			}
		}
	}
	return paths
}

// asksForCA reports whether a file names the annotation, perhaps in the path of a JSON patch.
func asksForCA(file string) bool {
	var mentions func(n *yaml.Node) bool
	mentions = func(n *yaml.Node) bool {
		return strings.Contains(strings.ReplaceAll(n.Value, "~1", "/"), naming.AnnotationInjectCA) || slices.ContainsFunc(n.Content, mentions)
	}
	return slices.ContainsFunc(documentsIn(file), mentions)
}

func documentsIn(file string) []*yaml.Node {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := os.ReadFile(file)
	docs, _ := manifest.Documents(content)
	return docs
}
