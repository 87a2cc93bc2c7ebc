package store

import (
	"encoding/hex"
	"strings"
)

// A pin is the digest of the command that made a value. In an encrypted store
// it is encrypted too, since a command may spell out its output.

// Pin returns the hex digest in an entry's pin, or "" if it has none. The
// namespace is as the config writes it.
func (tx *Tx) Pin(id ID) (string, error) {
	name, err := tx.findPin(id)
	if err != nil || !tx.files.has(name) {
		return "", err
	}
	plain, err := tx.vol.cipher.Decrypt(name, tx.files.read(name))
	pin := strings.TrimSpace(string(plain))
	if _, err := hex.DecodeString(pin); err != nil {
		return "", tx.files.damaged(name, plain)
	}
	return pin, err
}

// SetPin writes an entry's pin, unless it is already so.
func (tx *Tx) SetPin(id ID, pin string) error {
	name, err := tx.findPin(id)
	if old, oldErr := tx.Pin(id); err != nil || oldErr == nil && old == pin {
		return err
	}
	if err := tx.mayWrite("the pin of " + id.String()); err != nil {
		return err
	}
	content, err := tx.vol.cipher.Encrypt([]byte(pin + "\n"))
	if err == nil {
		tx.files.write(name, content)
	}
	return err
}

// findPin returns the file of an entry's pin, or the file for a new one.
func (tx *Tx) findPin(id ID) (string, error) {
	if _, err := tx.entry(id); err != nil {
		return "", err
	}
	if lookalike := id.Normal().withKey(id.Key + pinSuffix); tx.vol.hasRecord(valueFile(lookalike)) {
		return "", collision(id, lookalike)
	}
	err, own := tx.entries.claim(pinFile(id.Normal()), id.Normal()), tx.vol.stored(pinFile(id))
	for _, name := range append([]string{own}, tx.vol.pinFiles(id)...) {
		if tx.files.has(name) {
			return name, err
		}
	}
	return own, err
}

// pinFiles returns where an entry's pin may be: the default namespace has two spellings.
func (v *volume) pinFiles(id ID) (names []string) {
	if id = id.Normal(); !v.hasRecord(pinFile(id)) {
		names = append(names, v.stored(pinFile(id)))
	}
	if id.Namespace == defaultNamespace {
		names = append(names, v.stored(pinFile(ID{Name: id.Name, Key: id.Key})))
	}
	return names
}
