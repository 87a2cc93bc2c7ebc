package spec

import (
	"cmp"

	"mintage.dev/mintage/internal/naming"
)

// PrivateKey is an entry of "key".
type PrivateKey struct {
	Entry
	Algorithm string `json:"algorithm,omitempty"`
	Bits      int    `json:"bits,omitempty"` // 0 unless RSA
	Encoding  string `json:"encoding,omitempty"`
	// PublicKey is the key that gets the public half, or "". Never in a template.
	PublicKey string `json:"publicKey,omitempty"`
}

func (k *PrivateKey) Footprint() Footprint {
	f := k.stored()
	if k.PublicKey != "" {
		f.Gives = append(f.Gives, Output{Entry{k.PublicKey, k.At.Child("publicKey")}, k.Key})
	}
	return f
}

// The values of PrivateKey.Algorithm and PrivateKey.Encoding.
const (
	RSA     = "rsa"
	Ed25519 = "ed25519"
	ECDSA   = "ecdsa"

	PKCS8   = "pkcs8"
	OpenSSH = "openssh"
)

const (
	minRSABits     = 2048
	defaultRSABits = 4096
	maxRSABits     = 8192
)

func keyPair() shape[PrivateKey] {
	return privateKey(optional("publicKey", text(naming.CheckKey), func(k *PrivateKey) *string { return &k.PublicKey },
		"Another key of the Secret, which gets the public half."))
}

func privateKey(more ...field[PrivateKey]) shape[PrivateKey] {
	algorithm := within(orBlank(oneOf(RSA, Ed25519, ECDSA)), func(k *PrivateKey) *string { return &k.Algorithm })
	return either(isScalar, algorithm, objectOf(append(more,
		optional("algorithm", algorithm, whole[PrivateKey], "rsa (the default), ed25519, or ecdsa (P-256)."),
		optional("bits", number("an RSA key's size in bits", minRSABits, maxRSABits), func(k *PrivateKey) *int { return &k.Bits },
			"The size of an RSA key. Default: 4096."),
		optional("encoding", orBlank(oneOf(PKCS8, OpenSSH)), func(k *PrivateKey) *string { return &k.Encoding },
			"pkcs8 (the default) or openssh."),
	)...)).then(func(v value, k *PrivateKey) {
		k.Algorithm, k.Encoding = cmp.Or(k.Algorithm, RSA), cmp.Or(k.Encoding, PKCS8)
		if k.Algorithm == RSA {
			k.Bits = cmp.Or(k.Bits, defaultRSABits)
		} else if k.Bits != 0 {
			v.peek("bits").errorf("an %s key has one size; remove bits", k.Algorithm)
		}
	})
}
