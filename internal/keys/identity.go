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
	"slices"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"filippo.io/age/armor"
	"filippo.io/age/plugin"
	"golang.org/x/crypto/ssh"

	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/text"
)

// Keyring holds the user's identities.
type Keyring struct {
	plain       []age.Identity
	interactive []*interactive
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
	if key := sys.Getenv("SOPS_AGE_KEY"); key != "" {
		if err := k.add(sys, "SOPS_AGE_KEY", []byte(key)); err != nil {
			return k, err
		}
	}
	if file := sys.Getenv("SOPS_AGE_KEY_FILE"); file != "" {
		if err := k.addFile(sys, file); err != nil {
			return k, err
		}
	}
	k.Chosen = k.size() > 0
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
		return k.add(sys, file, content)
	}
	if isPrivate(file) {
		return errors.New("an identity was given where the name of its file belongs; put the key itself in SOPS_AGE_KEY")
	}
	return fmt.Errorf("the identity can't be read: %w", err)
}

// add withholds the parsers' errors, which may quote a key.
func (k *Keyring) add(sys system.System, place string, content []byte) error {
	k.Places = append(k.Places, place)
	if decoded, err := text.Decode(content); err == nil { // a file that age has encrypted is no text
		content = []byte(text.UnixLines(decoded))
	}
	if IsEncrypted(bytes.TrimSpace(content)) {
		k.interactive = append(k.interactive, lockedAge(sys, place, content))
		return nil
	}
	if bytes.Contains(content, []byte("PRIVATE KEY-----")) {
		identity, err := agessh.ParseIdentity(content)
		switch _, isLocked := errors.AsType[*ssh.PassphraseMissingError](err); {
		case isLocked:
			k.interactive = append(k.interactive, lockedSSH(sys, place, content))
		case err != nil:
			return unsuitable(place)
		default:
			k.plain = append(k.plain, identity)
		}
		return nil
	}
	before := k.size()
	for line := range strings.Lines(string(content)) {
		k.addLine(sys, strings.TrimSpace(line))
	}
	if k.size() == before {
		return fmt.Errorf("%s holds no identity; expected a line %s1… as age-keygen writes it, one of a plugin, or a private SSH key", place, secretKeyPrefix)
	}
	return nil
}

// addLine passes over a line that is no identity, as a later age may have more kinds.
func (k *Keyring) addLine(sys system.System, line string) {
	if identity, err := plugin.NewIdentity(line, terminal(sys)); err == nil {
		k.interactive = append(k.interactive, &interactive{plugin: identity.Name(), loaded: []age.Identity{identity}})
	} else if identities, err := age.ParseIdentities(strings.NewReader(line)); err == nil {
		k.plain = append(k.plain, identities...)
	}
}

func unsuitable(place string) error {
	return fmt.Errorf("the key in %s can't be an identity; use an age key, or an Ed25519 or RSA SSH key", place)
}

func (k *Keyring) size() int { return len(k.plain) + len(k.interactive) }

func (k *Keyring) usesPlugin(name string) bool {
	return slices.ContainsFunc(k.interactive, func(i *interactive) bool { return i.plugin == name })
}

// Fits reports whether the keyring is likely to open a file for these recipients.
// It runs no plugin, and goes by a plugin's name.
func (k *Keyring) Fits(recipients []Recipient) bool {
	withoutPlugins := Keyring{plain: k.plain}
	for _, i := range k.interactive {
		if i.plugin == "" {
			withoutPlugins.interactive = append(withoutPlugins.interactive, i)
		} else if slices.ContainsFunc(recipients, func(r Recipient) bool { return r.plugin == i.plugin || r.isTag() }) {
			return true
		}
	}
	var native []age.Recipient
	for _, r := range recipients {
		if r.native != nil {
			native = append(native, r.native)
		}
	}
	probe, _ := encrypt(nil, native) // a probe that failed doesn't decrypt
	_, err := withoutPlugins.Decrypt(probe)
	return err == nil
}

// ErrNoMatch says that a file is encrypted to none of a keyring's identities.
var ErrNoMatch = errors.New("no identity matches")

// Decrypt opens an age file, armored or not. It troubles the user only if no
// plain identity fits. It is safe for concurrent use.
func (k *Keyring) Decrypt(file []byte) ([]byte, error) {
	plain, err := decrypt(file, k.plain...)
	var unusable error
	for _, identity := range k.interactive {
		if !errors.Is(err, ErrNoMatch) {
			break
		}
		plain, err = decrypt(file, identity)
		if fault, ok := errors.AsType[UnusableError](err); ok {
			unusable, err = cmp.Or(unusable, error(fault)), ErrNoMatch // the next may fit
		}
	}
	if errors.Is(err, ErrNoMatch) && unusable != nil {
		return nil, unusable
	}
	return plain, err
}

func decrypt(file []byte, identities ...age.Identity) ([]byte, error) {
	var r io.Reader = bytes.NewReader(file)
	if bytes.HasPrefix(file, []byte(armor.Header)) {
		r = armor.NewReader(r)
	}
	r, err := age.Decrypt(r, identities...)
	if _, noMatch := errors.AsType[*age.NoIdentityMatchError](err); noMatch || len(identities) == 0 {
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
