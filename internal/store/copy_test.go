package store

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func copyStore(t *testing.T, from, to *Store, plain bool, recipients ...string) {
	t.Helper()
	original, err := from.Export(ctx, plain)
	check(t, err)
	var written Copy
	check(t, second(to.Change(ctx, func(ed *Editor) (err error) {
		written, err = ed.Receive(original, recipients)
		return err
	})))
	found, err := to.Export(ctx, false)
	check(t, errors.Join(err, written.Verify(found)))
	wantError(t, second(to.Change(ctx, func(ed *Editor) error { return second(ed.Receive(original, nil)) })), "already holds values")
}

// Each sample goes through Vault, a package and an encrypted folder, and is still whole.
func TestCopyKeepsEverything(t *testing.T) {
	identity, err := os.ReadFile("testdata/format1/identity.txt")
	check(t, err)
	for _, form := range []string{"plain", "encrypted"} {
		t.Run(form, func(t *testing.T) {
			sample, inVault, key := newFixture(t).withEnv("SOPS_AGE_KEY="+string(identity)), newVaultFixture(t), newKey(t)
			check(t, os.CopyFS(sample.Dir, os.DirFS("testdata/format1/"+form)))
			copyStore(t, At(sample.Options), At(inVault.Options), true)
			equal(t, "field", inVault.field(password), "second")

			last := newFixture(t).withKey(key)
			inPackage := InPackage(NewResource(), Package{Name: "shop", Upstream: "elsewhere"}, last.Options)
			copyStore(t, At(inVault.Options), inPackage, false)
			copyStore(t, inPackage, At(last.Options), false, key.Recipient().String())
			checkNoTrace(t, last.files(), "salt:second")

			inVault.IDs, last.IDs = []string{"sample"}, []string{"sample"}
			for _, s := range []*Store{At(inVault.Options), inPackage, At(last.Options)} {
				checkSample(t, s)
			}
		})
	}
}

func TestCopyKeepsValuesWhoseNamesAreUnclear(t *testing.T) {
	from, to := newFixture(t), newVaultFixture(t)
	dotted, long := ID{"example.com", "web", "key"}, ID{strings.Repeat("n", 240), "web", "key"}
	from.write(valueFile(dotted), "found")
	check(t, from.mint(long))
	from = from.encrypted()
	copyStore(t, At(from.Options), At(to.Options), true)
	equal(t, "dotted", to.get(dotted), "found")
	equal(t, "long", to.field(long), from.get(long))

	to.IsPrivate = func(ID, string, bool) bool { return false }
	to.withhold(dotted)
	equal(t, "the field, once a run has named it", to.field(dotted), "found")
}

func TestVerifyFindsADifference(t *testing.T) {
	f := newFixture(t)
	f.render("")
	before, err := At(f.Options).Export(ctx, false)
	check(t, err)
	f.write(valueFile(url), "other")
	after, err := At(f.Options).Export(ctx, false)
	wantError(t, errors.Join(err, before.Verify(after)), valueFile(url))
}
