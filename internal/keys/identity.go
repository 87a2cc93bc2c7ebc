package keys

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"filippo.io/age/armor"
	"golang.org/x/crypto/ssh"

	"mintage.dev/mintage/internal/system"
)

// Keyring holds the user's identities.
type Keyring struct {
	identities []age.Identity
	// Places are the files and variables that the identities came from.
	Places []string
	// Chosen says that a flag or a variable named an identity. Otherwise there is
	// only sops's default file, which may be meant for something else.
	Chosen bool
}

// Find reads the identities in file or in $MINTAGE_AGE_KEY_FILE. With neither, it
// reads all that sops would.
func Find(sys system.System, file string) (Keyring, error) {
	var k Keyring
	if file = cmp.Or(file, sys.Getenv("MINTAGE_AGE_KEY_FILE")); file != "" {
		k.Chosen = true
		err := k.addFile(sys, file)
		return k, err
	}
	if text := sys.Getenv("SOPS_AGE_KEY"); text != "" {
		if err := k.add("SOPS_AGE_KEY", []byte(text)); err != nil {
			return k, err
		}
	}
	if file := sys.Getenv("SOPS_AGE_KEY_FILE"); file != "" {
		if err := k.addFile(sys, file); err != nil {
			return k, err
		}
	}
	k.Chosen = len(k.identities) > 0
	if dir := sys.ConfigDir(); dir != "" {
		err := k.addFile(sys, filepath.Join(dir, "sops", "age", "keys.txt"))
		if err != nil && !k.Chosen && !errors.Is(err, fs.ErrNotExist) {
			return k, err
		}
	}
	return k, nil
}

func (k *Keyring) addFile(sys system.System, file string) error {
	content, err := os.ReadFile(sys.Abs(file))
	if err == nil {
		return k.add(file, content)
	}
	if isPrivate(file) {
		return errors.New("an identity was given where the name of its file belongs; put the key itself in SOPS_AGE_KEY")
	}
	return fmt.Errorf("the identity can't be read: %w", err)
}

const secretKeyPrefix = "AGE-SECRET-KEY-"

// add withholds the parsers' errors, which may quote a key.
func (k *Keyring) add(place string, content []byte) error {
	k.Places = append(k.Places, place)
	if bytes.Contains(content, []byte("PRIVATE KEY-----")) {
		identity, err := agessh.ParseIdentity(content)
		if _, isLocked := errors.AsType[*ssh.PassphraseMissingError](err); isLocked {
			return fmt.Errorf("the SSH key in %s has a passphrase, which a function can't ask for; use a key without one", place)
		}
		if err != nil {
			return fmt.Errorf("the key in %s can't be an identity; use an age key, or an Ed25519 or RSA SSH key", place)
		}
		k.identities = append(k.identities, identity)
		return nil
	}
	// Line by line, as sops's file may also hold the identities of plugins.
	before := len(k.identities)
	for line := range bytes.Lines(bytes.TrimPrefix(content, []byte("\ufeff"))) {
		if identity, err := age.ParseX25519Identity(string(bytes.TrimSpace(line))); err == nil {
			k.identities = append(k.identities, identity)
		}
	}
	if len(k.identities) == before {
		return fmt.Errorf("%s holds no identity; expected a line %s1… as age-keygen writes it, or a private SSH key", place, secretKeyPrefix)
	}
	return nil
}

// ErrNoMatch says that a file is encrypted to none of a keyring's identities.
var ErrNoMatch = errors.New("no identity matches")

// Decrypt opens an age file, armored or not.
func (k *Keyring) Decrypt(file []byte) ([]byte, error) {
	var r io.Reader = bytes.NewReader(file)
	if bytes.HasPrefix(file, []byte(armor.Header)) {
		r = armor.NewReader(r)
	}
	r, err := age.Decrypt(r, k.identities...)
	if _, noMatch := errors.AsType[*age.NoIdentityMatchError](err); noMatch || len(k.identities) == 0 {
		return nil, ErrNoMatch
	} else if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// IsEncrypted reports whether content starts like an age file.
func IsEncrypted(content []byte) bool {
	return bytes.HasPrefix(content, []byte("age-encryption.org/")) || bytes.HasPrefix(content, []byte(armor.Header))
}
