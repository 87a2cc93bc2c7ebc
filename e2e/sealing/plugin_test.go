package sealing

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"os"

	"filippo.io/age"
	"filippo.io/age/plugin"
)

// toy is an age plugin that protects nothing: a key's name is all its secret.
// The key called pin asks for 1234. Every start adds a line to $WORK/toy.log.
type toy struct {
	name   string
	plugin *plugin.Plugin
}

func toyMain() int {
	if len(os.Args) == 3 && os.Args[1] == "keygen" {
		name := []byte(os.Args[2])
		fmt.Printf("# %s\n%s\n", plugin.EncodeRecipient("toy", name), plugin.EncodeIdentity("toy", name))
		return 0
	}
	log, err := os.OpenFile(os.Getenv("WORK")+"/toy.log", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 1
	}
	fmt.Fprintln(log, os.Args[1])

	p, _ := plugin.New("toy")
	p.HandleRecipient(func(name []byte) (age.Recipient, error) { return toy{string(name), p}, nil })
	p.HandleIdentity(func(name []byte) (age.Identity, error) { return toy{string(name), p}, nil })
	return p.Main()
}

func (t toy) mask(fileKey []byte) []byte {
	pad := sha256.Sum256([]byte(t.name))
	return pad[:subtle.XORBytes(pad[:], pad[:], fileKey)]
}

func (t toy) Wrap(fileKey []byte) ([]*age.Stanza, error) {
	return []*age.Stanza{{Type: "toy", Args: []string{t.name}, Body: t.mask(fileKey)}}, nil
}

func (t toy) Unwrap(stanzas []*age.Stanza) ([]byte, error) {
	for _, s := range stanzas {
		if s.Type != "toy" || s.Args[0] != t.name {
			continue
		}
		if t.name == "pin" {
			if pin, _ := t.plugin.RequestValue("PIN:", true); pin != "1234" {
				return nil, errors.New("wrong PIN")
			}
		}
		return t.mask(s.Body), nil
	}
	return nil, age.ErrIncorrectIdentity
}
