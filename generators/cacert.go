package generators

import (
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

func init() { implement(caCertEntry) }

// caCertEntry is the only way from the store into a ConfigMap. What it lets
// through has been read as certificates, and holds no key.
func caCertEntry(c *spec.CACert) entry {
	id := idIn(c.CA, spec.CACertKey)
	unread := value{Value: Value{Stored: []store.ID{id}}}
	return entry{
		outline: single(func(*task) (value, error) { return unread, nil }),
		resolve: single(func(t *task) (value, error) {
			if t.KeysOnly {
				t.warnf("the certificate %s is left out, since this run doesn't open the store; don't apply this ConfigMap", id)
				return unread, nil
			}
			v, _, err := t.lookupCA(id)
			return v, err
		}),
	}
}
