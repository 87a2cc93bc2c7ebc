package function

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/seal"
	"mintage.dev/mintage/internal/store"
)

// sealRecord is what the store keeps of a sealed Secret in the clear, so that its
// ciphertext lasts. Stores keep these, so the fields are fixed.
type sealRecord struct {
	Document *seal.Document `json:"document"`
	// Config is a digest, with Salt, of the config that it was made from. That
	// holds no value but those that the config shows to anyone.
	Config []byte `json:"config,omitempty"`
	Salt   []byte `json:"salt"`
	// Inputs are the stored values in it.
	Inputs []sealInput `json:"inputs,omitempty"`
	// Outside are the keys whose values can change while the config doesn't.
	Outside []string `json:"outside,omitempty"`

	// plaintext is a digest of the data and the recipients. The store encrypts it.
	plaintext []byte
}

type sealInput struct {
	store.ID
	Version string `json:"version"`
}

func (s *sealRecord) appendTo(doc *yaml.Node) {
	node.Append(doc, "data", s.Document.DataNode())
	node.Append(doc, "sops", s.Document.SopsNode())
}

// recipientsOf returns whom a Secret is sealed to, or nil. An overlay has the last word.
func recipientsOf(makers []*generator) []string {
	for _, g := range slices.Backward(makers) {
		if s := g.config.Settings.Seal; s != nil && g.Kind == naming.Secret {
			return sortedSet(s.Recipients)
		}
	}
	return nil
}

// seal turns Secrets into SOPS documents, where their config asks for that.
func (r *run) seal() {
	if r.mode.secrets != secretsReal || r.log.Failed() {
		return
	}
	for _, o := range r.objects {
		if o.sealed != nil || o.state != made || recipientsOf(o.makers) == nil || r.tx.Repeating() {
			continue
		}
		if err := r.sealObject(o); err != nil && !store.Handled(err) {
			r.log.Errorf(o.at, "%s can't be sealed: %v", o, err)
		}
	}
}

func (r *run) sealObject(o *object) error {
	data, recipients := map[string]string{}, recipientsOf(o.makers)
	for _, key := range keysOf(o.content) {
		value, _ := valueOf(o.content, key)
		data[key] = base64.StdEncoding.EncodeToString(value)
	}
	if err := r.checkSealable(o); err != nil {
		return err
	}
	old, err := r.loadSealed(o.makers[0])
	if err != nil {
		return err
	}

	record := r.describeSealed(o)
	record.plaintext = digest(data, recipients)
	isSame := old != nil && bytes.Equal(old.plaintext, record.plaintext)
	switch {
	case isSame:
		record.Document, record.Salt = old.Document, old.Salt
	case r.settings.frozen:
		return errors.New("the store has no ciphertext of these values and recipients, and the run is frozen; render once without --frozen, and commit the store")
	default:
		record.Salt = make([]byte, sha256.Size)
		if _, err := io.ReadFull(r.job.Sys.Rand, record.Salt); err != nil {
			return err
		}
		if record.Document, err = seal.Encrypt(data, recipients, r.job.Sys); err != nil {
			return err
		}
	}
	record.Config = r.configDigest(o.makers, record.Salt)
	o.sealed = record

	public := encode(record)
	if isSame && (bytes.Equal(public, encode(old)) || r.settings.frozen || r.storeIsFixed) {
		return nil
	}
	return r.tx.PutSealed(o.makers[0].Name, o.makers[0].Namespace, store.Sealed{Public: public, Private: record.plaintext})
}

// checkSealable refuses what sops could not open afterwards.
func (r *run) checkSealable(o *object) error {
	var errs []error
	if r.host.IsKustomize() {
		errs = append(errs, seal.CheckOrder(keysOf(o.content)))
	}
	for _, metadata := range []map[string]string{o.labels, o.annotations} {
		for _, key := range slices.Sorted(maps.Keys(metadata)) {
			errs = append(errs, seal.CheckMetadataKey(key))
		}
	}
	return cmp.Or(errs...)
}

// describeSealed notes what a run without an identity can check of an object.
func (r *run) describeSealed(o *object) *sealRecord {
	record := &sealRecord{}
	values := map[string]generators.Value{}
	for _, g := range o.makers {
		for _, value := range r.values[g] {
			values[value.Key] = value
		}
	}
	for _, key := range keysOf(o.content) {
		value, ok := values[key]
		if !ok || value.Outside {
			record.Outside = append(record.Outside, key)
		}
		for _, id := range value.Stored {
			// Only an encrypted store has versions to go by, or runs that need them.
			if r.tx.Encrypted() {
				record.Inputs = append(record.Inputs, sealInput{id.Normal(), r.tx.Version(id)})
			}
		}
	}
	slices.SortFunc(record.Inputs, func(a, b sealInput) int { return cmp.Compare(a.String(), b.String()) })
	record.Inputs = slices.Compact(record.Inputs)
	return record
}

// loadSealed returns the record of a generator's Secret, or nil if there is none.
func (r *run) loadSealed(g *generator) (*sealRecord, error) {
	stored, ok, err := r.tx.Sealed(g.Name, g.Namespace)
	if err != nil || !ok {
		return nil, err
	}
	record := &sealRecord{plaintext: stored.Private}
	if json.Unmarshal(stored.Public, record) != nil || record.Document == nil {
		return nil, errors.New("the store's record of its ciphertext is damaged; restore the store from Git or a backup")
	}
	return record, nil
}

func digest(parts ...any) []byte {
	sum := sha256.Sum256(encode(parts))
	return sum[:]
}

func encode(value any) []byte {
	encoded, _ := json.Marshal(value) // only strings, bytes and structs of them.
	return encoded
}
