package e2e

import (
	"maps"
	"strings"
	"testing"
)

const sealedDatabase = `
secretGenerator:
  - name: db
    literals: [USER=app]
    passwd: {PASSWORD: 32}
`

// forEachSealedStore runs a test on an encrypted store of either kind, with no
// identity. Its package has been rendered once.
func forEachSealedStore(t *testing.T, generators string, test func(t *testing.T, p kptPackage)) {
	t.Helper()
	t.Parallel()
	t.Run("package store under kpt", func(t *testing.T) {
		p := newSealedPackage(t, generators)
		p.render()
		test(t, p)
	})
	t.Run("folder store", func(t *testing.T) {
		p := newKptPackage(t).renderedBy("mintage", "render", "--in-place", ".")
		p.writeConfig("seal: {recipients: [" + sampleRecipient + "]}" + generators)
		p.writeUser("web", "secret/db")
		// Elsewhere, so that renderChanges sees the same files change with either store.
		store := p.Home + "/store"
		p = p.withEnv("MINTAGE_STORE=" + store)
		p.Run("mintage", "store", "init", store)
		p.Run("mintage", "store", "encrypt", "--recipient", sampleRecipient)
		p.render()
		test(t, p)
	})
}

// reseals renders, and expects these files to change, and a package's store with them.
func (p kptPackage) reseals(files ...string) string {
	p.t.Helper()
	if _, ok := p.Files(".")[sealedStore]; ok {
		files = append(files, sealedStore)
	}
	return p.renderChanges(files...)
}

// storeCommand runs one of "mintage store" on either kind of store.
func (p kptPackage) storeCommand(args ...string) {
	p.t.Helper()
	if _, ok := p.Files(".")[sealedStore]; ok {
		args = append(args, "--store", sealedStore)
	}
	p.Run("mintage", append([]string{"store"}, args...)...)
}

func (p kptPackage) appendToConfig(text string) {
	p.t.Helper()
	p.Write("mintage.yaml", p.Read("mintage.yaml")+text)
}

func TestSealedUnchangedPackageNeedsNoIdentity(t *testing.T) {
	forEachSealedStore(t, sealedDatabase, func(_ *testing.T, p kptPackage) {
		p.omits(p.renderChanges(), "warning")
		p.withIdentity().renderChanges()
		p.withEnv("MINTAGE_FROZEN=1").renderChanges()
		p.withEnv("MINTAGE_SECRETS=none").renderChanges()

		// The store has the ciphertext, so the Secret's file can be made again.
		sealed := p.Read("secret_db.yaml")
		p.Run("rm", "secret_db.yaml")
		p.renderChanges("secret_db.yaml")
		p.mentions(p.Read("secret_db.yaml"), sealed)
	})
}

func TestSealedMetadataChangesNeedNoIdentity(t *testing.T) {
	forEachSealedStore(t, sealedDatabase, func(t *testing.T, p kptPackage) {
		values := p.opened("secret_db.yaml")
		p.edit("mintage.yaml", "literals: [USER=app]", "options: {labels: {team: shop}}\n    literals: {USER: app} # respelled")
		p.writeUser("worker", "secret/db")
		p.renderChanges("secret_db.yaml", "worker.yaml")
		p.mentions(p.Read("secret_db.yaml"), "team: shop", "apps.Deployment.worker")
		if !maps.Equal(p.opened("secret_db.yaml"), values) {
			t.Error("the values changed")
		}
	})
}

func TestSealedNewSecretNeedsNoIdentity(t *testing.T) {
	forEachSealedStore(t, sealedDatabase, func(t *testing.T, p kptPackage) {
		p.appendToConfig("  - name: api\n    passwd: {TOKEN: 20}\n    template: {HEADER: {pattern: 'Bearer {t}', secretRef: {t: TOKEN}}}\n")
		p.mentions(p.reseals("secret_api.yaml"), "minted HEADER, TOKEN")
		p.renderChanges()
		p.withIdentity().renderChanges()
		if got := p.opened("secret_api.yaml"); len(got["TOKEN"]) != 20 || got["HEADER"] != "Bearer "+got["TOKEN"] {
			t.Errorf("the new Secret holds %q", got)
		}
	})
}

