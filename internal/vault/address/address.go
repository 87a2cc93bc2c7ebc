// Package address reads the paths by which users name things in Vault.
package address

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// Scheme starts the name of a store in Vault.
const Scheme = "vault://"

// IsStore reports whether a store's name is meant for Vault, even if it is mistyped.
func IsStore(name string) bool { return strings.HasPrefix(name, "vault:") }

// Store returns the MOUNT/PATH of vault://MOUNT/PATH.
func Store(name string) (string, error) {
	path, ok := strings.CutPrefix(strings.TrimRight(name, "/"), Scheme)
	if mount, _, _ := strings.Cut(path, "/"); !ok || CheckPath(path) != nil || strings.ContainsAny(mount, ":@") {
		return "", errors.New("not a store in Vault; write vault://MOUNT/PATH, as in vault://secret/shop/prod, and give the server in VAULT_ADDR")
	}
	return path, nil
}

// CheckPath accepts MOUNT/PATH. No part may lead elsewhere, so that a path that
// the user has approved is the one that is read.
func CheckPath(path string) error {
	parts := strings.Split(path, "/")
	isOdd := func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune(`?#%\`, r) }
	if len(parts) < 2 || strings.ContainsFunc(path, isOdd) || slices.ContainsFunc(parts, func(part string) bool { return strings.Trim(part, ". ") == "" }) {
		return errors.New(`not a path in Vault; write MOUNT/PATH as "vault kv get" takes it, such as secret/mail, and give the server in VAULT_ADDR`)
	}
	return nil
}
