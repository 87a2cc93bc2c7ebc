package function

import (
	"slices"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/parallel"
	"mintage.dev/mintage/internal/refs"
)

// indexReferences walks each resource once, and notes the objects among them.
func (r *run) indexReferences() {
	_ = parallel.Each(len(r.resources), func(i int) error {
		r.index(r.resources[i])
		return nil
	})
	found := make([]refs.Found, len(r.resources))
	for i, res := range r.resources {
		found[i] = res.found
	}
	refs.Settle(found)
	r.classifyInputs()
}

func (r *run) index(res *resource) {
	res.found, res.spots = refs.Found{}, nil
	if res.isLive() && !res.skipsReferences() {
		res.found = r.table.Find(res.doc)
		res.spots = findSpots(res)
	}
}

func (res *resource) skipsReferences() bool {
	return res.annotation(naming.AnnotationSkipReferences) == "true"
}

// addressOf returns what a resource's reference asks for.
func (res *resource) addressOf(ref refs.Ref) address {
	at := address{ref.Kind, anyNamespace, ref.Name}
	switch ref.Scope {
	case refs.Same:
		at.namespace = effective(res.Namespace)
	case refs.Named:
		at.namespace = effective(ref.Namespace)
	case refs.Anywhere, refs.Every:
	}
	return at
}

// wants returns every object that a resource asks for.
func (res *resource) wants() []address {
	var wanted []address
	for _, ref := range res.found.Refs {
		if !ref.Output {
			wanted = append(wanted, res.addressOf(ref))
		}
	}
	for _, s := range res.spots {
		for _, p := range s.placeholders {
			// A resource without a namespace may be of cluster scope, but is rarely so.
			wanted = append(wanted, address{p.kind, effective(res.Namespace), p.name})
		}
	}
	return wanted
}

// stillNames reports whether a resource had a name that the run didn't move.
func (res *resource) stillNames(kind, name string) bool {
	return slices.Contains(res.strangers, address{kind: kind, name: name})
}
