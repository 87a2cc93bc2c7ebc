package seal

import (
	"fmt"
	"slices"
	"strings"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/seal/sealedsecret"
	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/text"
)

// format is a kind of sealed output, with the keys that a config gives it.
type format interface {
	// audience is the JSON of all that the config says about who can open the Secret.
	audience() []byte
	// prepare refuses an object that would not open, and warns of one that may not.
	prepare(o *build.Object, s Sealer, log *report.Log) error
	// isFormatOf reports whether a record holds this format's ciphertext, for any audience.
	isFormatOf(r *record) bool
	// fits reports whether such a record opens for this audience, as that object.
	fits(r *record, o *build.Object) bool
	// encrypt gives r its ciphertext. old is the record that it replaces if that
	// is of this format, or nil.
	encrypt(r, old *record, o *build.Object, s Sealer) error
}

// sealOf returns the generator whose config seals a Secret, or nil. The last overlay decides.
func sealOf(makers []*input.Generator) *input.Generator {
	for _, g := range slices.Backward(makers) {
		if g.Config.Settings.Seal != nil && g.Kind == naming.Secret {
			return g
		}
	}
	return nil
}

// formats reads each certificate once.
type formats struct {
	files *generators.Files
	keys  map[*spec.Seal]sealedsecret.Key
}

// of returns the format of a Secret that is sealed.
func (f formats) of(makers []*input.Generator) (format, error) {
	config := sealOf(makers).Config
	seal := config.Settings.Seal
	if seal.Format != spec.FormatSealedSecrets {
		return sopsFormat{sorted.Set(seal.Recipients)}, nil
	}
	key, ok := f.keys[seal]
	if !ok {
		var err error
		if key, err = f.readCert(seal.Cert, config.SealDir); err != nil {
			return nil, fmt.Errorf("seal.cert: %w", err)
		}
		f.keys[seal] = key
	}
	return sealedSecrets{key, seal.Scope, makers}, nil
}

// readCert takes the certificate itself too, for hosts that show the image no file.
func (f formats) readCert(cert, dir string) (sealedsecret.Key, error) {
	if strings.Contains(cert, "-----BEGIN") {
		return sealedsecret.ParseCert(cert)
	}
	content, err := f.files.Read(dir, cert)
	if err != nil {
		return sealedsecret.Key{}, err
	}
	decoded, _ := text.Decode(content) // what is not text is no certificate
	key, err := sealedsecret.ParseCert(text.UnixLines(decoded))
	if err != nil {
		err = fmt.Errorf("%s: %w", cert, err)
	}
	return key, err
}
