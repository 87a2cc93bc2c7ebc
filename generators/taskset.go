package generators

import (
	"fmt"
	"slices"

	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// taskSet is a generator that is being resolved.
type taskSet struct {
	Generator
	resolver *Resolver
	tasks    []*task
	byKey    map[string]*task
	byStored map[string]*task
}

func (s *taskSet) id(key string) store.ID { return IDOf(s.Generator.Generator, key) }

// add makes a task of each of a generator's entries.
func (r *Resolver) add(g Generator) *taskSet {
	s := &taskSet{Generator: g, resolver: r, byKey: map[string]*task{}, byStored: map[string]*task{}}
	for _, source := range g.All() {
		t := &task{World: &r.world, Footprint: source.Footprint(), entry: entryOf(source), owner: s}
		s.tasks = append(s.tasks, t)
		for _, o := range t.Gives {
			s.byKey[o.Key] = t
		}
		for _, key := range t.Stores {
			s.byStored[key] = t
			t.checkShared(key)
		}
	}
	if name := s.id("").Normal(); g.Kind == spec.KindSecret {
		r.secrets[name] = append(r.secrets[name], s)
	}
	return s
}

// checkShared fails a task that would fight over a stored value with an earlier
// generator of the same name, such as the base of a merge.
func (t *task) checkShared(key string) {
	for _, earlier := range t.owner.resolver.secretsNamed(t.id(key)) {
		if other := earlier.byStored[key]; other != nil && other.dictates != t.dictates && t.state != failed {
			t.state = failed
			t.report(t.At, fmt.Errorf("the store entry %s already belongs to %s, which defines it differently; change it there, or use another key", t.id(key), other.At))
		}
	}
}

// claim gives t a key that came from a file, unless another source has it.
func (s *taskSet) claim(key string, t *task) bool {
	if first := s.byKey[key]; first != nil {
		s.resolver.log.Errorf(t.At, "the key %q comes from both %s and %s; remove or rename one", key, first.describe(), t.describe())
		return false
	}
	s.byKey[key] = t
	return true
}

// values returns the generator's keys. Those of a source that failed are there without
// bytes, so that their absence causes no second error.
func (s *taskSet) values() []Value {
	values := make([]Value, 0, len(s.tasks))
	omitted := map[string]bool{}
	for _, e := range s.Omit {
		omitted[e.Key] = true
	}
	for _, t := range s.tasks {
		found := t.outlined
		if s.resolver.finish(t) {
			found = func() []value { return t.values }
		}
		for _, v := range found() {
			if s.byKey[v.Key] != t || omitted[v.Key] {
				continue
			}
			if s.resolver.world.KeysOnly && s.Kind == spec.KindSecret {
				v.Bytes = nil
			}
			values = append(values, v.Value)
		}
	}
	s.checkOmitted()
	return values
}

// checkOmitted refuses a mistyped key, which would leave the real one in the Secret.
func (s *taskSet) checkOmitted() {
	if slices.ContainsFunc(s.tasks, func(t *task) bool { return len(t.Gives) == 0 && t.state != resolved }) {
		return // not all keys are known
	}
	for _, e := range s.Omit {
		if s.byKey[e.Key] == nil {
			s.resolver.log.Errorf(e.At, "this generator has no key %q to leave out; check its spelling", e.Key)
		}
	}
}

// lookup returns one of the generator's keys or store entries, or store.ErrMissing.
func (s *taskSet) lookup(key string) (value, error) {
	if t := s.byStored[key]; t != nil {
		return t.valueOf(key)
	}
	unread := false
	for i := 0; s.byKey[key] == nil && i < len(s.tasks); i++ {
		if t := s.tasks[i]; len(t.Gives) == 0 && !s.resolver.finish(t) {
			unread = true
		}
	}
	switch t := s.byKey[key]; {
	case t != nil:
		return t.valueOf(key)
	case unread:
		return value{}, errReported
	default:
		return value{}, store.ErrMissing
	}
}
