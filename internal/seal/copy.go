package seal

import (
	"bytes"
	"errors"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// recordName returns the name under which the store keeps an object's record. Each
// distributed copy has its own, since a ciphertext may be tied to a namespace.
func recordName(o *build.Object) spec.Ref {
	g := o.Makers[0]
	if o.CopyOf == nil {
		return spec.Ref{Name: g.Name, Namespace: g.Namespace}
	}
	return spec.Ref{Name: store.CopyName(store.ID{Name: g.Name, Namespace: g.Namespace}), Namespace: o.Namespace}
}

// digestOf is configDigest. A copy's also covers which values of its source it holds.
func (s Sealer) digestOf(o *build.Object, salt, audience []byte) []byte {
	config := s.Secrets.configDigest(makersOf(o), salt, audience)
	if o.CopyOf == nil || config == nil {
		return config
	}
	return digest(encode(config), encode(o.CopiedKeys()), encode(o.CopyOf.Sealed.(*record).Versions))
}

func isReused(o *build.Object) bool {
	r, ok := o.Sealed.(*record)
	return ok && r.isReused
}

// reuseCopy gives its stored ciphertext to the copy of a Secret whose values were not read.
func (s Sealer) reuseCopy(o *build.Object, f format) error {
	r, err := loadRecord(recordName(o), s.Store)
	if err != nil {
		return err
	}
	if r == nil || !f.isFormatOf(r) || !bytes.Equal(r.Config, s.digestOf(o, r.Salt, f.audience())) {
		return errors.New("this copy is new or out of date, and there is no identity to read its values; name the file of your private key with --identity or MINTAGE_AGE_KEY_FILE")
	}
	o.Sealed = r
	return nil
}
