package generators

import (
	"cmp"
	"fmt"
	"strings"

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
		key, err := mint.ParseAnyKey(private.Bytes)
		if err != nil {
			return t.damaged(private.ID, err)
		}
		if key.Kind != field.kind && !private.Minted {
			t.drifted(private.ID, fmt.Sprintf("is %s, not %s", key.Kind, field.kind))
		}
		if key.Kind.Algorithm == spec.Ed25519 && key.Kind.Encoding == spec.PKCS8 && isForSSH(k.Key) {
			t.warnf("OpenSSH 9.2 and other versions can't load an Ed25519 key in PKCS#8; write encoding: openssh, and if the key is already stored, rotate it")
		}
		t.emit(k.Key, valueOf(private))
		return cmp.Or(emitPublic(t, k.PublicKey, private, key, (*mint.Key).Public), emitPublic(t, k.JWKS, private, key, (*mint.Key).JWKSet))
	}}
}

// isForSSH goes by the names that OpenSSH and Kubernetes give a key's file.
func isForSSH(key string) bool {
	key = strings.ToLower(key)
	return strings.Contains(key, "ssh") || strings.HasPrefix(key, "id_")
}

func fieldOf(k spec.PrivateKey) keyField {
	return keyField{k.Key, mint.KeyKind{Algorithm: k.Algorithm, Bits: k.Bits, Curve: k.Curve, Encoding: k.Encoding}}
}

// emitPublic gives the Secret one form of a key's public half, unless name is "".
func emitPublic(t *task, name string, private store.Value, key *mint.Key, form func(*mint.Key) ([]byte, error)) (err error) {
	if name == "" {
		return nil
	}
	public := valueOf(private)
	public.derive = func(previous []byte) ([]byte, error) {
		key, err := mint.ParseAnyKey(previous)
		if err != nil {
			return nil, fmt.Errorf("the previous value %w, so it has no public half; refer to the present one", err)
		}
		return form(key)
	}
	public.Bytes, err = form(key)
	t.emit(name, public)
	return err
}
