package seal

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/seal/sealedsecret"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// Secrets are the generators of a run's Secrets, if any is sealed.
type Secrets struct {
	// makers holds those of each Secret, in the order they apply.
	makers  map[spec.Ref][]*input.Generator
	formats formats
}

// SecretsOf groups a run's generators. files gives the certificates that they name.
func SecretsOf(all []*input.Generator, files *generators.Files) Secrets {
	if sealOf(all) == nil {
		return Secrets{}
	}
	secrets := Secrets{map[spec.Ref][]*input.Generator{}, formats{files, map[*spec.Seal]sealedsecret.Key{}}}
	for _, overlays := range []bool{false, true} {
		for _, g := range all {
			if g.Kind == naming.Secret && g.IsOverlay() == overlays {
				secret := spec.Ref{Name: g.Name, Namespace: input.Effective(g.Namespace)}
				secrets.makers[secret] = append(secrets.makers[secret], g)
			}
		}
	}
	return secrets
}

// configDigest covers all that configs say about a Secret's data. It is nil for
// key-value arguments, since nobody else may learn their literals.
func (secrets Secrets) configDigest(makers []*input.Generator, salt, audience []byte) []byte {
	var said [][]byte
	for _, g := range makers {
		if g.Config.Arguments {
			return nil
		}
		said = append(said, g.Canonical(), encode([]bool{g.Behavior == spec.BehaviorReplace, g.Options.DeepMerge}))
		said = append(said, g.Borrowed(secrets.specsOf)...)
	}
	return digest(encode(salt), encode(said), audience)
}

func (secrets Secrets) specsOf(secret spec.Ref) (specs []*spec.Generator) {
	for _, g := range secrets.makers[secret] {
		specs = append(specs, g.Generator)
	}
	return specs
}

// Reused holds the stored ciphertexts that stand in for generators' values.
type Reused map[*input.Generator]build.Ciphertext

// Reuse lets a run with no identity do without the values of the sealed Secrets
// whose configs are unchanged.
func (secrets Secrets) Reuse(s Store) Reused {
	if len(secrets.makers) == 0 || !s.Encrypted() || s.CanRead() {
		return nil
	}
	reused := Reused{}
	for secret, makers := range secrets.makers {
		if sealOf(makers) == nil {
			continue
		}
		// What can't be loaded is not reused, and sealing says why.
		r, _ := loadRecord(secret, s)
		f, err := secrets.formats.of(makers)
		if err == nil && r != nil && r.Config != nil && f.isFormatOf(r) && bytes.Equal(r.Config, secrets.configDigest(makers, r.Salt, f.audience())) {
			r.isReused = true
			for _, g := range makers {
				reused[g] = r
			}
		}
	}
	return reused
}

// DropStale gives up the ciphertexts that hold a value which has been replaced
// since, or is about to be with its input. It reports whether there were any.
func (reused Reused) DropStale(s Store) bool {
	stale := map[build.Ciphertext]bool{}
	for g, sealed := range reused {
		if slices.ContainsFunc(sealed.(*record).Inputs, func(in storedValue) bool { return s.Version(in.ID) != in.Version }) || awaitsRemaking(g.Generator, s) {
			stale[sealed] = true
		}
	}
	maps.DeleteFunc(reused, func(_ *input.Generator, sealed build.Ciphertext) bool { return stale[sealed] })
	return len(stale) > 0
}

// awaitsRemaking reports whether one of a generator's stored values was made from one that has been replaced.
func awaitsRemaking(g *spec.Generator, s Store) bool {
	return slices.ContainsFunc(g.All(), func(source spec.Source) bool {
		f := source.Footprint()
		return slices.ContainsFunc(f.Stores, func(key string) bool { return s.IsSuperseded(generators.IDOf(g, key), generators.IDsOf(f.Reads)) })
	})
}

// CACerts returns the ca.crt of each CA whose Secret is reused.
func (reused Reused) CACerts() map[store.ID][]byte {
	certs := map[store.ID][]byte{}
	for g, sealed := range reused {
		if cert := sealed.(*record).CACert; cert != "" {
			certs[generators.IDOf(g.Generator, spec.CACertKey).Normal()] = []byte(cert)
		}
	}
	return certs
}

// WarnOfUnchecked names the keys whose changes a run with no identity can't see.
func (reused Reused) WarnOfUnchecked(all []*input.Generator, log *report.Log) {
	for _, g := range all {
		if r, ok := reused[g].(*record); ok && len(r.Outside) > 0 {
			log.Warnf(g.At, "without an identity, changes to %s can't be seen, so the Secret stays as it was sealed; "+
				"after changing their files, variables or commands, render once with an identity", strings.Join(r.Outside, ", "))
		}
	}
}
