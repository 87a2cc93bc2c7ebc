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
	// JWKS is the key that gets it as a JSON Web Key Set, or "". Never in a template.
	JWKS  string `json:"jwks,omitempty"`
	Curve string `json:"curve,omitempty"` // P384, or "" for ECDSA's default and all other algorithms
}

func (k *PrivateKey) Footprint() Footprint {
	f := k.stored().renewed(ByMinting).computed()
	if k.PublicKey != "" {
		f.Gives = append(f.Gives, Output{Entry{k.PublicKey, k.At.Child("publicKey")}, k.Key})
	}
	if k.JWKS != "" {
		f.Gives = append(f.Gives, Output{Entry{k.JWKS, k.At.Child("jwks")}, k.Key})
	}
	return f
}

// The values of PrivateKey.Algorithm, PrivateKey.Curve and PrivateKey.Encoding.
const (
	RSA     = "rsa"
	Ed25519 = "ed25519"
	ECDSA   = "ecdsa"
	X25519  = "x25519"

	P256 = "P-256"
	P384 = "P-384"

	PKCS8     = "pkcs8"
	OpenSSH   = "openssh"
	WireGuard = "wireguard"
	Age       = "age"
)

const (
	minRSABits     = 2048
	defaultRSABits = 4096
	maxRSABits     = 8192
)

const keyDoc = `Private keys, minted once and stored. Write 'KEY: algorithm', or a mapping. 'KEY: ~' gives an RSA
key. RSA keys take seconds to make, so a run makes them in parallel and shows its progress on a
terminal.

  key:
    ssh-privatekey: {algorithm: ed25519, encoding: openssh, publicKey: ssh-publickey}`

func keyPair() shape[PrivateKey] {
	return privateKey(
		optional("publicKey", text(naming.CheckKey), func(k *PrivateKey) *string { return &k.PublicKey },
			"Another key of the Secret, which gets the public half: as PEM, or in the form of OpenSSH, WireGuard or age if that is the encoding."),
		optional("jwks", text(naming.CheckKey), func(k *PrivateKey) *string { return &k.JWKS },
			"Another key of the Secret, which gets the public half as a JSON Web Key Set. Its kid is in each jwt that this key signs."))
}

func privateKey(more ...field[PrivateKey]) shape[PrivateKey] {
	algorithm := within(orBlank(oneOf(RSA, Ed25519, ECDSA, X25519)), func(k *PrivateKey) *string { return &k.Algorithm })
	return either(isScalar, algorithm, objectOf(append(more,
		optional("algorithm", algorithm, whole[PrivateKey], "The algorithm: 'rsa' (the default), 'ed25519', 'ecdsa', or 'x25519' for WireGuard and age."),
		optional("bits", number("an RSA key's size in bits", minRSABits, maxRSABits), func(k *PrivateKey) *int { return &k.Bits },
			"The size of an RSA key. The default is 4096."),
		optional("curve", orBlank(oneOf(P256, P384)), func(k *PrivateKey) *string { return &k.Curve },
			"The curve of an ecdsa key: P-256 (the default) or P-384."),
		optional("encoding", orBlank(oneOf(PKCS8, OpenSSH, WireGuard, Age)), func(k *PrivateKey) *string { return &k.Encoding },
			`The encoding: 'pkcs8' (the default) or 'openssh', which are both PEM without a passphrase. An x25519
key needs 'wireguard' or 'age', and has no final line break.`),
	)...)).then(finishKey)
}

func finishKey(v value, k *PrivateKey) {
	k.Algorithm, k.Encoding = cmp.Or(k.Algorithm, RSA), cmp.Or(k.Encoding, PKCS8)
	switch isX25519 := k.Algorithm == X25519; {
	case k.Algorithm == ECDSA && k.Bits != 0:
		v.peek("bits").errorf("an ecdsa key has the size of its curve; remove bits")
	case k.Algorithm != RSA && k.Bits != 0:
		v.peek("bits").errorf("an %s key always has the same size; remove bits", k.Algorithm)
	case k.Algorithm != ECDSA && k.Curve != "":
		v.peek("curve").errorf("only an ecdsa key has a choice of curves; add algorithm: ecdsa, or remove curve")
	case isX25519 != (k.Encoding == WireGuard || k.Encoding == Age):
		v.errorf("the algorithm x25519 and the encodings wireguard and age go only together; write {algorithm: x25519, encoding: wireguard} or the same with age")
	case isX25519 && k.JWKS != "":
		v.peek("jwks").errorf("an x25519 key can't sign tokens; use publicKey")
	case k.Algorithm == RSA:
		k.Bits = cmp.Or(k.Bits, defaultRSABits)
	case k.Curve == P256:
		k.Curve = ""
	}
}
