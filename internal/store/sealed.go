package store

import (
	"bytes"
	"cmp"
	"path"
	"strings"

	"mintage.dev/mintage/internal/keys"
)

// Sealed is what the store keeps of a sealed Secret.
type Sealed struct {
	// Public is kept in the clear.
	Public []byte
	// Private is encrypted like a value, and nil when there is no identity.
	Private []byte
}

type sealedRecord struct {
	Owner   *owner `json:"package,omitempty"`
	Public  []byte `json:"public"`
	Private []byte `json:"private,omitempty"`
}

// Sealed returns what PutSealed kept for a Secret, and whether it did.
func (tx *Tx) Sealed(name, namespace string) (Sealed, bool, error) {
	secret := ID{Name: name, Namespace: namespace}
	if err := cmp.Or(secret.checkSecret(), tx.need()); err != nil {
		return Sealed{}, false, err
	}
	file := sealedFile(secret)
	r, err := tx.vol.readSealed(file)
	if r == nil {
		return Sealed{}, false, err
	}
	s := Sealed{Public: r.Public}
	if r.Private != nil && tx.vol.cipher.CanDecrypt() {
		s.Private, err = tx.vol.cipher.Decrypt(file, r.Private)
	}
	return s, err == nil, err
}

// Encrypter encrypts to recipients under the user's identities and approvals.
func (tx *Tx) Encrypter() keys.Encrypter { return tx.vol.store.encrypter }

// PutSealed keeps s for a Secret, unless it is already so.
func (tx *Tx) PutSealed(name, namespace string, s Sealed) error {
	old, ok, _ := tx.Sealed(name, namespace)
	if ok && bytes.Equal(old.Public, s.Public) && bytes.Equal(old.Private, s.Private) {
		return nil
	}
	secret := ID{Name: name, Namespace: namespace}
	err := cmp.Or(secret.checkSecret(), tx.need())
	if err != nil {
		return err
	}
	if err := tx.mayWrite("the sealed Secret " + cmp.Or(namespace, defaultNamespace) + "/" + name); err != nil {
		return err
	}
	r := sealedRecord{Owner: tx.vol.store.owner(), Public: s.Public}
	if len(s.Private) > 0 {
		if r.Private, err = tx.vol.cipher.Encrypt(s.Private); err != nil {
			return err
		}
	}
	tx.files.write(sealedFile(secret), encode(r))
	return nil
}

// CopyName returns the name under which the distributed copies of a Secret are sealed,
// each in its own namespace. No Secret can have it.
func CopyName(secret ID) string { return secret.Name + "_" + secret.Normal().Namespace }

// sealedFiles returns the records of a Secret and of its copies.
func (v *volume) sealedFiles(secret ID) []string {
	files := []string{sealedFile(secret)}
	for _, file := range v.files.list(sealedDir) {
		if namespace, _, _ := strings.Cut(path.Base(file), "_"); file == sealedFile(ID{Name: CopyName(secret), Namespace: namespace}) {
			files = append(files, file)
		}
	}
	return files
}

func (v *volume) readSealed(file string) (*sealedRecord, error) {
	content := v.files.read(file)
	if content == nil {
		return nil, v.files.err
	}
	var r sealedRecord
	if decode(content, &r) != nil {
		return nil, v.files.damaged(file, content)
	}
	return &r, nil
}
