package generators

import (
	"errors"
	"fmt"

	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

func init() { implement(secretRefEntry) }

func secretRefEntry(ref *spec.SecretRef) entry {
	resolve := single(func(t *task) (value, error) { return t.need(*ref) })
	return entry{resolve: resolve, outline: resolve}
}

// need returns the value that ref names, which must exist.
func (t *task) need(ref spec.SecretRef) (value, error) {
	v, err := t.follow(ref)
	if errors.Is(err, store.ErrMissing) {
		err = errNoTarget(ref)
	}
	return v, err
}

func targetOf(ref spec.SecretRef) store.ID { return idIn(ref.Secret, ref.SecretKey) }

// follow returns the value that ref names, or store.ErrMissing.
func (t *task) follow(ref spec.SecretRef) (value, error) {
	present, err := t.lookup(targetOf(ref))
	if err == nil && ref.Previous && present.origin.ID.Key == "" && len(present.Stored) > 0 && !t.KeysOnly {
		return present, fmt.Errorf("%s is composed at every run and never stored, so it has no previous value; refer to the value that it is composed from", targetOf(ref))
	}
	if err != nil || !ref.Previous || present.origin.ID.Key == "" {
		return present, err
	}
	origin, err := t.Store.Previous(present.origin.ID)
	if err != nil {
		return value{}, err
	}
	previous := valueOf(origin)
	previous.Outside, previous.derive = present.Outside, present.derive
	if previous.derive != nil {
		previous.Bytes, err = previous.derive(origin.Bytes)
	}
	return previous, err
}

func errNoTarget(ref spec.SecretRef) error {
	return fmt.Errorf("%s is neither a key of this run nor in the store; check its name, namespace and key, or first render the config that mints it", targetOf(ref))
}