func TestSealedChangeThatNeedsAnOldValueFailsWithoutAnIdentity(t *testing.T) {
	forEachSealedStore(t, sealedDatabase, func(t *testing.T, p kptPackage) {
		config, password := p.Read("mintage.yaml"), p.opened("secret_db.yaml")["PASSWORD"]
		home := p.Files(p.Home)
		for old, replacement := range map[string]string{
			"USER=app":           "USER=admin",
			"{PASSWORD: 32}":     "{PASSWORD: 32, SECOND: 32}",
			"secretGenerator:\n": "secretGenerator:\n  - {name: copy, secretRef: {P: db/PASSWORD}}\n",
		} {
			p.edit("mintage.yaml", old, replacement)
			p.omits(p.renderFails("PASSWORD", "identity").Stderr, password)
			p.Write("mintage.yaml", config)
		}
		if changed := changedBetween(home, p.Files(p.Home)); len(changed) > 0 {
			t.Errorf("the failed runs changed %v", changed)
		}
		p.renderChanges()

		p.edit("mintage.yaml", "USER=app", "USER=admin")
		p.withIdentity().reseals("secret_db.yaml", "web.yaml")
		if got := p.opened("secret_db.yaml"); got["USER"] != "admin" || got["PASSWORD"] != password {
			t.Errorf("the Secret holds %q", got)
		}
		p.renderChanges()
	})
}

func TestSealedRotateToken(t *testing.T) {
	const generators = "\nsecretGenerator:\n  - name: two\n    passwd: {A: 32, B: 32}\n  - name: db\n    passwd: {PASSWORD: 32}\n"
	forEachSealedStore(t, generators, func(t *testing.T, p kptPackage) {
		old, config := p.opened("secret_db.yaml"), p.Read("mintage.yaml")

		// No old value goes into the new Secret.
		p.appendToConfig("    rotate: {PASSWORD: second}\n")
		p.mentions(p.reseals("secret_db.yaml", "web.yaml"), "minted PASSWORD")
		if maps.Equal(p.opened("secret_db.yaml"), old) {
			t.Error("the token changed nothing")
		}
		p.renderChanges()
		p.withIdentity().renderChanges()

		p.edit("mintage.yaml", "B: 32}\n", "B: 32}\n    rotate: {A: second}\n")
		p.renderFails("passwd.B", "identity")

		// Without the token the config means the old value, which takes an identity to read.
		p.Write("mintage.yaml", config)
		p.renderFails("passwd.PASSWORD", "identity")
		p.mentions(p.withIdentity().render(), "newer")
		if !maps.Equal(p.opened("secret_db.yaml"), old) {
			t.Error("the reverted config did not bring the old password back")
		}
		p.renderChanges()
	})
}

func TestSealedRevertedCommitNeedsNoIdentity(t *testing.T) {
	p := newSealedPackage(t, sealedDatabase)
	p.Run("git", "init")
	p.render()
	p.commit()
	p.edit("mintage.yaml", "USER=app", "USER=admin")
	p.withIdentity().render()
	p.commit()
	p.Run("git", "revert", "--no-edit", "HEAD")
	p.renderChanges()
	p.withIdentity().renderChanges()
}

func TestSealedBorrowerFollowsAValueThatChanged(t *testing.T) {
	const generators = "\nsecretGenerator:\n  - name: app\n    secretRef: {P: db/PASSWORD}\n  - name: db\n    passwd: {PASSWORD: 32}\n"
	forEachSealedStore(t, generators, func(t *testing.T, p kptPackage) {
		last := p.opened("secret_app.yaml")["P"]
		follows := func(change string) {
			t.Helper()
			now := p.opened("secret_app.yaml")["P"]
			if now == last || now != p.opened("secret_db.yaml")["PASSWORD"] {
				t.Errorf("after %s, the borrower has not got the new password", change)
			}
			last = now
		}

		p.appendToConfig("    rotate: {PASSWORD: second}\n")
		p.reseals("secret_app.yaml", "secret_db.yaml", "web.yaml")
		follows("a token")

		p.withIdentity().storeCommand("rotate", "db", "PASSWORD")
		p.reseals("secret_app.yaml", "secret_db.yaml", "web.yaml")
		follows("store rotate")

		typed := p.withIdentity()
		typed.Workspace = typed.WithStdin(strings.Repeat("typed123", 4))
		typed.storeCommand("set", "db", "PASSWORD")
		p.renderFails("PASSWORD", "identity")
		p.withIdentity().reseals("secret_app.yaml", "secret_db.yaml", "web.yaml")
		follows("store set")
		p.renderChanges()
	})
}

func TestSealedBorrowerFollowsALiteral(t *testing.T) {
	const generators = "\nsecretGenerator:\n  - {name: app, secretRef: {U: db/USER}}\n  - {name: db, literals: [USER=app]}\n"
	forEachSealedStore(t, generators, func(t *testing.T, p kptPackage) {
		p.edit("mintage.yaml", "USER=app", "USER=admin")
		p.reseals("secret_app.yaml", "secret_db.yaml", "web.yaml")
		if got := p.opened("secret_app.yaml")["U"]; got != "admin" {
			t.Errorf("the borrower holds %q", got)
		}
	})
}

