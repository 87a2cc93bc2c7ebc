package store

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"mintage.dev/mintage/internal/keys"
)

// Cipher turns values into what a store keeps, and back.
type Cipher interface {
	Encrypt(plain []byte) ([]byte, error)
	// Decrypt is safe for concurrent use. The file's name is for errors.
	Decrypt(name string, content []byte) ([]byte, error)
	// CanDecrypt reports whether Decrypt is worth trying.
	CanDecrypt() bool
}

// noCipher is the Cipher of a plain store.
type noCipher struct{}

func (noCipher) Encrypt(plain []byte) ([]byte, error)             { return append([]byte{}, plain...), nil }
func (noCipher) Decrypt(_ string, content []byte) ([]byte, error) { return content, nil }
func (noCipher) CanDecrypt() bool                                 { return true }

var errWrongIdentity = errors.New("is encrypted for other recipients")

// ageCipher is the Cipher of an encrypted store.
type ageCipher struct {
	recipients []keys.Recipient
	encrypter  keys.Encrypter
	files      *files
	// known holds plaintexts by ciphertext, so that a run needs no identity for
	// what it has minted itself.
	known      sync.Map
	canDecrypt *bool // nil until asked
}

func (c *ageCipher) Encrypt(plain []byte) ([]byte, error) {
	content, err := c.encrypter.Encrypt(plain, c.recipients...)
	if err != nil {
		return nil, fmt.Errorf("a value can't be encrypted: %w", err)
	}
	c.known.Store(string(content), append([]byte{}, plain...))
	return content, nil
}

func (c *ageCipher) Decrypt(name string, content []byte) ([]byte, error) {
	if plain, ok := c.known.Load(string(content)); ok {
		return plain.([]byte), nil
	}
	if !keys.IsEncrypted(content) {
		return nil, c.files.damaged(name, content)
	}
	ring, err := c.encrypter.Keyring()
	if err != nil {
		return nil, err
	}
	plain, err := ring.Decrypt(content)
	switch _, unusable := errors.AsType[keys.UnusableError](err); {
	case err == nil:
		c.known.Store(string(content), plain)
		return plain, nil
	case unusable && ring.Chosen:
		return nil, fmt.Errorf("%s can't be decrypted: %w", name, err)
	case unusable:
		return nil, fmt.Errorf("%s is encrypted, and %w that works: %w", name, ErrNoIdentity, err)
	case !errors.Is(err, keys.ErrNoMatch):
		return nil, c.files.damaged(name, content)
	case ring.Chosen:
		return nil, fmt.Errorf("%s %w than the identity from %s; use the right identity, or have someone who holds it "+
			"add yours to the store's recipients", name, errWrongIdentity, strings.Join(ring.Places, " and "))
	default:
		return nil, fmt.Errorf("%s is encrypted, and %w; give the private key of one of the store's recipients with --identity FILE, "+
			"MINTAGE_AGE_KEY_FILE or SOPS_AGE_KEY", name, ErrNoIdentity)
	}
}

// CanDecrypt is true if the user named an identity, even a wrong one, so that
// Decrypt says what is wrong. sops's default file counts only if it fits.
func (c *ageCipher) CanDecrypt() bool {
	if c.canDecrypt == nil {
		ring, err := c.encrypter.Keyring()
		c.canDecrypt = new(err != nil || ring.Chosen || len(ring.Places) > 0 && ring.Fits(c.recipients))
	}
	return *c.canDecrypt
}
