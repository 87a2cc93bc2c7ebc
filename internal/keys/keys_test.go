package keys

import (
	"bytes"
	"crypto/ecdh"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"strings"
	"testing"

	"filippo.io/age/plugin"
	"filippo.io/age/tag"
	"golang.org/x/crypto/ssh"

	"mintage.dev/mintage/internal/system"
)

func TestAPluginsIdentityIsNoRecipient(t *testing.T) {
	identity := plugin.EncodeIdentity("toy", []byte("secret"))
	if err := CheckRecipient(identity); err == nil || !strings.Contains(err.Error(), "is a private key") {
		t.Error(err)
	}
}

func TestHardwareKeysWithATagNeedNoPlugin(t *testing.T) {
	key, _ := ecdh.P256().GenerateKey(rand.Reader)
	point := key.PublicKey().Bytes()
	recipient, err := tag.NewClassicRecipient(append([]byte{2 + point[64]&1}, point[1:33]...))
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := ParseRecipient(recipient.String())
	file, encryptErr := Encrypter{}.Encrypt([]byte("x"), parsed)
	if err != nil || encryptErr != nil || !bytes.Contains(file, []byte("-> p256tag ")) || Needs([]string{recipient.String()}) != nil {
		t.Errorf("%v, %v, %q", err, encryptErr, file)
	}
}

func TestAPassphraseWithoutATerminal(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	block, _ := ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte("x"))
	sshKey, _ := ssh.NewPublicKey(public)
	recipient, _ := ParseRecipient(string(ssh.MarshalAuthorizedKey(sshKey)))
	file, _ := Encrypter{}.Encrypt(nil, recipient)

	ring, err := Find(system.System{Environ: []string{"SOPS_AGE_KEY=" + string(pem.EncodeToMemory(block))}}, "")
	if err != nil {
		t.Fatal(err)
	}
	_, err = ring.Decrypt(file)
	if _, ok := errors.AsType[UnusableError](err); !ok || !strings.Contains(err.Error(), "no terminal") {
		t.Error(err)
	}
}
