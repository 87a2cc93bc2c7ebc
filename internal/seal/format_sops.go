package seal

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/keys"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/seal/sopsdoc"
	"mintage.dev/mintage/internal/sorted"
)

// sopsFormat writes SOPS documents. A name is the hash of the first ciphertext
// that its values had.
type sopsFormat struct{ recipients []string }

func (f sopsFormat) audience() []byte { return encode(f.recipients) }

func (sopsFormat) isFormatOf(r *record) bool { return r.Document != nil }

func (f sopsFormat) fits(r *record, _ *build.Object) bool {
	trimmed := slices.Clone(f.recipients)
	for i := range trimmed {
		trimmed[i] = strings.TrimSpace(trimmed[i])
	}
	return slices.Equal(sorted.Set(trimmed), r.recipients())
}

func (f sopsFormat) prepare(o *build.Object, s Sealer, log *report.Log) error {
	isAge := func(text string) bool {
		recipient, _ := keys.ParseRecipient(text) // the config's decoder has checked it
		return !recipient.IsSSH()
	}
	if !slices.ContainsFunc(f.recipients, isAge) {
		log.Warnf(sealOf(makersOf(o)).Config.Settings.Seal.At,
			"every recipient is an SSH key, and Flux can't import those; if Flux deploys these Secrets, add an age key for it (age-keygen)")
	}

	var errs []error
	if s.Host.RewritesYAML {
		errs = append(errs, sopsdoc.CheckOrder(build.KeysOf(o.Content)))
	}
	for _, metadata := range []map[string]string{o.Labels, o.Annotations} {
		for _, key := range slices.Sorted(maps.Keys(metadata)) {
			errs = append(errs, sopsdoc.CheckMetadataKey(key))
		}
	}
	return cmp.Or(errs...)
}

func (f sopsFormat) encrypt(r, old *record, o *build.Object, s Sealer) (err error) {
	if r.hasValuesOf(old) {
		kind := o.Content.Type
		first := naming.Content{Kind: naming.Secret, Type: kind, Data: old.ciphertexts()}
		r.Name = &keptName{Type: kind, Suffix: cmp.Or(old.Suffix(kind), first.Hash())}
	}
	r.Document, err = sopsdoc.Encrypt(encodedData(o), f.recipients, s.Store.Encrypter())
	return err
}
