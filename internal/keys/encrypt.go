package keys

import (
	"bytes"
	"errors"
	"slices"

	"filippo.io/age"
	"filippo.io/age/plugin"

	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/system"
)

// Encrypter encrypts to recipients that may have come from a repository.
type Encrypter struct {
	Sys system.System
	// Root is the folder whose approvals count.
	Root string
	// Keyring returns the user's identities. It may be nil.
	Keyring func() (Keyring, error)
	// Given are the recipients that the user has typed.
	Given []string
}

// Encrypt returns an age file. The age library draws its own randomness.
func (e Encrypter) Encrypt(plain []byte, recipients ...Recipient) ([]byte, error) {
	usable := make([]age.Recipient, len(recipients))
	for i, r := range recipients {
		if usable[i] = r.native; r.native != nil {
			continue
		}
		err := e.vouch(r)
		if err == nil {
			usable[i], err = plugin.NewRecipient(r.text, terminal(e.Sys))
		}
		if err != nil {
			return nil, err
		}
	}
	file, err := encrypt(plain, usable)
	return file, explainPlugin(err)
}

// vouch lets a plugin run if the user has named it too, or has approved it.
func (e Encrypter) vouch(r Recipient) error {
	if slices.Contains(Needs(e.Given), r.need()) {
		return nil
	}
	if e.Keyring != nil {
		if ring, err := e.Keyring(); err == nil && ring.usesPlugin(r.plugin) {
			return nil
		}
	}
	return allow.Require(e.Sys, e.Root, e.Root, r.need())
}

func encrypt(plain []byte, recipients []age.Recipient) ([]byte, error) {
	var file bytes.Buffer
	w, err := age.Encrypt(&file, recipients...)
	if err == nil {
		_, err = w.Write(plain)
		err = errors.Join(err, w.Close())
	}
	return file.Bytes(), err
}
