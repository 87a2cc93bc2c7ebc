// Package seal is the stage that encrypts Secrets, so that the output is safe to
// commit. The store keeps each ciphertext, which later runs use again.
package seal

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

const saltSize = 32

// Sealer encrypts Secrets.
type Sealer struct {
	Sys     system.System
	Host    host.Traits
	Store   Store
	Secrets Secrets
	Renames Renames
	// HostHashes says that whatever runs after Mintage adds the suffixes.
	HostHashes bool
	// IsFollowed says that a last run will link the objects and check their names,
	// as under "render -k".
	IsFollowed bool
	// Frozen makes an error of each Secret that needs a new ciphertext.
	Frozen bool
	// MintHint is the command that seals it all the same.
	MintHint string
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
		if o.CopyOf != nil && o.CopyOf.Withheld {
			o.Withheld = true
		}
		if o.Incomplete || !o.IsReal() || sealOf(makersOf(o)) == nil {
			continue
		}
		if err := s.seal(o, log); store.Handled(err) {
			return
		} else if err != nil {
			log.Errorf(o.At, "%s can't be sealed: %v", o, err)
			o.Withheld = true // so that it causes no further errors
		}
	}
}

func makersOf(o *build.Object) (makers []*input.Generator) {
	for _, m := range o.Makers {
		makers = append(makers, m.Generator)
	}
	return makers
}

func (s Sealer) seal(o *build.Object, log *report.Log) error {
	makers := makersOf(o)
	f, err := s.Secrets.formats.of(makers)
	if err == nil {
		err = f.prepare(o, s, log)
	}
	if err != nil {
		return err
	}
	// A base that was read from a cluster may hold its values here too.
	delete(o.Annotations, "kubectl.kubernetes.io/last-applied-configuration")

	if o.CopyOf != nil && isReused(o.CopyOf) {
		if err := s.reuseCopy(o, f); err != nil {
			return err
		}
	}
	if reused, ok := o.Sealed.(*record); ok {
		if !f.fits(reused, o) {
			return errors.New("its name or namespace has changed, and there is no identity to read its values; name the file of your private key with --identity or MINTAGE_AGE_KEY_FILE")
		}
		o.SealedValues = describe(o, reused, nil)
		return nil
	}

	old, err := loadRecord(recordName(o), s.Store)
	if err != nil {
		return err
	}
	r, err := s.successor(o, old, f, log)
	if err != nil {
		return err
	}
	o.Sealed, o.SealedValues, o.ChangedKeys, o.IsFirstSealed = r, describe(o, r, old), r.changedKeys(old), old == nil
	public := encode(r)
	if !r.isNew && (bytes.Equal(public, encode(old)) || s.Frozen || s.ReadOnly) {
		return nil
	}
	if err := s.noteRemovedRecipients(o, r, old); err != nil {
		return err
	}
	name := recordName(o)
	return s.Store.PutSealed(name.Name, name.Namespace, store.Sealed{Public: public, Private: r.private})
}

// noteRemovedRecipients makes an object's values due if someone who could open
// old can't open r.
func (s Sealer) noteRemovedRecipients(o *build.Object, r, old *record) error {
	if old == nil || !slices.ContainsFunc(old.recipients(), func(former string) bool { return !slices.Contains(r.recipients(), former) }) {
		return nil
	}
	var errs []error
	for _, value := range sourcesOf(o) {
		shown := value.Stored
		isOwn := func(m build.Maker) bool {
			return shown[0].Normal() == generators.IDOf(m.Generator.Generator, value.Key).Normal()
		}
		if len(shown) > 0 && slices.ContainsFunc(o.Makers, isOwn) {
			shown = shown[:1] // a hash or a signature doesn't show what it was made from
		}
		for _, id := range shown {
			errs = append(errs, s.Store.Expose(id))
		}
	}
	return cmp.Or(errs...)
}

// successor returns an object's record. It has old's ciphertext if that still serves.
func (s Sealer) successor(o *build.Object, old *record, f format, log *report.Log) (*record, error) {
	r, fresh := newRecord(o, s.Store), make([]byte, saltSize)
	isSame := s.isKnownSame(o, r, old, f)
	derive := func(salt []byte) {
		r.Salt, r.Config = salt, s.digestOf(o, salt, f.audience())
		r.setVersions(o, old, isSame, fresh)
	}
	if old != nil {
		if derive(old.Salt); r.sameValues && f.isFormatOf(old) && f.fits(old, o) {
			r.Document, r.SealedSecret, r.Name, r.Versions = old.Document, old.SealedSecret, old.Name, old.Versions
			if old.private != nil {
				r.private = old.private
			}
			return r, nil
		}
	}
	if s.Frozen {
		return nil, fmt.Errorf("the store has no ciphertext of these values for these keys, and the run is frozen; run %s to seal the Secret, and commit the store", s.MintHint)
	}
	if _, err := io.ReadFull(s.Sys.Rand, fresh); err != nil {
		return nil, err
	}
	if r.isNew = true; old == nil {
		derive(fresh)
	} else {
		derive(old.Salt)
		r.isResealed = !f.isFormatOf(old) || !f.fits(old, o)
	}
	// A controller refuses to take over a Secret, so another format gets another name.
	if old == nil || !f.isFormatOf(old) {
		return r, f.encrypt(r, nil, o, s)
	}
	if old.private == nil && len(r.Outside) > 0 && r.isResealed {
		log.Warnf(o.At, "%s gets a new name, since without an identity Mintage can't tell whether its values are the same; "+
			"to keep the name, undo this render and repeat it with an identity", o)
	}
	return r, f.encrypt(r, old, o, s)
}
