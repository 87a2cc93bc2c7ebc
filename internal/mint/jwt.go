package mint

import (
	"bytes"
	"crypto"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-jose/go-jose/v4"

	"mintage.dev/mintage/internal/spec"
)

// minHMACKey is the least that RFC 7518 allows for HS256.
const minHMACKey = 32

// TokenKey signs JSON Web Tokens.
type TokenKey struct {
	algorithm       jose.SignatureAlgorithm
	signs, verifies any
	id              string // "" for a shared secret
}

// ParseTokenKey reads a private key, and takes what is not PEM for the secret of
// HS256. The algorithm may be "", for the one that goes with the key.
func ParseTokenKey(data []byte, algorithm string) (*TokenKey, error) {
	t := &TokenKey{algorithm: jose.HS256, signs: data, verifies: data}
	what := "not a private key"
	if bytes.Contains(data, []byte("-----BEGIN")) {
		key, err := ParseKey(data)
		if err != nil {
			return nil, fmt.Errorf("the key %w; refer to a private key that the source key mints", err)
		}
		public, err := key.jwk()
		if err != nil {
			return nil, err
		}
		t, what = &TokenKey{jose.SignatureAlgorithm(public.Algorithm), key.signer, public.Key, public.KeyID}, "one for "+public.Algorithm
	}
	switch {
	case algorithm != "" && algorithm != string(t.algorithm):
		return nil, fmt.Errorf("the key is %s, so it can't sign with %s; change the algorithm or the key", what, algorithm)
	case t.algorithm == jose.HS256 && len(data) < minHMACKey:
		return nil, fmt.Errorf("the key is shorter than the %d bytes that HS256 needs; use a longer one", minHMACKey)
	}
	return t, nil
}

// Sign returns a token in compact form.
func (t *TokenKey) Sign(claims spec.Data) ([]byte, error) {
	payload, _ := json.Marshal(claims) // only strings, numbers and booleans.
	options := new(jose.SignerOptions).WithType("JWT")
	if t.id != "" {
		options.WithHeader("kid", t.id)
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: t.algorithm, Key: t.signs}, options)
	if err != nil {
		return nil, fmt.Errorf("signing a token: %w", err)
	}
	signed, err := signer.Sign(payload)
	if err != nil {
		return nil, fmt.Errorf("signing a token: %w", err)
	}
	token, err := signed.CompactSerialize()
	return []byte(token), err
}

// Verify returns the claims of a token that this key signed, as JSON.
func (t *TokenKey) Verify(token []byte) (claims []byte, ok bool) {
	signed, err := jose.ParseSignedCompact(string(token), []jose.SignatureAlgorithm{t.algorithm})
	if err == nil {
		claims, err = signed.Verify(t.verifies)
	}
	return claims, err == nil
}

// JWKSet returns the public half as a JSON Web Key Set. Its kid is that of the
// tokens that the key signs.
func (k *Key) JWKSet() ([]byte, error) {
	public, err := k.jwk()
	if err != nil {
		return nil, err
	}
	return json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{public}})
}

func (k *Key) jwk() (jose.JSONWebKey, error) {
	algorithm, ok := map[KeyKind]jose.SignatureAlgorithm{
		{Algorithm: spec.RSA}: jose.RS256, {Algorithm: spec.Ed25519}: jose.EdDSA,
		{Algorithm: spec.ECDSA}: jose.ES256, {Algorithm: spec.ECDSA, Curve: spec.P384}: jose.ES384,
	}[KeyKind{Algorithm: k.Kind.Algorithm, Curve: k.Kind.Curve}]
	if !ok {
		return jose.JSONWebKey{}, errors.New("the key can't sign tokens; use rsa, ed25519, or ecdsa on P-256 or P-384")
	}
	public := jose.JSONWebKey{Key: k.signer.Public(), Algorithm: string(algorithm), Use: "sig"}
	thumbprint, err := public.Thumbprint(crypto.SHA256)
	public.KeyID = base64.RawURLEncoding.EncodeToString(thumbprint)
	return public, err
}
