package mint

import (
	"crypto/sha3"
	"crypto/x509"
	"errors"
	"strings"

	"software.sslmate.com/src/go-pkcs12"
)

// KeyStore returns a PKCS#12 file with a key and its chain.
func KeyStore(key *Key, chain Chain, password string) ([]byte, error) {
	private, err := x509.MarshalPKCS8PrivateKey(key.signer)
	if err != nil {
		return nil, err
	}
	return keystoreEncoder(append(private, chain.PEM()...)).Encode(key.signer, chain[0], chain[1:], password)
}

// TrustStore returns a PKCS#12 file whose certificates Java takes as trusted.
func TrustStore(certs Chain, password string) ([]byte, error) {
	entries := make([]pkcs12.TrustStoreEntry, len(certs))
	for i, cert := range certs {
		// Java keeps one entry for each alias, and a CA's successor has its name.
		entries[i] = pkcs12.TrustStoreEntry{Cert: cert, FriendlyName: "ca-" + shortDigest(cert.Raw)}
	}
	return keystoreEncoder(certs.PEM()).EncodeTrustStoreEntries(entries, password)
}

// keystoreEncoder derives salts from the content, so that equal inputs give equal
// bytes. The password has no part in that: salts are public, and would let it be
// guessed quickly.
func keystoreEncoder(content []byte) *pkcs12.Encoder {
	salts := sha3.NewCSHAKE256(nil, []byte("mintage keystore"))
	_, _ = salts.Write(content) // it never fails
	return pkcs12.Modern2023.WithRand(salts)
}

// CheckKeystorePassword refuses a password with which Java can't open a file.
func CheckKeystorePassword(password string) error {
	if password == "" || strings.ContainsFunc(password, func(r rune) bool { return r < ' ' || r > '~' }) {
		return errors.New("the password is empty or not printable ASCII, so Java could not open the file; use another, and check that it doesn't end in a line break")
	}
	return nil
}
