package seal

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/keys"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/seal/sealedsecret"
	"mintage.dev/mintage/internal/seal/sopsdoc"
	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// Store is what sealing needs of a store. *store.Tx documents its methods.
type Store interface {
	Encrypted() bool
	CanRead() bool
	Encrypter() keys.Encrypter
	Version(id store.ID) string
	IsSuperseded(id store.ID, reads []store.ID) bool
	Sealed(name, namespace string) (store.Sealed, bool, error)
	Expose(id store.ID) error
	PutSealed(name, namespace string, s store.Sealed) error
}

// record is what the store keeps of a sealed Secret in the clear, so that its
// ciphertext stays the same from run to run. Stores keep these, so the fields are fixed.
type record struct {
	// One of these is set.
	Document     *sopsdoc.Document  `json:"document,omitempty"`
	SealedSecret *sealedsecret.Data `json:"sealedSecret,omitempty"`
	// Name is set if the suffix is not the hash of this ciphertext.
	Name *keptName `json:"name,omitempty"`
	// Versions has a word for each key, which stays while the key's value does.
	Versions map[string]string `json:"versions,omitempty"`
	// Config is a digest, with Salt, of the config that it was made from. That
	// holds no value but those that the config shows to anyone.
	Config []byte `json:"config,omitempty"`
	Salt   []byte `json:"salt"`
	// Inputs are the stored values in it.
	Inputs []storedValue `json:"inputs,omitempty"`
	// Outside are the keys whose values can change while the config doesn't.
	Outside []string `json:"outside,omitempty"`
	// CACert is the ca.crt of a CA's Secret, which is public. With it a run without
	// an identity can fill a ConfigMap or a caBundle.
	CACert string `json:"caCert,omitempty"`

	// private holds digests of the values. The store encrypts it, so it is nil in
	// a record that was loaded without an identity.
	private []byte
	// These compare the record with the one that it replaces.
	sameValues, isNew, isResealed bool
	// isReused says that it stands in for values which the run has not read.
	isReused bool
}

// keptName is a Secret's suffix. A Secret's type can't change, so another type
// takes another suffix.
type keptName struct {
	Suffix string `json:"suffix"`
	Type   string `json:"type"`
}

type storedValue struct {
	store.ID
	Version string `json:"version"`
}

// AppendTo implements build.Ciphertext.
func (r *record) AppendTo(doc *yaml.Node) {
	if r.SealedSecret != nil {
		r.SealedSecret.Convert(doc)
		return
	}
	node.Append(doc, "data", r.Document.DataNode())
	node.Append(doc, "sops", r.Document.SopsNode())
}

// Suffix implements build.Ciphertext.
func (r *record) Suffix(secretType string) string {
	if r.Name == nil || r.Name.Type != secretType {
		return ""
	}
	return r.Name.Suffix
}

func (r *record) ciphertexts() map[string]string {
	if r.SealedSecret != nil {
		return r.SealedSecret.Values
	}
	values := map[string]string{}
	for _, entry := range r.Document.Entries {
		values[entry.Key] = entry.Ciphertext
	}
	return values
}

// recipients returns those of a SOPS document, sorted.
func (r *record) recipients() (recipients []string) {
	if r.Document == nil {
		return nil
	}
	for _, key := range r.Document.Keys {
		recipients = append(recipients, key.Recipient)
	}
	return sorted.Set(recipients)
}

// newRecord notes what a run without an identity can check of an object.
func newRecord(o *build.Object, s Store) *record {
	r, values := &record{}, sourcesOf(o)
	for _, key := range build.KeysOf(o.Content) {
		value, ok := values[key]
		if !ok || value.Outside {
			r.Outside = append(r.Outside, key)
		}
		for _, id := range value.Stored {
			// Only an encrypted store has versions to go by, or runs that need them.
			if s.Encrypted() {
				r.Inputs = append(r.Inputs, storedValue{id.Normal(), s.Version(id)})
			}
		}
	}
	slices.SortFunc(r.Inputs, func(a, b storedValue) int { return cmp.Compare(a.String(), b.String()) })
	r.Inputs = slices.Compact(r.Inputs)
	if s.Encrypted() && o.CopyOf == nil {
		r.CACert = string(caCertOf(o))
	}
	return r
}

// caCertOf returns the certificates of the CA that an object's last generator declares, or nil.
func caCertOf(o *build.Object) []byte {
	if m := o.Makers[len(o.Makers)-1]; m.Cert != nil && m.Cert.CA {
		for _, value := range m.Values {
			if value.Key == spec.CACertKey {
				return value.Bytes
			}
		}
	}
	return nil
}

// loadRecord returns the record of a Secret, or nil if there is none.
func loadRecord(secret spec.Ref, s Store) (*record, error) {
	stored, ok, err := s.Sealed(secret.Name, secret.Namespace)
	if err != nil || !ok {
		return nil, err
	}
	r := &record{private: stored.Private}
	if json.Unmarshal(stored.Public, r) != nil || (r.Document == nil) == (r.SealedSecret == nil) {
		return nil, errors.New("the store's record of its ciphertext is damaged; restore the store from Git or a backup")
	}
	return r, nil
}

// digest hashes JSON values as one list.
func digest(values ...json.RawMessage) []byte {
	sum := sha256.Sum256(encode(values))
	return sum[:]
}

func encode[T any](value T) []byte {
	encoded, _ := json.Marshal(value) // only strings, bytes and structs of them.
	return encoded
}
