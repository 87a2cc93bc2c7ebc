package function

import (
	"bytes"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/spec"
)

// reuseSealed lets a run with no identity do without the values of the sealed
// Secrets that are as they were: their ciphertext stands in for them.
func (r *run) reuseSealed() {
	isSealed := func(g *generator) bool { return recipientsOf([]*generator{g}) != nil }
	if !r.mode.usesStore() || !slices.ContainsFunc(r.generators, isSealed) || !r.tx.Encrypted() || r.tx.CanRead() {
		return
	}
	r.reused = map[*generator]*sealRecord{}
	for _, makers := range r.secretMakers() {
		if recipientsOf(makers) == nil {
			continue
		}
		// What can't be loaded is not reused, and sealing says why.
		record, _ := r.loadSealed(makers[0])
		if record != nil && record.Config != nil && bytes.Equal(record.Config, r.configDigest(makers, record.Salt)) {
			for _, g := range makers {
				r.reused[g] = record
			}
		}
	}
}

// dropStaleSealed gives up the reused Secrets that hold a value which has been
// replaced since, and reports whether there were any.
func (r *run) dropStaleSealed() (dropped bool) {
	for g, record := range r.reused {
		if slices.ContainsFunc(record.Inputs, func(in sealInput) bool { return r.tx.Version(in.ID) != in.Version }) {
			delete(r.reused, g)
			dropped = true
		}
	}
	return dropped
}

func (r *run) warnOfUncheckedKeys() {
	for _, g := range r.generators {
		if record := r.reused[g]; record != nil && len(record.Outside) > 0 {
			r.log.Warnf(g.At, "without an identity, changes to %s can't be seen, so the Secret stays as it was sealed; "+
				"after changing their files, variables or commands, render once with an identity", strings.Join(record.Outside, ", "))
		}
	}
}

// secretMakers returns the generators of each Secret, in the order they apply.
func (r *run) secretMakers() map[spec.Ref][]*generator {
	if r.makers != nil {
		return r.makers
	}
	r.makers = map[spec.Ref][]*generator{}
	for _, overlays := range []bool{false, true} {
		for _, g := range r.generators {
			if g.Kind == naming.Secret && g.isOverlay() == overlays {
				secret := spec.Ref{Name: g.Name, Namespace: effective(g.Namespace)}
				r.makers[secret] = append(r.makers[secret], g)
			}
		}
	}
	return r.makers
}

// configDigest covers all that configs say about a Secret's data. It is nil for
// key-value arguments, since nobody else may learn their literals.
func (r *run) configDigest(makers []*generator, salt []byte) []byte {
	var said [][]byte
	for _, g := range makers {
		if g.config.arguments {
			return nil
		}
		said = append(said, g.Canonical(), encode([]bool{g.Behavior == spec.BehaviorReplace, g.Options.DeepMerge}))
		said = append(said, g.Borrowed(r.specsOf)...)
	}
	return digest(salt, said, recipientsOf(makers))
}

func (r *run) specsOf(secret spec.Ref) (specs []*spec.Generator) {
	for _, g := range r.secretMakers()[secret] {
		specs = append(specs, g.Generator)
	}
	return specs
}
