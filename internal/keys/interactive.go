package keys

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rsa"
	"errors"
	"fmt"
	"sync"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"filippo.io/age/plugin"
	"golang.org/x/crypto/ssh"

	"mintage.dev/mintage/internal/system"
)

// UnusableError says that an identity could not be tried, so the fault is not
// with the encrypted file.
type UnusableError struct{ error }

// interactive is an identity that may need a person: a plugin, or a file with a
// passphrase. It does one thing at a time, and gives up at its first failure, so
// that a wrong PIN is not tried again for each value.
type interactive struct {
	plugin string // its name, if it is one
	load   func() ([]age.Identity, error)

	mu     sync.Mutex
	loaded []age.Identity
	err    error
}

func (i *interactive) Unwrap(stanzas []*age.Stanza) ([]byte, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.loaded == nil && i.err == nil {
		i.loaded, i.err = i.load()
	}
	for n := 0; n < len(i.loaded) && i.err == nil; n++ {
		switch fileKey, err := i.loaded[n].Unwrap(stanzas); {
		case err == nil:
			return fileKey, nil
		case !errors.Is(err, age.ErrIncorrectIdentity):
			i.err = explainPlugin(err)
		}
	}
	if i.err != nil {
		return nil, UnusableError{i.err}
	}
	return nil, age.ErrIncorrectIdentity
}

func explainPlugin(err error) error {
	if missing, ok := errors.AsType[*plugin.NotFoundError](err); ok {
		return fmt.Errorf("there is no age-plugin-%s on PATH; install it", missing.Name)
	}
	return err
}

// terminal reaches the user through the terminal itself, since a host owns
// standard input and output.
func terminal(sys system.System) *plugin.ClientUI {
	say := func(format string, args ...any) {
		if sys.Progress != nil {
			fmt.Fprintf(sys.Progress, format+"\n", args...)
		}
	}
	ui := plugin.NewTerminalUI(say, say)
	if !sys.MayAsk {
		ui.Confirm = nil
		ui.RequestValue = func(string, string, bool) (string, error) { return "", errors.ErrUnsupported }
	}
	return ui
}

// locked returns an identity that asks for its passphrase when it is first needed.
func locked(sys system.System, place string, unlock func(passphrase string) ([]age.Identity, error)) *interactive {
	return &interactive{load: func() ([]age.Identity, error) {
		passphrase, err := terminal(sys).RequestValue("", "Passphrase for "+place+":", true)
		if err != nil {
			return nil, fmt.Errorf("the key in %s has a passphrase, and there is no terminal to ask on; run this in a terminal, or use a key without one", place)
		}
		return unlock(passphrase)
	}}
}

func wrongPassphrase(place string) error {
	return fmt.Errorf("the passphrase doesn't open %s; try again", place)
}

// lockedAge is a file of identities that "age -p" has encrypted.
func lockedAge(sys system.System, place string, content []byte) *interactive {
	return locked(sys, place, func(passphrase string) ([]age.Identity, error) {
		scrypt, err := age.NewScryptIdentity(passphrase)
		if err == nil {
			content, err = decrypt(bytes.TrimLeft(content, " \t\r\n"), scrypt)
		}
		if err != nil {
			return nil, wrongPassphrase(place)
		}
		var inner Keyring
		err = inner.add(sys, place, content)
		for _, identity := range inner.interactive {
			inner.plain = append(inner.plain, identity)
		}
		return inner.plain, err
	})
}

func lockedSSH(sys system.System, place string, content []byte) *interactive {
	return locked(sys, place, func(passphrase string) ([]age.Identity, error) {
		key, err := ssh.ParseRawPrivateKeyWithPassphrase(content, []byte(passphrase))
		if err != nil {
			return nil, wrongPassphrase(place)
		}
		var identity age.Identity
		switch key := key.(type) {
		case *ed25519.PrivateKey:
			identity, err = agessh.NewEd25519Identity(*key)
		case *rsa.PrivateKey:
			identity, err = agessh.NewRSAIdentity(key)
		}
		if identity == nil || err != nil {
			return nil, unsuitable(place)
		}
		return []age.Identity{identity}, nil
	})
}
