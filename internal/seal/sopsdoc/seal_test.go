package sopsdoc

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"encoding/pem"
	"errors"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"filippo.io/age"
	"golang.org/x/crypto/ssh"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/keys"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/testenv"
)

func awkwardData() map[string]string {
	data := map[string]string{"digits": "12345678", "word": "true"} // base64 that looks like something else
	for key, value := range map[string]string{
		"DBNAME": "app", "DB_PASSWORD": "hunter2", "KEY2": "0755", "KEY10": "1.10", "8080": "true", "1e3": "x", "on": "y", "data": "d",
		".binary": "\x00\xff\xfe", "empty": "", "lines": strings.Repeat("one\r\n\ttwo\n", 30),
	} {
		data[key] = naming.Base64([]byte(value))
	}
	return data
}

func manifest(t *testing.T, sealed *Document) string {
	t.Helper()
	secret := node.FromStringMap(map[string]string{"apiVersion": "v1", "kind": "Secret"})
	node.Append(secret, "metadata", node.FromStringMap(map[string]string{"name": "db"}))
	node.Append(secret, "data", sealed.DataNode())
	node.Append(secret, "sops", sealed.SopsNode())
	text, err := yaml.Marshal(secret)
	must(t, err)
	return string(text)
}

func sealFor(t *testing.T, data map[string]string, recipients ...string) *Document {
	t.Helper()
	sealed, err := Encrypt(data, recipients, keys.Encrypter{Sys: system.Real()})
	must(t, err)
	return sealed
}

// withIdentity returns a workspace in which sops has a new identity, and its recipient.
func withIdentity(t *testing.T) (*testenv.Workspace, string) {
	t.Helper()
	identity, err := age.GenerateX25519Identity()
	must(t, err)
	return testenv.NewWorkspace(t).WithEnv("SOPS_AGE_KEY=" + identity.String()), identity.Recipient().String()
}

func wantOpened(t *testing.T, w *testenv.Workspace, manifest string, want map[string]string) {
	t.Helper()
	w.Write("sealed.yaml", manifest)
	var opened yaml.Node
	must(t, yaml.Unmarshal([]byte(w.Run("sops", "-d", "sealed.yaml")), &opened))
	if got := node.StringMap(node.Get(&opened, "data")); !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for key, value := range node.Fields(node.Get(&opened, "data")) {
		if value.ShortTag() != yaml.NodeTagString {
			t.Errorf("%s is no longer a string", key)
		}
	}
}

func TestSopsOpensIt(t *testing.T) {
	w, recipient := withIdentity(t)
	for _, data := range []map[string]string{awkwardData(), {}, {"empty": ""}} {
		text := manifest(t, sealFor(t, data, recipient))
		wantOpened(t, w, text, data)
		if strings.Contains(text, "hunter2") || strings.Contains(text, naming.Base64([]byte("hunter2"))) {
			t.Errorf("a value shows in\n%s", text)
		}
	}
}

func TestSopsOpensItAfterKustomize(t *testing.T) {
	w, recipient := withIdentity(t)
	w.Write("base/secret.yaml", manifest(t, sealFor(t, awkwardData(), recipient)))
	w.Write("base/kustomization.yaml", `
resources: [secret.yaml]
namePrefix: prod-
namespace: shop
labels: [{pairs: {team: a}}]
commonAnnotations: {note: b}`)
	built := w.Run("kustomize", "build", "base")
	if !strings.Contains(built, "name: prod-db") {
		t.Fatalf("not renamed:\n%s", built)
	}
	wantOpened(t, w, built, awkwardData())
}

func TestSopsOpensItAfterKpt(t *testing.T) {
	w, recipient := withIdentity(t)
	w.Write("package/secret.yaml", manifest(t, sealFor(t, awkwardData(), recipient)))
	w.Write("relabel.sed", `s/^\( *\)name: db$/\1name: prod-db\n\1labels: {team: a}/`)
	w.Run("kpt", "fn", "eval", "package", "--exec", "sed -f relabel.sed")
	rendered := w.Read("package/secret.yaml")
	if !strings.Contains(rendered, "name: prod-db") || !strings.Contains(rendered, "team: a") {
		t.Fatalf("not relabelled:\n%s", rendered)
	}
	wantOpened(t, w, rendered, awkwardData())
}

