package check

import (
	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/refs"
)

// need is a reference that has to resolve.
type need struct {
	target cluster.ID
	field  string
	keys   []neededKey
}

type neededKey struct{ name, field string }

func needsOf(found refs.Found, namespace string) []need {
	var needs []need
	for _, ref := range found.Refs {
		target, known := cluster.Target(ref, namespace)
		hasVariable := naming.FilledIn(ref.Name) != ref.Name
		if !known || hasVariable || ref.Optional || ref.Output {
			continue
		}
		n := need{target: target, field: ref.Path()}
		for _, key := range ref.Keys {
			if !key.Optional {
				n.keys = append(n.keys, neededKey{key.Name, key.Path})
			}
		}
		needs = append(needs, n)
	}
	return needs
}
