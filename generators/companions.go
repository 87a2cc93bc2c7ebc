package generators

import (
	"slices"

	"mintage.dev/mintage/internal/spec"
)

// Companions returns the store's keys that change together with one that has no
// record: a certificate with its key, or the parts of an htpasswd line, which is
// not found in the store under its own key.
func Companions(key string, found bool) []string {
	if !found {
		return []string{key + spec.UsernameSuffix, key + spec.PasswordSuffix, key + spec.LineSuffix}
	}
	for _, pair := range [][]string{{spec.TLSCertKey, spec.TLSKeyKey}, {spec.CACertKey, spec.CAKeyKey}} {
		if slices.Contains(pair, key) {
			return pair
		}
	}
	return []string{key}
}
