package seal

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
)

// digests is the part of a record that the store encrypts. In a record without
// Versions that part is instead one digest of the data and the recipients.
type digests struct {
	Keys map[string][]byte `json:"keys"`
}

// setVersions gives each key the version that it has in old if its value is the
// same, and otherwise one made from fresh, which is random. isSame says that all
// values are known to be as in old.
//
// A value that the config shows gets a digest for a version, so that a run
// without an identity can tell that it is the same.
func (r *record) setVersions(o *build.Object, old *record, isSame bool, fresh []byte) {
	var before digests
	if old != nil {
		_ = json.Unmarshal(old.private, &before) // what can't be read counts as changed
	}
	now, shown := digests{map[string][]byte{}}, shownValues(o)
	r.Versions = map[string]string{}
	for _, key := range build.KeysOf(o.Content) {
		value, _ := build.ValueOf(o.Content, key)
		now.Keys[key] = digest(encode(key), encode(append([]byte{}, value...)))
		switch literal, ok := shown[key]; {
		case ok && r.Config != nil && literal == string(value):
			r.Versions[key] = version(r.Salt, now.Keys[key])
		case old != nil && old.Versions[key] != "" && (isSame || bytes.Equal(before.Keys[key], now.Keys[key])):
			r.Versions[key] = old.Versions[key]
		default:
			r.Versions[key] = version(fresh, []byte(key))
		}
	}
	r.private = encode(now)
	r.sameValues = old != nil && (isSame || len(old.Versions) > 0 && maps.Equal(r.Versions, old.Versions) ||
		before.Keys != nil && maps.EqualFunc(before.Keys, now.Keys, bytes.Equal))
}

func version(salt, about []byte) string {
	const size = 12
	return hex.EncodeToString(digest(encode(salt), encode(about))[:size])
}

// hasValuesOf reports whether r holds the values of the record that it replaces.
func (r *record) hasValuesOf(old *record) bool { return old != nil && r.sameValues }

// isKnownSame reports whether an object has the values of a SOPS record, by what
// that record holds even without Versions.
func (s Sealer) isKnownSame(o *build.Object, r, old *record, f format) bool {
	if old == nil || old.Document == nil {
		return false
	}
	audience := encode(old.recipients())
	if old.private != nil {
		data := encode(encodedData(o))
		return bytes.Equal(old.private, digest(data, audience)) || bytes.Equal(old.private, digest(data, f.audience()))
	}
	return old.Config != nil && len(old.Outside) == 0 && slices.Equal(old.Inputs, r.Inputs) &&
		bytes.Equal(old.Config, s.digestOf(o, old.Salt, audience))
}

// shownValues returns the values that an object's configs write out.
func shownValues(o *build.Object) map[string]string {
	shown := map[string]string{}
	for _, m := range o.Makers {
		for _, literal := range m.Literals {
			shown[literal.Key] = literal.Value
		}
		for _, b64 := range m.B64 {
			shown[b64.Key] = string(b64.Bytes)
		}
	}
	return shown
}

// changedKeys returns the keys that differ from old, as far as its versions tell.
func (r *record) changedKeys(old *record) (keys []string) {
	if old == nil || old.Versions == nil || r.sameValues {
		return nil
	}
	for _, versions := range []map[string]string{r.Versions, old.Versions} {
		for key := range versions {
			if r.Versions[key] != old.Versions[key] {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// sourcesOf returns the value that each key last got from a generator.
func sourcesOf(o *build.Object) map[string]generators.Value {
	values := map[string]generators.Value{}
	for _, m := range o.Makers {
		for _, value := range m.Values {
			values[value.Key] = value
		}
	}
	return values
}

// encodedData returns an object's values in base64.
func encodedData(o *build.Object) map[string]string {
	data := map[string]string{}
	for _, key := range build.KeysOf(o.Content) {
		value, _ := build.ValueOf(o.Content, key)
		data[key] = base64.StdEncoding.EncodeToString(value)
	}
	return data
}

// describe says what a plan may know of the ciphertexts of r, and of the record
// that it replaces.
func describe(o *build.Object, r, old *record) map[string]build.SealedValue {
	known := map[string]build.SealedValue{}
	if old != nil {
		for key, ciphertext := range old.ciphertexts() {
			known[ciphertext] = build.SealedValue{Version: old.Versions[key]}
		}
	}
	for key, ciphertext := range r.ciphertexts() {
		v := build.SealedValue{Version: r.Versions[key], Resealed: r.isResealed}
		if value, ok := build.ValueOf(o.Content, key); ok {
			v.Plaintext = append([]byte{}, value...)
		}
		known[ciphertext] = v
	}
	if r.hasValuesOf(old) {
		current := r.ciphertexts()
		for key, ciphertext := range old.ciphertexts() {
			known[ciphertext] = known[current[key]]
		}
	}
	known[""] = build.SealedValue{Plaintext: []byte{}} // SOPS leaves an empty value as it is
	return known
}
