package mint

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/crypto/bcrypt"
)

const (
	bcryptCost = 10
	// maxBcryptPassword is all that bcrypt looks at.
	maxBcryptPassword = 72
)

// CheckCredentials reports why a username and a password can't make a line of
// an htpasswd file.
func CheckCredentials(username, password []byte) error {
	switch {
	case bytes.ContainsAny(username, ":\r\n"):
		return errors.New("the username has a colon or a line break, which an htpasswd line can't hold; use one without")
	case len(password) > maxBcryptPassword:
		return errors.New("the password is over bcrypt's limit of 72 bytes; use a shorter one")
	}
	return nil
}

// Htpasswd returns the "user:hash" line for credentials that passed
// CheckCredentials.
func Htpasswd(username, password []byte) ([]byte, error) {
	hash, err := bcrypt.GenerateFromPassword(password, bcryptCost)
	if err != nil {
		return nil, fmt.Errorf("hashing a password: %w", err)
	}
	return slices.Concat(username, []byte(":"), hash), nil
}

// HtpasswdMatches reports whether line lets that user in with that password.
func HtpasswdMatches(line, username, password []byte) bool {
	user, hash, _ := bytes.Cut(line, []byte(":"))
	return bytes.Equal(user, username) && bcrypt.CompareHashAndPassword(hash, password) == nil
}

// IsHtpasswd reports whether line is a username and a whole bcrypt hash.
func IsHtpasswd(line []byte) bool {
	const hashLength = 60
	hash := line[bytes.LastIndexByte(line, ':')+1:]
	_, err := bcrypt.Cost(hash)
	return err == nil && len(hash) >= hashLength
}
