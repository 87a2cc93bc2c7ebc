package spec

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Htpasswd is a user:hash line.
type Htpasswd struct {
	Entry
	Username Credential `json:"username"`
	Password Credential `json:"password"`
}

func (h *Htpasswd) Footprint() Footprint {
	f := h.stored() // under the key itself is a line that was imported
	f.Gives[0].StoredAs = h.Key + LineSuffix
	f.Stores = []string{h.Key + LineSuffix, h.Key + UsernameSuffix, h.Key + PasswordSuffix, h.Key}
	if h.Password.Generate != nil {
		f.Renewal = ByMinting
	}
	return f
}

// The endings of an Htpasswd's entries in the store.
const (
	UsernameSuffix = ".username"
	PasswordSuffix = ".password"
	LineSuffix     = ".bcrypt"
)

// Credential is half of an htpasswd entry: generated if Generate is set, and
// otherwise Literal. A generated username's alphabet has a letter to start with.
type Credential struct {
	Literal  string    `json:"literal,omitempty"`
	Generate *Password `json:"generate,omitempty"`
}

const htpasswdDoc = `Lines of 'user:hash' for basic authentication, hashed with bcrypt at cost 10 and stored. Write 'KEY:
{username, password}'. Each half is text, or a mapping as under 'passwd'. A bare number is text, not
a length.

The store keeps the halves as 'KEY.username' and 'KEY.password', for 'mintage store get' and
'secretRef'. A half that is written as text follows the config. The line itself is 'KEY.bcrypt', and
is made again if it is missing or doesn't match the halves. A line that you import without its
password is served as it is until you rotate it.`

func htpasswd() shape[Htpasswd] {
	return objectOf(
		optional("username", credential(defaultUsernameLength).then(checkUsername),
			func(h *Htpasswd) *Credential { return &h.Username }, "The username, which can't hold a colon. The default is 16 random characters that start with a letter."),
		optional("password", credential(defaultPasswordLength).then(checkBcryptable),
			func(h *Htpasswd) *Credential { return &h.Password }, "The password, which bcrypt limits to 72 bytes. The default is 32 random characters."),
	).then(func(_ value, h *Htpasswd) {
		h.Username.generateIfAbsent(defaultUsernameLength)
		h.Password.generateIfAbsent(defaultPasswordLength)
	}).named("htpasswd")
}

func credential(defaultLength int) shape[Credential] {
	written := literal(notEmpty).then(func(v value, _ *string) {
		if v.isNumber() {
			v.log.Warnf(v.at, "this number is used as the text itself, not a length; write {length: N} for a random one, or put it in quotes")
		}
	})
	generated := objectOf(passwordFields()...).then(func(v value, p *Password) { p.finish(v, defaultLength) })
	return either(isScalar,
		within(written, func(c *Credential) *string { return &c.Literal }),
		within(pointer(generated), func(c *Credential) **Password { return &c.Generate }))
}

func (c *Credential) generateIfAbsent(length int) {
	if *c == (Credential{}) {
		c.Generate = &Password{Length: length, Alphabet: alphanum}
	}
}

func checkUsername(v value, c *Credential) {
	characters := c.Literal
	if p := c.Generate; p != nil {
		characters = p.Alphabet
		requiresLetter := slices.Contains(p.Require, Upper) || slices.Contains(p.Require, Lower)
		if !p.hasClass(Upper) && !p.hasClass(Lower) || len(p.Require) == p.Length && !requiresLetter {
			v.errorf("a generated username starts with a letter, and chars, length and require leave no room for one; change one of them")
		}
	}
	if strings.ContainsAny(characters, ":\r\n") {
		v.errorf("a username can't hold ':' or a line break; leave them out")
	}
}

func checkBcryptable(v value, c *Credential) {
	size := len(c.Literal)
	if p := c.Generate; p != nil {
		size = p.Length * utf8.RuneLen(slices.Max([]rune(p.Alphabet)))
	}
	if size > maxBcryptBytes {
		v.errorf("the password can be over bcrypt's limit of %d bytes; make it shorter", maxBcryptBytes)
	}
}
