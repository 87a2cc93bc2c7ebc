package generators

import (
	"fmt"
	"strings"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
)

func init() { implement(keystoreEntry) }

// keystoreEntry stores nothing, as equal inputs give equal bytes.
func keystoreEntry(k *spec.Keystore) entry {
	return entry{resolve: single(func(t *task) (value, error) {
		password, err := input(t, k.Password)
		if err == nil {
			err = mint.CheckKeystorePassword(string(password.Bytes))
		}
		if err != nil {
			return value{}, err
		}
		if k.Cert != nil {
			return keyStore(t, *k.Cert, password)
		}
		certs, from, err := bundleOf(t, k.Trust, storedCA)
		if err != nil {
			return value{}, err
		}
		file, err := mint.TrustStore(certs, string(password.Bytes))
		return plain(file).madeFrom(append(from, password)...), err
	})}
}

func keyStore(t *task, secret spec.Ref, password value) (value, error) {
	cert, err := t.need(spec.SecretRef{Secret: secret, SecretKey: spec.TLSCertKey})
	if err != nil {
		return value{}, err
	}
	private, err := t.need(spec.SecretRef{Secret: secret, SecretKey: spec.TLSKeyKey})
	if err != nil {
		return value{}, err
	}
	made := func(file []byte, err error) (value, error) { return plain(file).madeFrom(cert, private, password), err }
	if t.Preview && strings.Contains(string(cert.Bytes)+string(private.Bytes), standInMark) {
		return made(standIn(t))
	}
	chain, err := mint.ParseCerts(cert.Bytes)
	if err != nil {
		return value{}, fmt.Errorf("%s %w; correct it", idIn(secret, spec.TLSCertKey), err)
	}
	key, err := mint.ParseKey(private.Bytes)
	if err != nil {
		return value{}, fmt.Errorf("%s %w; correct it", idIn(secret, spec.TLSKeyKey), err)
	}
	if !key.Matches(chain[0]) {
		return value{}, fmt.Errorf("%s is not the key of the first certificate in tls.crt; correct one of them", idIn(secret, spec.TLSKeyKey))
	}
	return made(mint.KeyStore(key, chain, string(password.Bytes)))
}
