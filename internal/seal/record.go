package seal

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/keys"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/seal/sopsdoc"
	"mintage.dev/mintage/internal/store"
)

// Store is what sealing needs of a store. *store.Tx documents its methods.
type Store interface {
	Encrypted() bool
	CanRead() bool
	Encrypter() keys.Encrypter
	Version(id store.ID) string
	Sealed(name, namespace string) (store.Sealed, bool, error)
	PutSealed(name, namespace string, s store.Sealed) error
}

// record is what the store keeps of a sealed Secret in the clear, so that its
// ciphertext stays the same from run to run. Stores keep these, so the fields are fixed.
type record struct {
	Document *sopsdoc.Document `json:"document"`
	// Config is a digest, with Salt, of the config that it was made from. That
	// holds no value but those that the config shows to anyone.
	Config []byte `json:"config,omitempty"`
	Salt   []byte `json:"salt"`
	// Inputs are the stored values in it.
	Inputs []storedValue `json:"inputs,omitempty"`
	// Outside are the keys whose values can change while the config doesn't.
	Outside []string `json:"outside,omitempty"`

	// plaintext is a digest of the data and the recipients. The store encrypts it.
	plaintext []byte
}

type storedValue struct {
	store.ID
	Version string `json:"version"`
}

// AppendTo implements build.Ciphertext.
func (r *record) AppendTo(doc *yaml.Node) {
	node.Append(doc, "data", r.Document.DataNode())
	node.Append(doc, "sops", r.Document.SopsNode())
}

// newRecord notes what a run without an identity can check of an object.
func newRecord(o *build.Object, s Store) *record {
	values := map[string]generators.Value{}
	for _, m := range o.Makers {
		for _, value := range m.Values {
			values[value.Key] = value
		}
	}
	r := &record{}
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
	return r
}

// loadRecord returns the record of a generator's Secret, or nil if there is none.
func loadRecord(g *input.Generator, s Store) (*record, error) {
	stored, ok, err := s.Sealed(g.Name, g.Namespace)
	if err != nil || !ok {
		return nil, err
	}
	r := &record{plaintext: stored.Private}
	if json.Unmarshal(stored.Public, r) != nil || r.Document == nil {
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
