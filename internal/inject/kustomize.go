package inject

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/ondisk"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/text"
)

// FindOnDisk is Find for a generator that the kustomize program runs, and shows no
// resource. Those that its own kustomization lists are still as their files have
// them, so it can put out Replacements. For any other that no run of the build will
// fill, it logs an error.
func FindOnDisk(in *input.Input, sys system.System, log *report.Log) []*Target {
	if !slices.ContainsFunc(in.Generators, func(g *input.Generator) bool { return isCA(g.Generator) }) {
		return nil // only these runs pay for the search
	}
	own := system.WithoutLinks(sys.Dir)
	s := searchFrom(host.OutermostKustomization(sys), own, in)
	if _, isPart := s.finished[own]; !isPart {
		s = searchFrom(own, own, in)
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

// search goes through the files of a build.
type search struct {
	in *input.Input
	// own is the folder of the kustomization that runs the config.
	own string
	// finished has the folders that were visited, and whether on every way to them a transformer follows.
	finished map[string]bool
	// found are for this run to fill, and the files in unfilled for none.
	found    []*input.Resource
	unfilled []string
}

func searchFrom(top, own string, in *input.Input) *search {
	s := &search{in: in, own: own, finished: map[string]bool{}}
	if k := ondisk.Open(top); k != nil {
		s.visit(k, false)
	}
	return s
}

// visit searches a kustomization. isFinished says that Mintage will see its resources as a transformer.
func (s *search) visit(k *ondisk.Kustomization, isFinished bool) {
	isFinished = isFinished || transforms(k)
	if was, isVisited := s.finished[k.Dir]; isVisited && (isFinished || !was) {
		return
	}
	s.finished[k.Dir] = isFinished
	for _, path := range k.Paths("resources", "bases", "components") {
		if base := ondisk.Open(path); base != nil {
			s.visit(base, isFinished)
		} else if !isFinished && asksForCA(path) {
			s.sort(path, k)
		}
	}
	for _, path := range append(k.Paths("patches", "patchesStrategicMerge", "patchesJson6902"), k.File) {
		if !isFinished && asksForCA(path) {
			s.unfilled = append(s.unfilled, path)
		}
	}
}

// sort decides who fills the resources in a file that a kustomization lists.
func (s *search) sort(file string, k *ondisk.Kustomization) {
	for _, doc := range ondisk.Documents(file) {
		for _, item := range append(node.Items(doc, "items"), doc) {
			res := input.NewResource(item)
			res.File = file
			ca, err := spec.ParseRef(res.Annotation(naming.AnnotationInjectCA))
			switch {
			case res.Field("metadata", "annotations", naming.AnnotationInjectCA) == nil:
			case k.Dir == s.own && (err != nil || len(declaring(ca, s.in.Generators)) > 0):
				s.found = append(s.found, res)
			case !slices.ContainsFunc(k.Plugins("generators"), func(config *yaml.Node) bool { return declares(config, ca) }):
				s.unfilled = append(s.unfilled, file)
			}
		}
	}
}

func declares(doc *yaml.Node, ca spec.Ref) bool {
	return spec.IsConfig(doc) && slices.ContainsFunc(generatorsNamed(ca, doc), isCA)
}

// transforms reports whether a kustomization, or one of its components, has Mintage as a transformer.
func transforms(k *ondisk.Kustomization) bool {
	isMintage := func(config *yaml.Node) bool {
		return spec.IsConfig(config) || strings.Contains(node.Text(config, "metadata", "annotations", "config.kubernetes.io/function"), "mintage")
	}
	all := k.Plugins("transformers")
	for _, component := range k.Paths("components") {
		all = append(all, ondisk.Open(component).Plugins("transformers")...)
	}
	return slices.ContainsFunc(all, isMintage)
}

// asksForCA reports whether a file names the annotation, perhaps in the path of a JSON patch.
func asksForCA(file string) bool {
	if content, _ := text.Decode(ondisk.Content(file)); !strings.Contains(content, path.Base(naming.AnnotationInjectCA)) {
		return false // without a parse, since every build with a CA comes here
	}
	var mentions func(n *yaml.Node) bool
	mentions = func(n *yaml.Node) bool {
		return strings.Contains(strings.ReplaceAll(n.Value, "~1", "/"), naming.AnnotationInjectCA) || slices.ContainsFunc(n.Content, mentions)
	}
	return slices.ContainsFunc(ondisk.Documents(file), mentions)
}
