package generators

import (
	"fmt"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

func init() { implement(keyEntry) }

func keyEntry(k *spec.PrivateKey) entry {
	field := fieldOf(*k)
	return entry{slow: []keyField{field}, minted: true, resolve: func(t *task) error {
		private, err := t.obtain(k.Key, store.Request{Source: "key"}, func() ([]byte, error) { return t.newKey(field) })
		if err != nil {
			return err
		}
		key, err := mint.ParseKey(private.Bytes)
		if err != nil {
			return damaged(private.ID, err)
		}
		if key.Kind != field.kind && !private.Minted {
			t.drifted(private.ID, fmt.Sprintf("is %s, not %s", key.Kind, field.kind))
		}
		t.emit(k.Key, valueOf(private))
		if k.PublicKey == "" {
			return nil
		}
		public := valueOf(private)
		public.derive = publicHalf
		if public.Bytes, err = key.Public(); err != nil {
			return err
		}
		t.emit(k.PublicKey, public)
		return nil
	}}
}

func fieldOf(k spec.PrivateKey) keyField {
	return keyField{k.Key, mint.KeyKind{Algorithm: k.Algorithm, Bits: k.Bits, Encoding: k.Encoding}}
}

func publicHalf(private []byte) ([]byte, error) {
	key, err := mint.ParseKey(private)
	if err != nil {
		return nil, fmt.Errorf("the previous value %w, so it has no public half; refer to the present one", err)
	}
	return key.Public()
}
