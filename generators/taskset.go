package generators

import (
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// taskSet is a generator that is being resolved.
type taskSet struct {
	Generator
	resolver *Resolver

	// These are set by plan.
	tasks    []*task
	byKey    map[string]*task
	byStored map[string]*task
}

func (s *taskSet) id(key string) store.ID {
	return store.ID{Name: s.Name, Namespace: s.Namespace, Key: key}
}

// plan makes a task of each entry.
func (s *taskSet) plan() []*task {
	if s.byKey != nil {
		return s.tasks
	}
	s.byKey, s.byStored = map[string]*task{}, map[string]*task{}
	for _, source := range s.All() {
		t := &task{World: &s.resolver.world, Footprint: source.Footprint(), entry: entryOf(source), owner: s}
		s.tasks = append(s.tasks, t)
		for _, o := range t.Gives {
			s.byKey[o.Key] = t
		}
		for _, key := range t.Stores {
			s.byStored[key] = t
		}
	}
	if s.Kind == spec.KindSecret {
		s.checkShared()
	}
	return s.tasks
}

// checkShared fails the entries that would fight over a stored value with an
// earlier generator of the same name, such as the base of a merge.
func (s *taskSet) checkShared() {
	for _, earlier := range s.resolver.secretsNamed(s.id("")) {
		if earlier == s {
			return
		}
		earlier.plan()
		for _, t := range s.tasks {
			for _, key := range t.Stores {
				if other := earlier.byStored[key]; other != nil && other.dictates != t.dictates && t.state != failed {
					t.state = failed
					s.resolver.log.Errorf(t.At, "the store entry %s already belongs to %s, which says otherwise; change it there, or use another key", s.id(key), other.At)
				}
			}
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
	var values []Value
	for _, t := range s.plan() {
		found := t.outlined
		if s.resolver.finish(t) {
			found = func() []value { return t.values }
		}
		for _, v := range found() {
			if s.byKey[v.Key] != t {
				continue
			}
			if s.resolver.world.KeysOnly && s.Kind == spec.KindSecret {
				v.Bytes = nil
			}
			values = append(values, v.Value)
		}
	}
	return values
}

// lookup returns one of the generator's keys or store entries, or store.ErrMissing.
func (s *taskSet) lookup(key string) (value, error) {
	s.plan()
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
