package generators

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// errReported fails a value because of another, whose error is in the log.
var errReported = errors.New("a value that this one needs is not available")

// Resolver gets each value when it is first needed, so order doesn't matter.
type Resolver struct {
	// KnownCAs holds the ca.crt of CAs whose stored values can't be read. It serves
	// caCert and CABundle.
	KnownCAs map[store.ID][]byte

	ctx     context.Context // of the call of Resolve that is under way
	world   World
	log     *report.Log
	sets    []*taskSet
	secrets map[store.ID][]*taskSet // by name and namespace
	waiting []*task                 // each for the next one
	levels  map[store.ID]int        // see levelsBelow
	ahead   []*task                 // those whose slow keys are yet to be ordered
}

// NewResolver returns a resolver for one pass over the store. A generator may
// refer to the values of any other in all.
func NewResolver(all []Generator, w World, log *report.Log) *Resolver {
	if w.Memory == nil || w.Memory.keys == nil {
		w.Memory = cmp.Or(w.Memory, new(Memory))
		*w.Memory = Memory{outputs: map[commandRun]outcome{}, keys: map[keyOrder]outcome{}, preview: w.Preview}
	}
	if draft := w.Memory.caRoot; draft != nil && draft.HasCA() {
		w.Memory.caRoot = nil // another run has made one since the last pass
	}
	r := &Resolver{world: w, log: log, secrets: map[store.ID][]*taskSet{}}
	for _, g := range all {
		r.sets = append(r.sets, r.add(g))
	}
	return r
}

// Resolve returns the values of the generators at these indexes, in the same order.
func (r *Resolver) Resolve(ctx context.Context, which []int) [][]Value {
	r.ctx, r.ahead = ctx, nil
	var needed []store.ID
	for _, i := range which {
		r.ahead, needed = append(r.ahead, r.sets[i].tasks...), append(needed, Needs(r.sets[i].Generator.Generator)...)
	}
	if !r.world.KeysOnly {
		r.world.Store.Prefetch(needed) // decrypts on all cores
		r.openAhead(which)
	}
	values := make([][]Value, len(which))
	for n, i := range which {
		values[n] = r.sets[i].values()
	}
	return values
}

// finish resolves t unless that is done. If it fails, the reason is reported.
func (r *Resolver) finish(t *task) (ok bool) {
	switch t.state {
	case pending:
		t.state = running
		r.waiting = append(r.waiting, t)
		err := t.run()
		r.waiting = r.waiting[:len(r.waiting)-1]
		if t.state = resolved; err != nil {
			t.state = failed
			t.report(t.At, err)
		}
	case running:
		var loop []string
		for _, member := range append(slices.Clone(r.waiting[slices.Index(r.waiting, t):]), t) {
			loop = append(loop, member.id(member.Key()).String())
		}
		r.log.Errorf(t.At, "the value depends on itself: %s; take one of these references out", strings.Join(loop, " -> "))
	}
	return t.state == resolved
}

// lookup returns another entry's value: a key of this run, or else what the
// store holds. If there is none, the error is store.ErrMissing.
func (t *task) lookup(id store.ID) (value, error) {
	// A later generator of a name overrides an earlier one, but one's own keys
	// come first.
	sets := t.owner.resolver.secretsNamed(id)
	if slices.Contains(sets, t.owner) {
		sets = append(slices.Clip(sets), t.owner)
	}
	for _, s := range slices.Backward(sets) {
		if v, err := s.lookup(id.Key); !errors.Is(err, store.ErrMissing) {
			return v, err
		}
		if s.Behavior == spec.BehaviorReplace {
			break
		}
	}
	if t.KeysOnly {
		return value{Value: Value{Stored: []store.ID{id}}}, nil
	}
	found, err := t.Store.Get(id)
	if err == nil && len(found.Bytes) == 0 && found.Source != envSource {
		err = fmt.Errorf("the stored value of %s is empty; restore its file, or delete that and render the config that mints it", id)
	}
	if err == nil && id.Key == spec.CACertKey {
		return withOtherCA(t, valueOf(found), false)
	}
	return valueOf(found), err
}

func (r *Resolver) secretsNamed(id store.ID) []*taskSet {
	id.Key = ""
	return r.secrets[id.Normal()]
}

func idIn(secret spec.Ref, key string) store.ID {
	return store.ID{Name: secret.Name, Namespace: secret.Namespace, Key: key}
}
