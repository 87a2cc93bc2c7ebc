package generators

import (
	"errors"
	"slices"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// input returns a value that an entry is made from. The error doesn't quote the
// reference, as a password may have been written in its place.
func input(t *task, ref spec.SecretRef) (value, error) {
	v, err := t.follow(ref)
	if errors.Is(err, store.ErrMissing) {
		err = errors.New("this names neither a key of this run nor a value in the store; the field takes a reference and never the value itself, so write a KEY of this Secret, or name/key for another Secret's")
	}
	if t.report(ref.At, err); err != nil {
		return v, errReported
	}
	return v, nil
}

// madeFrom notes that v changes whenever one of the inputs does.
func (v value) madeFrom(inputs ...value) value {
	for _, in := range inputs {
		v.Stored, v.Outside = slices.Concat(v.Stored, in.Stored), v.Outside || in.Outside
	}
	return v
}

// asInput returns v as the store compares it. A public half has the origin of its
// private key, and bytes of its own.
func (v value) asInput() store.Value {
	v.origin.Bytes = v.Bytes
	return v.origin
}

// derivation is a value that is made from another with a salt or a clock. It is
// stored so that it stays the same until its input or its recipe changes.
type derivation struct {
	source string
	from   value
	recipe []byte
	make   func() ([]byte, error)
	// fits checks a value that was set or imported, of whose making there is no record.
	fits func(stored []byte) bool
}

func (d derivation) resolve(t *task) (value, error) {
	if t.Preview { // the input may be a stand-in
		d.make = func() ([]byte, error) { return standIn(t) }
	}
	request := store.Request{Source: d.source, Inputs: []store.Value{d.from.asInput()}, Recipe: d.recipe}
	found, err := t.obtain(t.Key(), request, d.make)
	if err == nil && (found.RecipeChanged || found.InputsChanged || found.Source != d.source && !d.fits(found.Bytes)) {
		found, err = t.renew(found, request, d.make)
	}
	return valueOf(found).madeFrom(d.from), err
}

// standInMark starts what a preview has in place of a value that it doesn't make.
const standInMark = "stand-in-"

// standIn is random, so that it differs from any earlier value.
func standIn(t *task) ([]byte, error) {
	random, err := mint.Bytes(t.Sys.Rand, 16, spec.Hex)
	return append([]byte(standInMark), random...), err
}
