// Package check finds references to ConfigMaps, Secrets and keys that don't exist.
package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
)

// Contents is what a Lookup found.
type Contents struct {
	Exists bool
	Keys   []string
}

// Lookup finds a ConfigMap or Secret. It need list the keys only if withKeys is set.
type Lookup func(ctx context.Context, target cluster.ID, withKeys bool) (Contents, error)

// ErrUnknown is a Lookup's answer when it can't tell, as without access to
// Secrets. The reference then passes.
var ErrUnknown = errors.New("can't tell whether it exists")

// Absence is an object, or one key of it, that a field names and that doesn't exist.
type Absence struct {
	Target cluster.ID `json:"target"`
	// Key is empty if the whole object is absent.
	Key   string `json:"key,omitempty"`
	Field string `json:"field"`
}

// String says what is absent.
func (a Absence) String() string {
	if a.Key != "" {
		return fmt.Sprintf("%s %s has no key %q", a.Target.Kind, a.Target.Name, a.Key)
	}
	return fmt.Sprintf("%s %s doesn't exist", a.Target.Kind, a.Target.Name)
}

// Missing returns what an unstructured object needs and lookup doesn't find.
func Missing(ctx context.Context, object map[string]any, lookup Lookup) ([]Absence, error) {
	doc := refs.FromObject(object)
	return absences(ctx, needsOf(cluster.Table.Find(doc), node.Text(doc, "metadata", "namespace")), lookup)
}

func absences(ctx context.Context, needs []need, lookup Lookup) ([]Absence, error) {
	var absent []Absence
	for _, n := range needs {
		contents, err := lookup(ctx, n.target, len(n.keys) > 0)
		switch {
		case errors.Is(err, ErrUnknown):
		case err != nil:
			return nil, err
		case !contents.Exists:
			absent = append(absent, Absence{Target: n.target, Field: n.field})
		default:
			for _, key := range n.keys {
				if !slices.Contains(contents.Keys, key.name) {
					absent = append(absent, Absence{Target: n.target, Key: key.name, Field: key.field})
				}
			}
		}
	}
	return absent, nil
}
