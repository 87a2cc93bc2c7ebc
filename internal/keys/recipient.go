// Package keys reads age recipients and identities, and encrypts with them. It
// takes whatever age itself takes. Its errors never quote a key.
package keys

import (
	"errors"
	"slices"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"filippo.io/age/plugin"
	"filippo.io/age/tag"

	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/sorted"
)

// Recipient is a public key. Only an Encrypter can use it, since that may run a plugin.
type Recipient struct {
	text string
	// One of these is set.
	native age.Recipient
	plugin string // its name
}

// CheckRecipient reports why nothing can be encrypted to a recipient.
func CheckRecipient(text string) error {
	_, err := ParseRecipient(text)
	return err
}

// ParseRecipient reads one age or SSH public key, and runs nothing.
func ParseRecipient(text string) (r Recipient, err error) {
	r.text = strings.TrimSpace(text)
	fault := "is not a whole age public key; copy all that age-keygen -y or the plugin prints"
	switch {
	case isPrivate(r.text):
		return r, errors.New("the recipient is a private key; give its public key (age-keygen -y, or the .pub file), and replace the key if it was committed")
	case strings.ContainsAny(r.text, "\r\n"):
		return r, errors.New("the recipient has several lines; give each public key as an item of its own")
	case r.isTag():
		r.native, err = tag.ParseRecipient(r.text)
	case strings.HasPrefix(r.text, "age1pq1"):
		r.native, err = age.ParseHybridRecipient(r.text)
	case strings.HasPrefix(r.text, "age1") && strings.Count(r.text, "1") > 1:
		r.plugin, _, err = plugin.ParseRecipient(r.text)
	case strings.HasPrefix(r.text, "age1"):
		r.native, err = age.ParseX25519Recipient(r.text)
		fault = "is not an age X25519 public key; copy all 62 characters that age-keygen -y prints"
	case r.IsSSH():
		r.native, err = agessh.ParseRecipient(r.text)
		fault = "is not an Ed25519 key or an RSA key of at least 2048 bits; copy the whole line of its .pub file"
	default:
		return r, errors.New("the recipient is of no known kind; give a public key that starts with age1, ssh-ed25519 or ssh-rsa")
	}
	if err != nil {
		return r, errors.New("the recipient " + fault)
	}
	return r, nil
}

// IsSSH reports whether the recipient is an SSH key.
func (r Recipient) IsSSH() bool { return strings.HasPrefix(r.text, "ssh-") }

// isTag reports whether it is a hardware key that takes a plugin only to decrypt.
func (r Recipient) isTag() bool {
	return strings.HasPrefix(r.text, "age1tag1") || strings.HasPrefix(r.text, "age1tagpq1")
}

func (r Recipient) isPostQuantum() bool {
	return strings.HasPrefix(r.text, "age1pq1") || strings.HasPrefix(r.text, "age1tagpq1")
}

func (r Recipient) isClassical() bool { return r.native != nil && !r.isPostQuantum() }

// ParseRecipients reads the recipients of one file. It also returns their text in
// a form that can be compared: sorted, without repeats, and without SSH comments.
func ParseRecipients(texts []string) (normal []string, recipients []Recipient, err error) {
	for _, text := range texts {
		words := strings.Fields(text)
		if len(words) > 2 && strings.HasPrefix(words[0], "ssh-") {
			words = words[:2]
		}
		normal = append(normal, strings.Join(words, " "))
	}
	normal = sorted.Set(normal)
	for _, text := range normal {
		recipient, err := ParseRecipient(text)
		if err != nil {
			return nil, nil, errors.New(`a recipient is not a public key; give age1…, ssh-ed25519 … or ssh-rsa …, as "age-keygen -y FILE" prints it for a key file`)
		}
		recipients = append(recipients, recipient)
	}
	if slices.ContainsFunc(recipients, Recipient.isPostQuantum) && slices.ContainsFunc(recipients, Recipient.isClassical) {
		return nil, nil, errors.New("age doesn't mix post-quantum recipients with others, which would undo their protection; " +
			`list only one sort, and to switch sorts, replace all recipients at once with "mintage store rekey --recipient KEY"`)
	}
	return normal, recipients, nil
}

// Needs returns the plugins that encrypting to some recipients would run.
func Needs(recipients []string) (needs []allow.Need) {
	for _, text := range recipients {
		if r, err := ParseRecipient(text); err == nil && r.plugin != "" && !slices.Contains(needs, r.need()) {
			needs = append(needs, r.need())
		}
	}
	return needs
}

func (r Recipient) need() allow.Need {
	return allow.Need{Kind: allow.Plugin, Text: "age-plugin-" + r.plugin, About: "the plugin of a recipient"}
}

const (
	secretKeyPrefix = "AGE-SECRET-KEY-"
	pluginKeyPrefix = "AGE-PLUGIN-"
)

// isPrivate reports whether text holds an age identity or a private key in PEM.
func isPrivate(text string) bool {
	return strings.Contains(text, secretKeyPrefix) || strings.Contains(text, pluginKeyPrefix) || strings.Contains(text, "PRIVATE KEY")
}
