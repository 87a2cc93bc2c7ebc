package link

import (
	"cmp"
	"slices"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/parallel"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/report"
)

// Graph says which resources use which generated objects.
type Graph struct {
	objects []*lineage.Named
	users   []*user
	usersOf map[*lineage.Named][]*user
	// Added are the copies that hooks use. They belong in the output.
	Added []*input.Resource
}

func (g *Graph) add(u *user, o *lineage.Named, ref refs.Ref) {
	template, _ := ref.Template()
	u.uses = append(u.uses, use{o, template})
	if users := g.usersOf[o]; len(users) == 0 || users[len(users)-1] != u {
		g.usersOf[o] = append(users, u)
	}
}

// rewriter resolves references and edits them.
type rewriter struct {
	graph   *Graph
	catalog input.Catalog[*lineage.Named]
	keysOf  map[*lineage.Named]map[string]bool
	host    host.Traits
	log     *report.Log
	Deployment
	// copies has the hooks' copy of an object.
	copies map[*lineage.Named]*lineage.Named
}

// Rewrite points every reference to a generated object at its final name.
// resources are those of the index, followed by any new ones.
func Rewrite(index *Index, resources []*input.Resource, objects []*lineage.Named, h host.Traits, d Deployment, log *report.Log) *Graph {
	graph := &Graph{objects: objects, users: index.usersOf(resources), usersOf: make(map[*lineage.Named][]*user, len(objects))}
	r := rewriter{graph: graph, catalog: make(input.Catalog[*lineage.Named], 2*len(objects)), host: h, log: log}
	r.keysOf = map[*lineage.Named]map[string]bool{}
	r.Deployment, r.copies = d, map[*lineage.Named]*lineage.Named{}
	r.catalog.Add(objects...)

	var strays []stray
	for _, u := range graph.users {
		r.fillSpots(u)
		for _, ref := range u.found.Refs {
			if !r.rewrite(u, ref) {
				strays = append(strays, stray{u, ref})
			}
			if ref.HoldsValues {
				r.warnOfValues(u, ref)
			}
		}
		u.found.WriteLists(u.Doc)
		r.warnOfSuspects(u)
	}
	for _, u := range graph.users {
		r.warnOfOutputs(u)
	}
	// This edits only pod templates, and reads only objects.
	parallel.Small(len(graph.users), func(i int) { r.markRestarts(graph.users[i]) })
	r.warnOfStrays(strays)
	r.schedule()
	if h.IsMidBuild {
		handBackToKustomize(graph, index.table, log)
	}
	return graph
}

// rewrite reports whether the reference names any object of the run.
func (r rewriter) rewrite(u *user, ref refs.Ref) bool {
	at := u.addressOf(ref)
	candidates := r.catalog.Lookup(at)
	if !slices.ContainsFunc(candidates, (*lineage.Named).IsGenerated) {
		u.addStranger(ref.Kind, ref.Name)
		return len(candidates) > 0 || ref.Output
	}
	meant := r.narrow(candidates, u, at)
	if len(meant) == 0 || !ref.Several && !shareName(meant) {
		if !ref.Output {
			r.reportAmbiguous(u, ref, candidates)
		}
		return true
	}
	for _, o := range meant {
		if o.IsGenerated() || len(meant) > 1 && ref.Several {
			r.point(u, ref, r.objectFor(u, o))
		}
	}
	return true
}

// narrow picks, among objects that go by one name, those that a resource means.
func (r rewriter) narrow(candidates []*lineage.Named, u *user, at input.Address) []*lineage.Named {
	if len(candidates) < 2 {
		return candidates
	}
	if at.Namespace == input.AnyNamespace {
		if home := cmp.Or(u.Namespace, u.Implied); home != "" {
			candidates = input.Prefer(candidates, func(o *lineage.Named) bool { return cmp.Or(o.Namespace, o.Implied) == home })
		}
		if !r.host.IsMidBuild || !shareNamespace(candidates) {
			return input.Prefer(candidates, (*lineage.Named).InOutput)
		}
	}
	candidates = input.Prefer(candidates, (*lineage.Named).InOutput)
	if r.host.IsMidBuild {
		return narrowByAffixes(candidates, u.Resource)
	}
	candidates = input.Prefer(candidates, func(o *lineage.Named) bool { return slices.Contains(o.Aliases, at.Name) })
	return input.Prefer(candidates, func(o *lineage.Named) bool { return o.Pkg == u.Pkg })
}

func shareName(objects []*lineage.Named) bool {
	return !slices.ContainsFunc(objects, func(o *lineage.Named) bool { return o.Name != objects[0].Name })
}

func shareNamespace(objects []*lineage.Named) bool {
	first := objects[0].Home()
	return !slices.ContainsFunc(objects, func(o *lineage.Named) bool { return o.Home() != first })
}

// point makes one reference name one object.
func (r rewriter) point(u *user, ref refs.Ref, o *lineage.Named) {
	if o.Fate == lineage.Kept {
		if ref.Name == o.Name {
			r.graph.add(u, o, ref)
		}
		return
	}
	if o.Fate == lineage.Gone && ref.Name != o.Name {
		r.log.Warnf(u.AtField(ref.Path()), "%s is no longer generated, so this reference returns to the plain name; "+
			"make sure that an object of that name exists, or remove the reference", o)
	}
	if ref.Name != o.Name || ref.Several {
		ref.Set(u.Doc, o.Name)
	}
	if !o.IsGenerated() || !o.InOutput() || ref.Output {
		return
	}
	r.warnOfTrap(u, ref, o)
	if !ref.ReadOnly {
		r.warnOfMissingKeys(u, ref, o)
		r.graph.add(u, o, ref)
	}
}
