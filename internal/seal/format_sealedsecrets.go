package seal

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/seal/sealedsecret"
	"mintage.dev/mintage/internal/spec"
)

// sealedSecrets writes SealedSecrets. The scope strict encrypts for the name, so
// the suffix can't come from the ciphertext, and is random.
type sealedSecrets struct {
	key    sealedsecret.Key
	scope  string
	makers []*input.Generator
}

// audience includes what the configs say of the name, since the ciphertext depends on it.
func (f sealedSecrets) audience() []byte {
	said := []string{f.key.Fingerprint(), f.scope}
	for _, g := range f.makers {
		said = append(said, cmp.Or(g.Destination, g.Implied), g.Type, string(encode(g.Options.DisableNameSuffixHash)))
	}
	return encode(said)
}

func (sealedSecrets) isFormatOf(r *record) bool { return r.SealedSecret != nil }

func (f sealedSecrets) fits(r *record, o *build.Object) bool {
	suffix := r.Suffix(o.Content.Type)
	return suffix != "" && r.SealedSecret.Key == f.key.Fingerprint() && r.SealedSecret.Binding == f.binding(o, suffix)
}

func (f sealedSecrets) binding(o *build.Object, suffix string) sealedsecret.Binding {
	switch {
	case f.scope == spec.ScopeClusterWide:
		return sealedsecret.Binding{}
	case f.scope == spec.ScopeNamespaceWide:
		return sealedsecret.Binding{Namespace: o.Namespace}
	case o.Hashed:
		return sealedsecret.Binding{Namespace: o.Namespace, Name: o.Plain + "-" + suffix}
	}
	return sealedsecret.Binding{Namespace: o.Namespace, Name: o.Plain}
}

func (f sealedSecrets) prepare(o *build.Object, s Sealer, log *report.Log) error {
	const useTransformer = `list this config under "transformers:" in the top kustomization`
	o.NamesItself = s.Host.SendsOnlyConfig && s.IsFollowed
	if f.scope == spec.ScopeStrict && o.Hashed && s.HostHashes && !o.NamesItself {
		return errors.New("the scope strict ties the values to the name, and the host is going to add a suffix to it; " +
			useTransformer + " and let Mintage name it, or set the scope namespace-wide")
	}
	if f.scope != spec.ScopeClusterWide {
		if o.Namespace = cmp.Or(o.Namespace, o.Implied); o.Namespace == "" {
			// A namespace in the config comes last, since the store finds the values by it.
			advice := "give one with -n or to the resources that use it"
			if s.Host.SendsOnlyConfig {
				advice = useTransformer
			}
			return fmt.Errorf("the scope %s ties the values to a namespace, and it has none; %s, or set the scope cluster-wide. "+
				`If you write one in the config, keep the stored values with "mintage store move NAME/default NAME/NAMESPACE"`, f.scope, advice)
		}
	}

	switch step := s.Renames.Breaking(f.binding(o, "")); {
	case step != "":
		log.Warnf(o.At, "%s won't open under the scope %s after the pipeline's step %s has renamed or moved it; run Mintage after that step, or set the scope cluster-wide", o, f.scope, step)
	case s.Host.SendsOnlyConfig && !o.NamesItself:
		risk := ""
		if f.scope != spec.ScopeClusterWide {
			risk = fmt.Sprintf(", and under the scope %s it won't open if the kustomization changes what that scope ties it to", f.scope)
		}
		log.Warnf(o.At, "when kustomize renames the SealedSecret of %s, it rewrites no reference to it%s; %s", o, risk, useTransformer)
	}
	return nil
}

func (f sealedSecrets) encrypt(r, old *record, o *build.Object, s Sealer) error {
	r.Name = &keptName{Type: o.Content.Type}
	if r.hasValuesOf(old) {
		r.Name.Suffix = old.Suffix(o.Content.Type)
	}
	if r.Name.Suffix == "" {
		seed := make([]byte, saltSize)
		if _, err := io.ReadFull(s.Sys.Rand, seed); err != nil {
			return err
		}
		r.Name.Suffix = naming.Suffix(seed)
	}

	data := &sealedsecret.Data{Key: f.key.Fingerprint(), Binding: f.binding(o, r.Name.Suffix), Values: map[string]string{}}
	mayKeep := old != nil && old.SealedSecret.Key == data.Key && old.SealedSecret.Binding == data.Binding
	for _, key := range build.KeysOf(o.Content) {
		if mayKeep && old.Versions[key] == r.Versions[key] {
			data.Values[key] = old.SealedSecret.Values[key]
			continue
		}
		value, _ := build.ValueOf(o.Content, key)
		var err error
		if data.Values[key], err = f.key.Encrypt(value, data.Binding, s.Sys.Rand); err != nil {
			return err
		}
	}
	r.SealedSecret = data
	return nil
}
