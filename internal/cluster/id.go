// Package cluster reads a Kubernetes cluster in bulk: it discovers kinds and
// streams their objects page by page. Its subpackages are the verbs of
// kubectl-mintage.
package cluster

import (
	"cmp"
	"strings"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/refs"
)

// The two kinds that Mintage generates.
const (
	ConfigMap = naming.ConfigMap
	Secret    = naming.Secret
)

// ID identifies an object. Namespace is empty for one of cluster scope.
type ID struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// Target returns what a reference names from a namespace, and whether the
// target's own namespace can be told.
func Target(ref refs.Ref, from string) (target ID, known bool) {
	target = ID{Kind: ref.Kind, Name: ref.Name}
	switch ref.Scope {
	case refs.Same:
		target.Namespace = from
	case refs.Named:
		target.Namespace = ref.Namespace
	}
	return target, target.Namespace != ""
}

// String returns the object as kubectl takes it, such as "deployment/web".
func (id ID) String() string { return strings.ToLower(id.Kind) + "/" + id.Name }

// From returns the object as it is called from a namespace: with its own
// namespace only if that is another.
func (id ID) From(namespace string) string {
	if id.Namespace == "" || id.Namespace == namespace {
		return id.String()
	}
	return id.String() + " in " + id.Namespace
}

// IsConfig reports whether the object is a ConfigMap or a Secret.
func (id ID) IsConfig() bool { return id.Group == "" && (id.Kind == ConfigMap || id.Kind == Secret) }

// IsSealed reports whether the object is a SealedSecret.
func (id ID) IsSealed() bool { return SealedSecrets.Is(id.Group, id.Kind) }

// Provides returns what workloads name to use the object: the Secret that is
// made from a SealedSecret, or else the object itself.
func (id ID) Provides() ID {
	if id.IsSealed() {
		id.Group, id.Kind = "", Secret
	}
	return id
}

// Compare orders objects by namespace, kind and name.
func (id ID) Compare(other ID) int {
	return cmp.Or(
		strings.Compare(id.Namespace, other.Namespace),
		strings.Compare(id.Kind, other.Kind),
		strings.Compare(id.Name, other.Name),
		strings.Compare(id.Group, other.Group),
	)
}
