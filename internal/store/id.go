package store

import (
	"cmp"
	"fmt"
	"strings"
)

const defaultNamespace = "default"

// ID names an entry. An empty Namespace means "default".
type ID struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Key       string `json:"key"`
}

// String returns name/namespace/key, as a secretRef writes it.
func (id ID) String() string {
	id = id.Normal()
	return id.Name + "/" + id.Namespace + "/" + id.Key
}

// Normal returns id with its namespace spelled out, so that == compares entries.
func (id ID) Normal() ID {
	id.Namespace = cmp.Or(id.Namespace, defaultNamespace)
	return id
}

func (id ID) withKey(key string) ID {
	id.Key = key
	return id
}

// check keeps every name from leading out of the store.
func (id ID) check() error {
	id = id.Normal()
	for _, part := range []string{id.Name, id.Namespace, id.Key} {
		if part == "" || strings.ContainsFunc(part, isForbidden) {
			return fmt.Errorf("%q can't name an entry of the store; use letters, digits, '-', '_' and '.'", part)
		}
	}
	return nil
}

// checkSecret is check for an ID without a Key.
func (id ID) checkSecret() error { return id.withKey("any").check() }

func isForbidden(r rune) bool {
	isAlphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !isAlphanumeric && !strings.ContainsRune("-_.", r)
}

func compareIDs(a, b ID) int {
	a, b = a.Normal(), b.Normal()
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key))
}
