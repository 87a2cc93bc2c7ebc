package store

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"mintage.dev/mintage/internal/store/folder"
)

// checkNoTrace searches files for values and their digests, raw or encoded.
func checkNoTrace(t tester, files map[string]string, values ...string) {
	t.Helper()
	for _, value := range values {
		sum := sha256.Sum256([]byte(value))
		for _, raw := range []string{value, string(sum[:]), hex.EncodeToString(sum[:8])} {
			encoded := base64.RawStdEncoding.EncodeToString([]byte(raw))
			for name, content := range files {
				if text := name + content; strings.Contains(text, raw) || strings.Contains(text, encoded[:len(encoded)-2]) {
					t.Fatalf("%s gives away %q", name, value)
				}
			}
		}
	}
}

func TestEncryptLeavesNoTrace(t *testing.T) {
	f := newFixture(t)
	first, rotated := f.render(""), f.render("1")
	pin := digest([]byte("exec:echo hunter2\n"))
	f.view(func(tx *Tx) error {
		return errors.Join(tx.CommandPins().Set(password, pin), tx.PutSealed("db", "shop", Sealed{[]byte("public"), []byte("the sealing key")}))
	})
	f.write("Secret.found.default.key", "found by hand")
	f.write(earlierDir+"/Secret.lost.default.key.1", "its record is lost")
	f.write(lok8sAllowFile, pin+"\n")
	f.remove(valueFile(tlsKey))

	f = f.encrypted()
	f.command((*Editor).Rotate, tlsKey) // which Vault wants for a value that is gone
	checkNoTrace(t, f.files(), first.password, first.url, rotated.password, rotated.url, rotated.key, rotated.cert,
		pin, "the sealing key", "found by hand", "its record is lost", "{salt}:{password}")
	equal(t, "found value", f.get(ID{"found", "", "key"}), "found by hand")
	equal(t, "earlier value", f.render("").url, first.url)
	f.view(func(tx *Tx) error {
		sealed, _, err := tx.Sealed("db", "shop")
		equal(t, "sealed", string(sealed.Private), "the sealing key")
		return err
	})
}

func TestMintingNeedsNoIdentity(t *testing.T) {
	f := newFixture(t).encrypted()
	out := f.withEnv().render("")
	equal(t, "with the identity", f.render(""), out)
	f.withEnv().renderFails("", "no identity", "Secret.db.shop.password.age", "--identity")
}

func TestUnreadableValuesNeverMint(t *testing.T) {
	const file = "Secret.db.shop.password.age"
	f := newFixture(t).encrypted()
	f.render("")
	f.withKey(newKey(t)).renderFails("", "other recipients", "SOPS_AGE_KEY")
	whole := f.files()[file]
	for _, content := range []string{"", "plain", whole[:40], whole[:len(whole)-1], whole + "x", strings.ReplaceAll(whole, "\n", "\r\n")} {
		f.write(file, content)
		f.renderFails("", file, "damaged")
	}
	f.write(file, "<<<<<<< ours\n"+whole+"\n=======\n"+whole+"\n>>>>>>> theirs\n")
	f.renderFails("", file, "merge conflict")
}

func TestEncryptedStoreWithoutRecords(t *testing.T) {
	f := newFixture(t).encrypted()
	first := f.render("")
	f.remove(folder.Private)
	equal(t, "output", f.render(""), first)
	f.withEnv().renderFails("", "no identity")
	wantError(t, f.mint(password.withKey("new")), "names their recipients, is gone")
	equal(t, "encrypted anew", f.encrypted().render(""), first)
}

func TestPlainFileInAnEncryptedStore(t *testing.T) {
	f, key := newFixture(t), newKey(t)
	encrypt := func(ed *Editor) error { return second(ed.Encrypt([]string{key.Recipient().String()})) }
	f.change(encrypt)
	f.write(valueFile(password), "put by hand")
	warnings := f.view(func(tx *Tx) error { return second(tx.Get(password)) })
	equal(t, "warned", len(warnings) == 1 && strings.Contains(warnings[0], "not encrypted"), true)
	f.change(encrypt)
	checkNoTrace(t, f.files(), "put by hand")
	equal(t, "value", f.withKey(key).get(password), "put by hand")
	f.write(valueFile(password), "again")
	f.withKey(key).renderFails("", "twice")
}

func TestVersionFollowsTheValueAlone(t *testing.T) {
	f := newFixture(t)
	version := func() (v string) {
		f.withEnv().view(func(tx *Tx) error { v = tx.Version(password); return nil })
		return v
	}
	f.render("")
	first := version()
	f = f.encrypted()
	key := newKey(t)
	f.change(func(ed *Editor) error { return second(ed.Rekey([]string{key.Recipient().String()})) })
	f = f.withKey(key)
	equal(t, "after encrypt and rekey", version(), first)

	seen := map[string]bool{"": true, first: true}
	for _, change := range []func(){
		func() { f.view(func(tx *Tx) error { return second(tx.Update(password, "env", []byte("new"))) }) },
		func() { f.render("1") },
		func() { f.write(ageFile(valueFile(password)), f.files()[ageFile(valueFile(url))]) },
	} {
		change()
		equal(t, "version seen before", seen[version()], false)
		seen[version()] = true
	}
}

func TestIdentitiesAreFoundWhereSopsLooks(t *testing.T) {
	f, keys, key := newFixture(t), newFixture(t), newKey(t)
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	sshPublic, err := ssh.NewPublicKey(public)
	check(t, err)
	sshPrivate, err := ssh.MarshalPrivateKey(private, "")
	check(t, err)
	keys.write("sops/age/keys.txt", "# a comment\r\n"+key.String()+"\r\n")
	keys.write("id_ed25519", string(pem.EncodeToMemory(sshPrivate)))
	keys.write("other/sops/age/keys.txt", newKey(t).String())
	sshLine := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(sshPublic))) + " me@laptop"
	f.change(func(ed *Editor) error { return second(ed.Encrypt([]string{key.Recipient().String(), sshLine})) })
	first := f.render("")

	file := filepath.Join(keys.Dir, "sops/age/keys.txt")
	for _, variable := range []string{
		"MINTAGE_AGE_KEY_FILE=" + file, "SOPS_AGE_KEY_FILE=" + file, "XDG_CONFIG_HOME=" + keys.Dir,
		"MINTAGE_AGE_KEY_FILE=" + filepath.Join(keys.Dir, "id_ed25519"),
	} {
		equal(t, variable, f.withEnv(variable).render(""), first)
	}
	f.withEnv("XDG_CONFIG_HOME=" + filepath.Join(keys.Dir, "other")).view(func(tx *Tx) error {
		equal(t, "an unrelated default key counts", tx.CanRead(), false)
		return nil
	})
	for _, variable := range []string{"SOPS_AGE_KEY=" + key.String()[:60], "MINTAGE_AGE_KEY_FILE=" + key.String()} {
		err := f.withEnv(variable).mint(password)
		wantError(t, err, "identity")
		checkNoTrace(t, map[string]string{"the error": err.Error()}, key.String()[20:50])
	}
}

func TestPrefetchChangesNoResult(t *testing.T) {
	eachForm(t, func(t *testing.T, f fixture) {
		first := f.render("")
		check(t, run(At(f.Options), func(tx *Tx) error {
			tx.Prefetch([]ID{password, url, tlsCert, tlsKey, password.withKey("absent"), {Name: "../x"}})
			out, err := obtainStack(tx, "")
			equal(t, "output", out, first)
			return err
		}))
	})
}
