// Package sealedsecret writes a Secret as a SealedSecret, which the controller of
// Bitnami's sealed-secrets opens in a cluster.
package sealedsecret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"io"
	"strings"
)

const (
	sessionKeySize = 32
	minBits        = 2048
)

// Key is a controller's public key.
type Key struct{ public *rsa.PublicKey }

// ParseCert reads the first certificate of PEM text. Its dates are not checked: a
// controller keeps its old keys, and time alone must not change a render.
func ParseCert(text string) (Key, error) {
	const advice = `; use what "kubeseal --fetch-cert" prints`
	if strings.Contains(text, "PRIVATE KEY-----") {
		return Key{}, errors.New("it holds a private key, which must be replaced if it was committed" + advice)
	}
	block, _ := pem.Decode([]byte(strings.TrimSpace(text)))
	if block == nil {
		return Key{}, errors.New("it is not a certificate in PEM" + advice)
	}
	cert, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return Key{}, errors.New("it is not a certificate in PEM" + advice)
	}
	public, ok := cert.PublicKey.(*rsa.PublicKey)
	if !ok || public.N.BitLen() < minBits {
		return Key{}, errors.New("its key is not an RSA key of at least 2048 bits" + advice)
	}
	return Key{public}, nil
}

// Fingerprint identifies the key, whichever certificate it came in.
func (k Key) Fingerprint() string {
	sum := sha256.Sum256(x509.MarshalPKCS1PublicKey(k.public))
	return hex.EncodeToString(sum[:])
}

// Encrypt returns a value of spec.encryptedData, which opens only under its binding.
func (k Key) Encrypt(value []byte, binding Binding, random io.Reader) (string, error) {
	sessionKey := make([]byte, sessionKeySize)
	if _, err := io.ReadFull(random, sessionKey); err != nil {
		return "", err
	}
	wrapped, err := rsa.EncryptOAEP(sha256.New(), random, k.public, sessionKey, binding.label())
	if err != nil {
		return "", err
	}
	block, err := aes.NewCipher(sessionKey)
	if err != nil {
		return "", err
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil {
		return "", err
	}
	sealed := append(binary.BigEndian.AppendUint16(nil, uint16(len(wrapped))), wrapped...)
	// The format's nonce is zero, which is safe since each key is used once.
	sealed = gcm.Seal(sealed, make([]byte, gcm.NonceSize()), value, nil)
	return base64.StdEncoding.EncodeToString(sealed), nil
}
