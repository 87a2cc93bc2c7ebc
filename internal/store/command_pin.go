package store

import (
	"encoding/hex"
	"strings"
)

// CommandPins are the digests of the commands that made values, which lok8s calls pins.
// They have nothing to do with the source "pin". In an encrypted store they are
// encrypted too, since a command may spell out its output.
type CommandPins struct{ tx *Tx }

// CommandPins returns those of the Tx's store.
func (tx *Tx) CommandPins() CommandPins { return CommandPins{tx} }

// Get returns the hex digest in an entry's pin, or "" if it has none. The
// namespace is as the config writes it.
func (p CommandPins) Get(id ID) (string, error) {
	tx := p.tx
	name, err := p.find(id)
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

// Set writes an entry's pin, unless it is already so.
func (p CommandPins) Set(id ID, pin string) error {
	tx := p.tx
	name, err := p.find(id)
	if old, oldErr := p.Get(id); err != nil || oldErr == nil && old == pin {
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

// find returns the file of an entry's pin, or the file for a new one.
func (p CommandPins) find(id ID) (string, error) {
	tx := p.tx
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
