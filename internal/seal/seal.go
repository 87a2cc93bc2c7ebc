// Package seal is the stage that encrypts Secrets, so that the output is safe to
// commit. The store keeps each ciphertext, which later runs use again.
package seal

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"slices"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/seal/sopsdoc"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// Sealer encrypts Secrets.
type Sealer struct {
	Sys     system.System
	Host    host.Traits
	Store   Store
	Secrets Secrets
	// Frozen makes an error of each Secret that needs a new ciphertext.
	Frozen bool
	// ReadOnly says that a change to the store would not last.
	ReadOnly bool
}

// Seal encrypts the objects whose configs ask for it. After an error it encrypts
// nothing, since the run will have no output.
func (s Sealer) Seal(objects []*build.Object, log *report.Log) {
	if log.Failed() {
		return
	}
	for _, o := range objects {
		var makers []*input.Generator
		for _, m := range o.Makers {
			makers = append(makers, m.Generator)
		}
		if o.Sealed != nil || o.Incomplete || !o.IsReal() || recipientsOf(makers) == nil {
			continue
		}
		if err := s.seal(o, makers); store.Handled(err) {
			return
		} else if err != nil {
			log.Errorf(o.At, "%s can't be sealed: %v", o, err)
		}
	}
}

// recipientsOf returns whom a Secret is sealed to, or nil. The last overlay decides.
func recipientsOf(makers []*input.Generator) []string {
	for _, g := range slices.Backward(makers) {
		if s := g.Config.Settings.Seal; s != nil && g.Kind == naming.Secret {
			return input.SortedSet(s.Recipients)
		}
	}
	return nil
}

func (s Sealer) seal(o *build.Object, makers []*input.Generator) error {
	data, recipients := map[string]string{}, recipientsOf(makers)
	for _, key := range build.KeysOf(o.Content) {
		value, _ := build.ValueOf(o.Content, key)
		data[key] = base64.StdEncoding.EncodeToString(value)
	}
	if err := checkSealable(o, s.Host); err != nil {
		return err
	}
	old, err := loadRecord(makers[0], s.Store)
	if err != nil {
		return err
	}

	r := newRecord(o, s.Store)
	r.plaintext = digest(encode(data), encode(recipients))
	isSame := old != nil && bytes.Equal(old.plaintext, r.plaintext)
	switch {
	case isSame:
		r.Document, r.Salt = old.Document, old.Salt
	case s.Frozen:
		return errors.New("the store has no ciphertext of these values and recipients, and the run is frozen; render once without --frozen, and commit the store")
	default:
		r.Salt = make([]byte, sha256.Size)
		if _, err := io.ReadFull(s.Sys.Rand, r.Salt); err != nil {
			return err
		}
		if r.Document, err = sopsdoc.Encrypt(data, recipients, s.Store.Encrypter()); err != nil {
			return err
		}
	}
	r.Config = s.Secrets.configDigest(makers, r.Salt)
	o.Sealed = r

	public := encode(r)
	if isSame && (bytes.Equal(public, encode(old)) || s.Frozen || s.ReadOnly) {
		return nil
	}
	return s.Store.PutSealed(makers[0].Name, makers[0].Namespace, store.Sealed{Public: public, Private: r.plaintext})
}

// checkSealable refuses what sops could not open afterwards.
func checkSealable(o *build.Object, h host.Traits) error {
	var errs []error
	if h.RewritesYAML {
		errs = append(errs, sopsdoc.CheckOrder(build.KeysOf(o.Content)))
	}
	for _, metadata := range []map[string]string{o.Labels, o.Annotations} {
		for _, key := range slices.Sorted(maps.Keys(metadata)) {
			errs = append(errs, sopsdoc.CheckMetadataKey(key))
		}
	}
	return cmp.Or(errs...)
}
