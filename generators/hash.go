package generators

import (
	"errors"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
)

func init() { implement(hashEntry) }

func hashEntry(h *spec.Hash) entry {
	return entry{minted: true, dictates: h.Algorithm + " " + targetOf(h.Of).String(), resolve: single(func(t *task) (value, error) {
		password, err := input(t, h.Of)
		if err != nil {
			return value{}, t.blocked(err)
		} else if len(password.Bytes) == 0 {
			return value{}, errors.New("the password is empty, so its hash would let anyone in; give it a value")
		}
		return derivation{
			source: "hash", from: password, recipe: []byte(h.Algorithm),
			make: func() ([]byte, error) { return mint.Hash(t.Sys.Rand, h.Algorithm, password.Bytes) },
			fits: func(hash []byte) bool { return mint.HashMatches(h.Algorithm, hash, password.Bytes) },
		}.resolve(t)
	})}
}