func TestSealedRecipientsChange(t *testing.T) {
	forEachSealedStore(t, sealedDatabase, func(t *testing.T, p kptPackage) {
		values := p.opened("secret_db.yaml")
		identity := p.Run("age-keygen")
		recipient := strings.TrimSpace(p.WithStdin(identity).Run("age-keygen", "-y"))

		p.edit("mintage.yaml", "seal: {recipients: ["+sampleRecipient, "seal: {recipients: ["+recipient)
		p.renderFails("PASSWORD", "identity")
		p.withIdentity().reseals("secret_db.yaml") // the name stays, and so do its users
		if got := p.withEnv("SOPS_AGE_KEY=" + identity).unseal(p.Read("secret_db.yaml")); !maps.Equal(got, values) {
			t.Error("the values changed with the recipients")
		}
		if p.withIdentity().Try("sops", "-d", "secret_db.yaml").Code == 0 {
			t.Error("the removed recipient opens the new Secret")
		}
		p.renderChanges()

		// Who may read the store is no matter of the Secret's.
		p.withIdentity().storeCommand("rekey", "--recipient", recipient)
		p.Write("mintage.yaml", strings.ReplaceAll(p.Read("mintage.yaml"), sampleRecipient, recipient))
		p.renderChanges()
		p.withEnv("SOPS_AGE_KEY=" + identity).renderChanges()
	})
}

func TestSealedKeysFromOutsideWarnWithoutAnIdentity(t *testing.T) {
	p := newSealedPackage(t, sealedDatabase+"    files: [license.key]\n    envs: [db.env]\n    env: {LIVE: {update: true}}\n").withEnv("LIVE=first")
	p.Write("license.key", "first")
	p.Write("db.env", "API_KEY=first\n")
	p.render()

	p.Write("license.key", "second")
	messages := p.renderChanges()
	p.mentions(messages, "warning", "changes to API_KEY, LIVE, license.key can't be seen")
	p.renderedBy("mintage", "render", "--strict", ".").renderFails("license.key")

	p.omits(p.withIdentity().reseals("secret_db.yaml", "web.yaml"), "warning")
	if got := p.opened("secret_db.yaml")["license.key"]; got != "second" {
		t.Errorf("the Secret holds %q", got)
	}

	// Such files are kept out of Git, so CI has none.
	p.Run("rm", "license.key", "db.env")
	p.mentions(p.renderChanges(), "can't be seen")
}

func TestSealedFrozenRunSealsNothing(t *testing.T) {
	forEachSealedStore(t, sealedDatabase, func(_ *testing.T, p kptPackage) {
		frozen, config := p.renderedBy("mintage", "render", "--in-place", "--frozen", "."), p.Read("mintage.yaml")
		frozen.renderChanges()
		frozen.withIdentity().renderChanges()

		p.appendToConfig("  - {name: api, passwd: {TOKEN: 32}}\n")
		frozen.renderFails("TOKEN", "frozen")

		// New ciphertext would be lost, and the name would differ on every run.
		p.Write("mintage.yaml", config)
		p.edit("mintage.yaml", "USER=app", "USER=admin")
		frozen.withIdentity().renderFails("frozen")
	})
}

func TestSealedPackageWithAWrongIdentityMintsNothing(t *testing.T) {
	forEachSealedStore(t, sealedDatabase, func(_ *testing.T, p kptPackage) {
		stranger := p.withEnv("SOPS_AGE_KEY=" + p.Run("age-keygen"))
		p.edit("mintage.yaml", "USER=app", "USER=admin")
		stranger.renderFails("identity")
	})
}

// People who use sops for something else have an identity that Mintage finds.
func TestSealedUnchangedPackageRendersBesideAnUnrelatedIdentity(t *testing.T) {
	forEachSealedStore(t, sealedDatabase, func(_ *testing.T, p kptPackage) {
		p.Write(p.Home+"/.config/sops/age/keys.txt", p.Run("age-keygen"))
		p.renderChanges()
	})
}

func TestSealedPackageWithAnEmptiedStoreMintsNothing(t *testing.T) {
	p := newSealedPackage(t, sealedDatabase)
	empty := p.Read(sealedStore)
	p.render()
	p.Write(sealedStore, empty)
	p.renderFails("PASSWORD", "never known")
}
