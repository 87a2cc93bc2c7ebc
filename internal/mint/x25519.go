package mint

import (
	"bytes"
	"crypto/ecdh"
	"errors"
	"io"

	"filippo.io/age"

	"mintage.dev/mintage/internal/spec"
)

const x25519Size = 32

// newX25519 returns a key as `wg genkey` or age-keygen writes it, without a line break.
func newX25519(random io.Reader, encoding string) ([]byte, error) {
	if encoding == spec.Age {
		identity, err := age.GenerateX25519Identity()
		if err != nil {
			return nil, noRandomness(err)
		}
		return []byte(identity.String()), nil
	}
	key, err := Bytes(random, x25519Size, spec.Raw)
	if err != nil {
		return nil, err
	}
	key[0], key[x25519Size-1] = key[0]&248, key[x25519Size-1]&127|64 // clamped as in RFC 7748
	return Encode(key, spec.Base64), nil
}

// ParseAnyKey is ParseKey that also reads WireGuard's and age's keys, which can't sign.
func ParseAnyKey(data []byte) (*Key, error) {
	if bytes.Contains(data, []byte("-----BEGIN")) {
		return ParseKey(data)
	}
	if identities, _ := age.ParseIdentities(bytes.NewReader(data)); len(identities) == 1 {
		if identity, ok := identities[0].(*age.X25519Identity); ok {
			return &Key{Kind: KeyKind{Algorithm: spec.X25519, Encoding: spec.Age}, public: []byte(identity.Recipient().String())}, nil
		}
	}
	raw, _ := spec.DecodeBase64(string(data))
	private, err := ecdh.X25519().NewPrivateKey(raw)
	if err != nil {
		return nil, errors.New("is not an unencrypted private key in PEM form, nor one of WireGuard or age")
	}
	return &Key{Kind: KeyKind{Algorithm: spec.X25519, Encoding: spec.WireGuard}, public: Encode(private.PublicKey().Bytes(), spec.Base64)}, nil
}