func TestEachSSHKeyOpensIt(t *testing.T) {
	_, edKey, err := ed25519.GenerateKey(nil)
	must(t, err)
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	w := testenv.NewWorkspace(t)
	var recipients, identities []string
	for _, key := range []any{edKey, rsaKey} {
		signer, err := ssh.NewSignerFromKey(key)
		must(t, err)
		private, err := ssh.MarshalPrivateKey(key, "")
		must(t, err)
		recipients = append(recipients, strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))+" me@laptop\n")
		identities = append(identities, string(pem.EncodeToMemory(private)))
	}
	text := manifest(t, sealFor(t, awkwardData(), recipients...))
	for _, identity := range identities {
		w.Write("id", identity)
		wantOpened(t, w.WithEnv("SOPS_AGE_SSH_PRIVATE_KEY_FILE="+w.Path("id")), text, awkwardData())
	}
}

func TestSopsRefusesItOnceChanged(t *testing.T) {
	w, recipient := withIdentity(t)
	sealed := sealFor(t, map[string]string{"a": "YQ==", "b": "Yg=="}, recipient)
	labelled := strings.Replace(manifest(t, sealed), "name: db", "name: db\n  labels: {data: x}", 1)
	sealed.Entries = sealed.Entries[:1]
	for _, text := range []string{labelled, manifest(t, sealed)} {
		w.Write("sealed.yaml", text)
		if w.Try("sops", "-d", "sealed.yaml").Code == 0 {
			t.Errorf("sops opened\n%s", text)
		}
	}
	if CheckMetadataKey("data") == nil || CheckMetadataKey("example.com/data") != nil {
		t.Error("CheckMetadataKey disagrees with sops")
	}
}

// Stores keep documents as JSON, and a Secret's name depends on every byte.
func TestAStoredDocumentStillOpens(t *testing.T) {
	read := func(name string) string {
		content, err := os.ReadFile("testdata/" + name)
		must(t, err)
		return string(content)
	}
	var sealed Document
	must(t, json.Unmarshal([]byte(read("document.json")), &sealed))
	if got := manifest(t, &sealed); got != read("secret.yaml") {
		t.Errorf("got\n%s", got)
	}
	w := testenv.NewWorkspace(t).WithEnv("SOPS_AGE_KEY=" + read("test-identity.txt"))
	wantOpened(t, w, manifest(t, &sealed), map[string]string{"KEY2": "dHdv", "KEY10": "dGVu", "empty": ""})
}

func TestBadRecipientsAreRefusedAndNotRepeated(t *testing.T) {
	identity, err := age.GenerateX25519Identity()
	must(t, err)
	good := identity.Recipient().String()
	for text, want := range map[string]string{
		identity.String():                     "is a private key",
		"-----BEGIN OPENSSH PRIVATE KEY-----": "is a private key",
		good[:40]:                             "not an age X25519 public key",
		good + "\n" + good:                    "several lines",
		"ssh-dss AAAA":                        "not an Ed25519 key",
		"hunter2":                             "no known kind",
	} {
		_, encryptErr := Encrypt(nil, []string{good, text}, keys.Encrypter{Sys: system.Real()})
		for _, err := range []error{keys.CheckRecipient(text), encryptErr} {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), text) {
				t.Errorf("%q: %v, want %q", text, err, want)
			}
		}
	}
	if _, err := Encrypt(nil, nil, keys.Encrypter{Sys: system.Real()}); err == nil {
		t.Error("sealed to nobody")
	}
}

func TestNothingIsSealedWithoutRandomness(t *testing.T) {
	_, recipient := withIdentity(t)
	sys, broken := system.Real(), errors.New("broken")
	sys.Rand = iotest.ErrReader(broken)
	if _, err := Encrypt(awkwardData(), []string{recipient}, keys.Encrypter{Sys: sys}); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
