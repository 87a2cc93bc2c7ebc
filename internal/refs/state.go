package refs

import "slices"

// The wildcards of references.tsv. A user's row can't have them.
var (
	anyDepth = keyStep("**")
	anyKey   = keyStep("*")
)

// A state is a place in the tree of a kind's paths.
type state struct {
	fields map[string]*state
	item   *state
	// rule reads the scalar here.
	rule *rule
	// podSpec is the rule by which a pod spec starts here.
	podSpec *rule
	// endings is the tree of the paths that go on from here with **. It holds
	// them backwards, so that a scalar's own path can be looked up from its end.
	endings *state
	// freeForm means that the rows above say nothing of the fields from here down.
	freeForm bool
}

// add puts rules below s.
func (s *state) add(rules []*rule) {
	expandShapes(rules, nil, &rule{}, func(p path, r *rule) {
		switch at := s.descend(p); r.target.otherwise {
		case podSpecShape:
			at.podSpec = r
		case freeFormTarget:
			at.freeForm = true
		default:
			at.rule = r
		}
	})
}

// expandShapes visits each rule with its whole path, and in place of a shape
// the shape's rules. A pod spec is visited itself too. outer led to the rules.
func expandShapes(rules []*rule, prefix path, outer *rule, visit func(path, *rule)) {
	for _, r := range rules {
		p, r := prefix.below(r.path...), r.within(outer)
		shape := builtinRules(groupKind{shapeGroup, r.target.otherwise})
		if shape == nil || r.target.otherwise == podSpecShape {
			visit(p, r)
		}
		expandShapes(shape, p, r, visit)
	}
}

// descend returns the state at p below s, made if need be.
func (s *state) descend(p path) *state {
	for i, next := range p {
		switch {
		case next == anyDepth:
			if s.endings == nil {
				s.endings = &state{}
			}
			ending := slices.Clone(p[i+1:])
			slices.Reverse(ending)
			return s.endings.descend(ending)
		case next.index == eachItem:
			if s.item == nil {
				s.item = &state{}
			}
			s = s.item
		default:
			if s.fields == nil {
				s.fields = map[string]*state{}
			}
			if s.fields[next.key] == nil {
				s.fields[next.key] = &state{}
			}
			s = s.fields[next.key]
		}
	}
	return s
}

// follow returns the state one step on, or nil where the paths end.
func (s *state) follow(next step) *state {
	switch {
	case s == nil:
		return nil
	case next.index == byKey:
		return s.fields[next.key]
	default:
		return s.item
	}
}

// A reach is the ** rows that apply from some depth of a resource down.
type reach struct {
	endings *state
	depth   int
	outer   *reach
}

// ruleFor returns the rule for the scalar at p, or nil. The innermost ** that
// has one decides, by its longest ending.
func (r *reach) ruleFor(p path) (found *rule) {
	for ; r != nil && found == nil; r = r.outer {
		at := r.endings
		for i := len(p) - 1; at != nil; i-- {
			if at.rule != nil {
				found = at.rule
			}
			if i < r.depth {
				break
			}
			next := at.follow(p[i])
			if next == nil && p[i].index == byKey {
				next = at.follow(anyKey)
			}
			at = next
		}
	}
	return found
}
