package generators

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

type state int

const (
	pending state = iota
	running
	resolved
	failed
)

// task is an entry that is being resolved, and what a source works with.
type task struct {
	*World
	spec.Footprint
	entry
	owner  *taskSet
	state  state
	values []value
}

// value is a Value, and what those who refer to it need to know.
type value struct {
	Value
	// origin is the stored value behind it, whose rotation renews what is
	// composed from it. If there is none, it has bytes and no ID.
	origin store.Value
	// derive makes Bytes from the origin's. It is nil if they are the same.
	derive func([]byte) ([]byte, error)
}

func valueOf(origin store.Value) value {
	v := value{Value: Value{Bytes: origin.Bytes}, origin: origin}
	if v.Bytes == nil {
		v.Bytes = []byte{}
	}
	if origin.ID.Key != "" {
		v.Stored = []store.ID{origin.ID}
	}
	return v
}

func storedValue(origin store.Value, err error) (value, error) { return valueOf(origin), err }

func plain(bytes []byte) value { return valueOf(store.Value{Bytes: bytes}) }

func (t *task) run() error {
	switch {
	case !t.KeysOnly || t.owner.Kind != spec.KindSecret:
		return t.resolve(t)
	case t.outline != nil:
		return t.outline(t)
	default:
		t.values = t.outlined()
		return nil
	}
}

// outlined returns the outputs without their bytes.
func (t *task) outlined() []value {
	values := make([]value, len(t.Gives))
	for i, o := range t.Gives {
		values[i].Value = Value{Key: o.Key, At: t.At, Minted: t.minted, Outside: t.outside}
		if o.StoredAs != "" {
			values[i].Stored = []store.ID{t.id(o.StoredAs)}
		}
	}
	return values
}

// emit gives the generated object a key.
func (t *task) emit(key string, v value) {
	if len(t.Gives) == 0 && !t.owner.claim(key, t) {
		return
	}
	v.Key, v.At, v.Minted, v.Outside = key, t.At, t.minted, v.Outside || t.outside
	v.Provisional = t.Preview && len(v.Stored) > 0
	t.values = append(t.values, v)
}

// valueOf resolves t and returns one of its keys or store entries.
func (t *task) valueOf(key string) (value, error) {
	if !t.owner.resolver.finish(t) {
		return value{}, errReported
	}
	if i := slices.IndexFunc(t.values, func(v value) bool { return v.Key == key }); i >= 0 {
		return t.values[i], nil
	}
	if t.HasKey(key) {
		return value{}, fmt.Errorf("%s is left out, as its optional variable is not set; set the variable, or give it a default", t.id(key))
	}
	if t.KeysOnly {
		return value{Value: Value{Stored: []store.ID{t.id(key)}}}, nil
	}
	return storedValue(t.Store.Get(t.id(key)))
}

func (t *task) id(key string) store.ID { return t.owner.id(key) }

func (t *task) read(path string) ([]byte, error) { return t.Files.Read(t.owner.Dir, path) }

func (t *task) warnf(format string, args ...any) { t.owner.resolver.log.Warnf(t.At, format, args...) }

// report logs an error, unless another message explains it.
func (t *task) report(at report.Place, err error) {
	if err != nil && !errors.Is(err, errReported) && !store.Handled(err) {
		t.owner.resolver.log.Errorf(at, "%v", err)
	}
}

// describe names the entry among those of its generator.
func (t *task) describe() string {
	name := cmp.Or(t.At.Field, "an entry")
	if t.Path != "" {
		return fmt.Sprintf("%s (%s)", name, t.Path)
	}
	return name
}
