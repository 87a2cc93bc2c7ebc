package sopsdoc

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"filippo.io/age/armor"

	"mintage.dev/mintage/internal/keys"
)

// SOPS uses AES-256-GCM with a long nonce.
const (
	dataKeySize = 32
	nonceSize   = 32
)

// Encrypt seals a Secret's data, whose values are in base64, to the recipients.
// Every call gives other ciphertext, so keep the result to keep the name.
func Encrypt(data map[string]string, recipients []string, encrypter keys.Encrypter) (*Document, error) {
	sys := encrypter.Sys
	if len(recipients) == 0 {
		return nil, errors.New("there is nobody to seal to; list at least one recipient")
	}
	dataKey := make([]byte, dataKeySize)
	if _, err := io.ReadFull(sys.Rand, dataKey); err != nil {
		return nil, fmt.Errorf("reading random bytes: %w", err)
	}
	doc := &Document{LastModified: sys.Now().UTC().Format(time.RFC3339)}
	for i, recipient := range recipients {
		key, err := wrapKey(dataKey, recipient, encrypter)
		if err != nil {
			return nil, fmt.Errorf("recipient %d: %w", i+1, err)
		}
		doc.Keys = append(doc.Keys, key)
	}
	if err := doc.encryptValues(data, dataKey, sys.Rand); err != nil {
		return nil, err
	}
	return doc, nil
}

// wrapKey encrypts the data key to one recipient.
func wrapKey(dataKey []byte, text string, encrypter keys.Encrypter) (WrappedKey, error) {
	recipient, err := keys.ParseRecipient(text)
	if err != nil {
		return WrappedKey{}, err
	}
	var file strings.Builder
	armored := armor.NewWriter(&file)
	wrapped, err := encrypter.Encrypt(dataKey, recipient)
	_, writeErr := armored.Write(wrapped)
	err = errors.Join(err, writeErr, armored.Close())
	return WrappedKey{Recipient: strings.TrimSpace(text), File: file.String()}, err
}

func (d *Document) encryptValues(data map[string]string, dataKey []byte, random io.Reader) error {
	block, err := aes.NewCipher(dataKey)
	if err != nil {
		return err
	}
	gcm, err := cipher.NewGCMWithNonceSize(block, nonceSize)
	if err != nil {
		return err
	}

	// This start sets a MAC of only the encrypted values apart from one of all.
	mac, start := sha512.New(), sha256.Sum256([]byte("sops"))
	mac.Write(start[:])
	for _, key := range Order(slices.Collect(maps.Keys(data))) {
		mac.Write([]byte(data[key]))
		ciphertext, err := encryptValue(gcm, random, data[key], "data:"+key+":")
		if err != nil {
			return err
		}
		d.Entries = append(d.Entries, Entry{Key: key, Ciphertext: ciphertext})
	}
	d.MAC, err = encryptValue(gcm, random, fmt.Sprintf("%X", mac.Sum(nil)), d.LastModified)
	return err
}

// encryptValue binds a value to its context, so that it opens nowhere else.
func encryptValue(gcm cipher.AEAD, random io.Reader, value, context string) (string, error) {
	if value == "" {
		return "", nil // SOPS has no encrypted form of the empty string.
	}
	nonce := make([]byte, nonceSize)
	if _, err := io.ReadFull(random, nonce); err != nil {
		return "", fmt.Errorf("reading random bytes: %w", err)
	}
	sealed := gcm.Seal(nil, nonce, []byte(value), []byte(context))
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("ENC[AES256_GCM,data:%s,iv:%s,tag:%s,type:str]",
		encode(sealed[:len(value)]), encode(nonce), encode(sealed[len(value):])), nil
}
