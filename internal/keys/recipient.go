// Package keys reads age recipients and identities, and encrypts with them. Its
// errors never quote a key.
package keys

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
)

// CheckRecipient reports why nothing can be encrypted to a recipient.
func CheckRecipient(text string) error {
	_, err := ParseRecipient(text)
	return err
}

// ParseRecipient reads one age or SSH public key.
func ParseRecipient(text string) (age.Recipient, error) {
	text = strings.TrimSpace(text)
	switch {
	case isPrivate(text):
		return nil, errors.New("the recipient is a private key; give its public key (age-keygen -y, or the .pub file), and replace the key if it was committed")
	case strings.ContainsAny(text, "\r\n"):
		return nil, errors.New("the recipient has several lines; give each public key as an item of its own")
	case strings.HasPrefix(text, "age1"):
		if recipient, err := age.ParseX25519Recipient(text); err == nil {
			return recipient, nil
		}
		return nil, errors.New("the recipient is not an age X25519 public key; copy all 62 characters that age-keygen -y prints")
	case strings.HasPrefix(text, "ssh-"):
		if recipient, err := agessh.ParseRecipient(text); err == nil {
			return recipient, nil
		}
		return nil, errors.New("the recipient is not an Ed25519 key or an RSA key of at least 2048 bits; copy the whole line of its .pub file")
	}
	return nil, errors.New("the recipient is of no known kind; give a public key that starts with age1, ssh-ed25519 or ssh-rsa")
}

// ParseRecipients reads a set of recipients. It also returns their text in a form
// that can be compared: sorted, without repeats, and without SSH comments.
func ParseRecipients(texts []string) (normal []string, recipients []age.Recipient, err error) {
	for _, text := range texts {
		words := strings.Fields(text)
		if len(words) > 2 && strings.HasPrefix(words[0], "ssh-") {
			words = words[:2]
		}
		normal = append(normal, strings.Join(words, " "))
	}
	normal = slices.Compact(slices.Sorted(slices.Values(normal)))
	for _, text := range normal {
		recipient, err := ParseRecipient(text)
		if err != nil {
			return nil, nil, errors.New("a recipient is not a public key; give age1…, ssh-ed25519 … or ssh-rsa …")
		}
		recipients = append(recipients, recipient)
	}
	return normal, recipients, nil
}

// Encrypt returns an age file. The age library draws its own randomness.
func Encrypt(plain []byte, recipients ...age.Recipient) ([]byte, error) {
	var file bytes.Buffer
	w, err := age.Encrypt(&file, recipients...)
	if err == nil {
		_, err = w.Write(plain)
		err = errors.Join(err, w.Close())
	}
	return file.Bytes(), err
}

// isPrivate reports whether text holds an age identity or a private key in PEM.
func isPrivate(text string) bool {
	return strings.Contains(text, secretKeyPrefix) || strings.Contains(text, "PRIVATE KEY")
}
