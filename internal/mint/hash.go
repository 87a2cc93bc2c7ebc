package mint

import (
	"bytes"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"unicode"

	"golang.org/x/crypto/argon2"
	"golang.org/x/crypto/bcrypt"

	"mintage.dev/mintage/internal/spec"
)

const (
	saltSize = 16
	// scramRounds is PostgreSQL's default.
	scramRounds = 4096
)

// argon2Cost is memory in KiB, passes and lanes.
type argon2Cost struct{ memory, passes, lanes int }

// Hash returns a salted hash of a password, in the form that its algorithm's users store.
func Hash(random io.Reader, algorithm string, password []byte) ([]byte, error) {
	salt, err := Bytes(random, saltSize, spec.Raw)
	switch {
	case err != nil:
		return nil, err
	case algorithm == spec.Argon2id:
		return argon2id(password, salt, argon2Cost{64 << 10, 3, 4}, sha256.Size), nil // RFC 9106's second choice
	case algorithm == spec.SCRAM:
		return scram(password, salt, scramRounds)
	}
	if err := CheckCredentials(nil, password); err != nil {
		return nil, err
	}
	return bcrypt.GenerateFromPassword(password, bcryptCost)
}

// HashMatches reports whether a hash from elsewhere is one of that password.
func HashMatches(algorithm string, hash, password []byte) bool {
	if algorithm == spec.Bcrypt {
		return bcrypt.CompareHashAndPassword(hash, password) == nil
	}
	number := func(digits []byte) int { n, _ := strconv.Atoi(string(digits)); return n }
	if algorithm == spec.SCRAM {
		parts := regexp.MustCompile(`^SCRAM-SHA-256\$([1-9]\d{0,6}):([^$]+)\$`).FindSubmatch(hash)
		if parts == nil {
			return false
		}
		salt, _ := base64.StdEncoding.AppendDecode(nil, parts[2])
		again, err := scram(password, salt, number(parts[1]))
		return err == nil && bytes.Equal(again, hash)
	}
	// The digits keep the cost within 1 GB and seconds.
	parts := regexp.MustCompile(`^\$argon2id\$v=19\$m=(\d{1,6}),t=([1-9]\d?),p=([1-9]\d?)\$([^$]+)\$([^$]{16,128})$`).FindSubmatch(hash)
	if parts == nil {
		return false
	}
	salt, _ := base64.RawStdEncoding.AppendDecode(nil, parts[4])
	cost := argon2Cost{number(parts[1]), number(parts[2]), number(parts[3])}
	return bytes.Equal(argon2id(password, salt, cost, base64.RawStdEncoding.DecodedLen(len(parts[5]))), hash)
}

func argon2id(password, salt []byte, cost argon2Cost, size int) []byte {
	sum := argon2.IDKey(password, salt, uint32(cost.passes), uint32(cost.memory), uint8(cost.lanes), uint32(size))
	return fmt.Appendf(nil, "$argon2id$v=%d$m=%d,t=%d,p=%d$%s$%s", argon2.Version, cost.memory, cost.passes, cost.lanes,
		Encode(salt, spec.Base64Unpadded), Encode(sum, spec.Base64Unpadded))
}

// scram follows RFC 5802. ASCII is the text that its SASLprep leaves as it is.
func scram(password, salt []byte, rounds int) ([]byte, error) {
	if bytes.ContainsFunc(password, func(r rune) bool { return r > unicode.MaxASCII }) {
		return nil, errors.New("the password is not ASCII, and clients would normalise it before hashing; use an ASCII one with scram-sha-256")
	}
	salted, err := pbkdf2.Key(sha256.New, string(password), salt, rounds, sha256.Size)
	if err != nil {
		return nil, fmt.Errorf("hashing a password: %w", err)
	}
	keyFor := func(use string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(use))
		return mac.Sum(nil)
	}
	stored := sha256.Sum256(keyFor("Client Key"))
	return fmt.Appendf(nil, "SCRAM-SHA-256$%d:%s$%s:%s", rounds,
		Encode(salt, spec.Base64), Encode(stored[:], spec.Base64), Encode(keyFor("Server Key"), spec.Base64)), nil
}
