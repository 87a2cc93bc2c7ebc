package input

import (
	"path"
	"path/filepath"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
)

// Generator is an entry of a config.
type Generator struct {
	*spec.Generator
	Config *Config
	// Destination is the namespace that its object goes to. The store knows it
	// by Namespace, which is the one written.
	Destination string
	// Implied is the namespace that the user gave for objects which write none.
	Implied   string
	Treatment Treatment
}

// IsOverlay reports whether the generator merges onto another object, or replaces it.
func (g *Generator) IsOverlay() bool {
	return g.Behavior == spec.BehaviorMerge || g.Behavior == spec.BehaviorReplace
}

// Located returns the generator with the folder that its paths start from.
func (g *Generator) Located() generators.Generator {
	return generators.Generator{Generator: g.Generator, Dir: g.Config.Dir}
}

func (g *Generator) needsStore() bool {
	_, uses := g.FirstStoreUse()
	return g.Kind == naming.Secret || uses
}

func generatorsOf(configs []*Config, mode Mode, implied string) (all []*Generator) {
	for _, c := range configs {
		for _, written := range c.Generators {
			g := &Generator{Generator: written, Config: c, Destination: written.Namespace, Implied: implied}
			if wasRenamed(c.Source) && Effective(g.Namespace) == Effective(c.Namespace) {
				g.Destination = c.Source.Namespace // kustomize has moved the config, and its users with it
			}
			g.Treatment = mode.treatmentOf(g)
			all = append(all, g)
		}
	}
	return all
}

// setAsideSources keeps the run from editing the files that generators read, or
// reporting them as broken. They are data, even if they look like manifests.
func (p *Package) setAsideSources(all []*Generator, files *generators.Files, broken []report.Problem, log *report.Log) {
	readers := map[string]*Generator{}
	if p.Host.HasEarlierOutput {
		for _, g := range all {
			for _, file := range generators.SourceFiles(g.Located(), files) {
				// That path starts at the root, and a resource's at the package.
				readers[rebase(file, g.Config.Dir, g.Config.Source.Dir())] = g
			}
		}
	}
	for _, problem := range broken {
		if readers[problem.At.File] == nil {
			log.Add(problem)
		}
	}
	for _, res := range p.Resources {
		switch g := readers[res.File]; {
		case g == nil:
		case res.Role == RoleManifest && res.HoldsData() && IsConfigOwner(ownerOf(res)), res.Role == RoleStore:
			log.Errorf(g.At, "%s is written by Mintage, so as a source it would change on every run; narrow the folder or glob", res.File)
		case res.Role == RoleManifest:
			res.Role = RoleLocal
		}
	}
}

// rebase takes a path from one name of a folder to another name of it.
func rebase(file, from, to string) string {
	inner, err := filepath.Rel(from, file)
	if from == to || err != nil {
		return file
	}
	return path.Join(to, filepath.ToSlash(inner))
}
