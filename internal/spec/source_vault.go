package spec

import (
	"errors"
	"math"
	"strings"

	"mintage.dev/mintage/internal/vault/address"
)

// Vault is a field of somebody else's secret in Vault.
type Vault struct {
	Entry
	Path    string `json:"path"` // MOUNT/PATH
	Field   string `json:"field"`
	Version int    `json:"version,omitempty"` // 0 for the newest
}

func (v *Vault) Footprint() Footprint { return v.unstored().following() }

const vaultDoc = `Fields of other secrets in Vault or OpenBao, as 'KEY: MOUNT/PATH#field' or a mapping. They are read
on every run and never stored. 'mintage allow' must first approve their paths.`

func vault() shape[Vault] {
	short := parsed(func(s string, v *Vault) error {
		if v.Path, v.Field, _ = strings.Cut(s, "#"); v.Field == "" {
			return errors.New(`it names no field; write "MOUNT/PATH#field", with no space before the #`)
		}
		return address.CheckPath(v.Path)
	})
	return either(isScalar, short, objectOf(
		required("path", text(address.CheckPath), func(v *Vault) *string { return &v.Path },
			"The secret's MOUNT/PATH, as 'vault kv get' takes it. The mount must be KV version 2."),
		required("field", text(notEmpty), func(v *Vault) *string { return &v.Field },
			"The field of the secret. One that is not a string is taken as its JSON."),
		optional("version", number("a version of a secret", 1, math.MaxInt32), func(v *Vault) *int { return &v.Version },
			"The version of the secret. The default is the newest."),
	)).named("vault")
}

// storeKind is one of the words for a kind of store, or the name of a store in Vault.
func storeKind() shape[string] {
	isAddress := func(v value) bool { return isScalar(v) && address.IsStore(v.node.Value) }
	name := parsed(func(s string, name *string) error {
		path, err := address.Store(s)
		*name = address.Scheme + path
		return err
	})
	name.describe = func(definitions) *schema { return &schema{Type: []string{"string"}, Pattern: "^" + address.Scheme} }
	return either(isAddress, name, oneOf(StoreFolder, StorePackage))
}
