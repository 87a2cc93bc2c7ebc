package mint

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/crypto/ssh"

	"mintage.dev/mintage/internal/spec"
)

const (
	pkcs8Block   = "PRIVATE KEY"
	openSSHBlock = "OPENSSH PRIVATE KEY"
)

var errNotAKey = errors.New("is not an unencrypted private key in PEM form")

// KeyKind is an algorithm, a size and an encoding, in the config's words.
type KeyKind struct {
	Algorithm string
	Bits      int    // 0 unless RSA
	Curve     string // "" unless ECDSA on another curve than P-256
	Encoding  string
}

func (k KeyKind) String() string {
	if k.Bits > 0 {
		return fmt.Sprintf("%s with %d bits as %s", k.Algorithm, k.Bits, k.Encoding)
	}
	return strings.TrimSpace(k.Algorithm+" "+k.Curve) + " as " + k.Encoding
}

// Slow reports whether making such a key takes long enough to notice.
func (k KeyKind) Slow() bool { return k.Algorithm == spec.RSA }

// NewKey returns a private key in its encoding.
func NewKey(random io.Reader, kind KeyKind) ([]byte, error) {
	if kind.Algorithm == spec.X25519 {
		return newX25519(random, kind.Encoding)
	}
	signer, err := generate(random, kind)
	if err != nil {
		return nil, fmt.Errorf("making a key: %w", err)
	}
	block := &pem.Block{Type: pkcs8Block}
	if kind.Encoding == spec.OpenSSH {
		block, err = ssh.MarshalPrivateKey(signer, "")
	} else {
		block.Bytes, err = x509.MarshalPKCS8PrivateKey(signer)
	}
	if err != nil {
		return nil, fmt.Errorf("encoding a key: %w", err)
	}
	return pem.EncodeToMemory(block), nil
}

func generate(random io.Reader, kind KeyKind) (crypto.Signer, error) {
	switch kind.Algorithm {
	case spec.Ed25519:
		_, key, err := ed25519.GenerateKey(random)
		return key, err
	case spec.ECDSA:
		if kind.Curve == spec.P384 {
			return ecdsa.GenerateKey(elliptic.P384(), random)
		}
		return ecdsa.GenerateKey(elliptic.P256(), random)
	default:
		return rsa.GenerateKey(random, kind.Bits)
	}
}

// Key is a private key that was read.
type Key struct {
	Kind   KeyKind
	signer crypto.Signer // nil for X25519
	public []byte        // only for X25519
}

// ParseKey reads a private key in any common PEM form, as a stored one may come
// from elsewhere. Its error reads as the end of a sentence about the key.
func ParseKey(data []byte) (*Key, error) {
	block, rest := pem.Decode(data)
	if block != nil && block.Type == "EC PARAMETERS" { // openssl ecparam writes this first
		block, _ = pem.Decode(rest)
	}
	if block == nil {
		return nil, errNotAKey
	}
	parsed, err := ssh.ParseRawPrivateKey(pem.EncodeToMemory(block))
	if err != nil {
		return nil, errNotAKey
	}
	var key Key
	switch private := parsed.(type) {
	case *rsa.PrivateKey:
		key = Key{Kind: KeyKind{Algorithm: spec.RSA, Bits: private.N.BitLen()}, signer: private}
	case *ecdsa.PrivateKey:
		key = Key{Kind: KeyKind{Algorithm: spec.ECDSA}, signer: private}
		if private.Curve != elliptic.P256() {
			key.Kind.Curve = private.Params().Name
		}
	case ed25519.PrivateKey:
		key = Key{Kind: KeyKind{Algorithm: spec.Ed25519}, signer: private}
	case *ed25519.PrivateKey:
		key = Key{Kind: KeyKind{Algorithm: spec.Ed25519}, signer: *private}
	default:
		return nil, errNotAKey
	}
	switch block.Type {
	case pkcs8Block:
		key.Kind.Encoding = spec.PKCS8
	case openSSHBlock:
		key.Kind.Encoding = spec.OpenSSH
	default:
		key.Kind.Encoding = "traditional PEM"
	}
	return &key, nil
}

// Public returns the public half: as OpenSSH, WireGuard or age writes it for a key
// of theirs, and otherwise PEM.
func (k *Key) Public() ([]byte, error) {
	if k.public != nil {
		return k.public, nil
	}
	if k.Kind.Encoding == spec.OpenSSH {
		public, err := ssh.NewPublicKey(k.signer.Public())
		if err != nil {
			return nil, fmt.Errorf("encoding a public key: %w", err)
		}
		return ssh.MarshalAuthorizedKey(public), nil
	}
	der, err := x509.MarshalPKIXPublicKey(k.signer.Public())
	if err != nil {
		return nil, fmt.Errorf("encoding a public key: %w", err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}), nil
}

// Matches reports whether cert is a certificate for this key.
func (k *Key) Matches(cert *x509.Certificate) bool {
	public, ok := k.signer.Public().(interface{ Equal(crypto.PublicKey) bool })
	return ok && public.Equal(cert.PublicKey)
}
