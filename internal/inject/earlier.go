package inject

import (
	"bytes"
	"fmt"
	"slices"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/spec"
)

// CA is one that a run has declared. A later run of the same build may have
// another store, as an overlay has, and so can't look it up.
type CA struct {
	spec.Ref
	// Bundle is nil if the run didn't read the certificate.
	Bundle []byte
}

// Declared returns the CAs of a run.
func Declared(all []*input.Generator, values build.Values) (cas []CA) {
	for _, g := range all {
		if !isCA(g.Generator) {
			continue
		}
		ca := CA{Ref: spec.Ref{Name: g.Name, Namespace: input.Effective(g.Namespace)}}
		ca.Bundle = values.KnownCAs[generators.IDOf(g.Generator, spec.CACertKey).Normal()]
		for _, v := range values.Of[g] {
			if v.Key == spec.CACertKey {
				ca.Bundle = v.Bytes
			}
		}
		cas = append(cas, ca)
	}
	return cas
}

// among returns the CA that a reference means, or nil if there is none.
func among(cas []CA, ref spec.Ref) (*CA, error) {
	found := input.Filter(cas, func(ca CA) bool {
		return ca.Name == ref.Name && (ref.Namespace == "" || ref.Namespace == ca.Namespace)
	})
	if inDefault := input.Filter(found, func(ca CA) bool { return ca.Namespace == input.Effective("") }); len(inDefault) > 0 {
		found = inDefault
	}
	if len(found) == 0 {
		return nil, nil //nolint:nilnil // the store may still have it
	}
	if slices.ContainsFunc(found, func(ca CA) bool { return ca.Ref != found[0].Ref || !bytes.Equal(ca.Bundle, found[0].Bundle) }) {
		return nil, fmt.Errorf("this build has several CAs named %s; give them different names, or different namespaces and write NAME/NAMESPACE here", ref.Name)
	}
	return &found[0], nil
}
