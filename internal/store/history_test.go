package store

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"testing"

	"pgregory.net/rapid"

	"mintage.dev/mintage/internal/store/folder"
)

func TestTokenSelectsTheValue(t *testing.T) {
	eachForm(t, func(t *testing.T, f fixture) {
		first, rotated := f.render(""), f.render("1")
		equal(t, "rotated", rotated.password != first.password && rotated.isConsistent(), true)
		equal(t, "unrelated key", rotated.key, first.key)
		equal(t, "again", f.render("1"), rotated)

		before := f.files()
		first.outdated = true
		equal(t, "reverted", f.render(""), first)
		equal(t, "a revert writes nothing", maps.Equal(before, f.files()), true)
		equal(t, "newest", f.get(url), rotated.url)
		equal(t, "previous", f.read((*Tx).Previous, password), first.password)

		f.change(func(ed *Editor) error { return second(ed.Purge([]ID{password, url})) })
		f.renderFails("", "purged", `token "1"`)
		equal(t, "after the purge", f.render("1"), rotated)
	})
}

func TestDroppingTheOnlyTokenMintsNothing(t *testing.T) {
	f := newFixture(t)
	first := f.render("1")
	equal(t, "output", f.render(""), first)
}

func TestOldBranchDoesNotDisplaceTheNewest(t *testing.T) {
	f := newFixture(t)
	f.render("")
	f.command((*Editor).Rotate, url)
	newest := f.render("1")
	old := f.render("")
	equal(t, "consistent", old.isConsistent(), true)
	equal(t, "old branch again", f.render(""), old)
	equal(t, "newest", f.get(url), newest.url)
}

func TestRotationReachesOtherPackages(t *testing.T) {
	f := newFixture(t)
	first := f.render("")
	check(t, run(At(f.Options), func(tx *Tx) error {
		return second(tx.Obtain(Request{IDs: []ID{password}, Source: "passwd", Token: "1", Mint: random}))
	}))
	equal(t, "not yet remade", f.get(url), first.url)
	equal(t, "remade", f.render("1").isConsistent(), true)
}

func TestRotateAndRestore(t *testing.T) {
	eachForm(t, func(t *testing.T, f fixture) {
		first := f.render("")
		outcome := f.command((*Editor).Rotate, password)
		equal(t, "outcome", fmt.Sprint(outcome), fmt.Sprint(Outcome{Changed: []ID{password}, Retired: []ID{url}}))
		rotated := f.render("")
		equal(t, "rotated", rotated.password != first.password && rotated.isConsistent(), true)

		outcome = f.command((*Editor).Restore, password)
		equal(t, "outcome", fmt.Sprint(outcome), fmt.Sprint(Outcome{Changed: []ID{password}, Revived: []ID{url}}))
		equal(t, "restored", f.render(""), first)
		equal(t, "what gave way", f.read((*Tx).Previous, password), rotated.password)

		equal(t, "a pair goes together", len(f.command((*Editor).Rotate, tlsKey).Changed), 2)
	})
}

func TestValuesWithoutRecordsAreRemadeOnlyByRotation(t *testing.T) {
	for name, rotate := range map[string]func(fixture) stack{
		"token":   func(f fixture) stack { return f.render("1") },
		"command": func(f fixture) stack { f.command((*Editor).Rotate, password); return f.render("") },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			first := f.render("")
			f.remove(folder.Private)
			equal(t, "without records", f.render(""), first)
			rotated := rotate(f)
			equal(t, "rotated", rotated.password != first.password && rotated.isConsistent(), true)
			equal(t, "unrelated key", rotated.key, first.key)
		})
	}
}

func TestLostRecordOfAnInputRemakesNothing(t *testing.T) {
	f := newFixture(t)
	first := f.render("")
	f.remove(recordFile(valueFile(password)))
	equal(t, "output", f.render(""), first)
}

func TestImportedValuesStayUntilTheirInputRotates(t *testing.T) {
	f := newFixture(t)
	f.render("")
	f.change(func(ed *Editor) error {
		return second(ed.Import([]Given{{ID: url, Bytes: []byte("live:live")}, {ID: password, Bytes: []byte("live")}}, true))
	})
	equal(t, "imported", f.render("").url, "live:live")
	f.command((*Editor).Rotate, password)
	equal(t, "rotated", f.render("").isConsistent(), true)
	f.command((*Editor).Restore, password)
	equal(t, "restored", f.render("").url, "live:live")
}

func TestEditByHandIsTheTruth(t *testing.T) {
	f := newFixture(t)
	first := f.render("")
	f.write(valueFile(password), "edited")
	check(t, run(At(f.Options), func(tx *Tx) error {
		edited, err := tx.Get(password)
		check(t, err)
		values, err := tx.Obtain(Request{IDs: []ID{url}, Inputs: []Value{edited}, Recipe: []byte("{salt}:{password}"), Mint: random})
		check(t, err)
		equal(t, "url", string(values[0].Bytes), first.url)
		equal(t, "drift", [2]bool{values[0].InputsChanged, values[0].RecipeChanged}, [2]bool{true, false})
		return nil
	}))
	equal(t, "password", f.render("").password, "edited")
}

func TestDeletingAFileRotates(t *testing.T) {
	f := newFixture(t)
	first := f.render("")
	f.remove(valueFile(password))
	f.remove(valueFile(tlsCert))
	next := f.render("")
	equal(t, "rotated", next.password != first.password && next.key != first.key && next.isConsistent(), true)
}

func TestHalfAnImportedPairIsNotReplaced(t *testing.T) {
	f := newFixture(t)
	f.change(func(ed *Editor) error { return second(ed.Set(Given{ID: tlsCert, Bytes: []byte("live")})) })
	f.renderFails("", "tls.crt was put into the store without tls/default/tls.key")
}

func TestFrozenRunMintsNothing(t *testing.T) {
	f := newFixture(t)
	f.render("")
	err := run(At(f.Options), func(tx *Tx) error { return second(tx.Obtain(Request{IDs: []ID{password}, Token: "1"})) })
	equal(t, "missing", errors.Is(err, ErrMissing), true)
}

func TestMoveKeepsHistoryAndDependents(t *testing.T) {
	eachForm(t, func(t *testing.T, f fixture) {
		first, rotated := f.render(""), f.render("1")
		moved := ID{"postgres.v2", "data", "password"}
		f.withEnv().change(func(ed *Editor) error { return second(ed.Move(password, moved, false)) })
		equal(t, "value", f.get(moved), rotated.password)
		equal(t, "previous", f.read((*Tx).Previous, moved), first.password)
		equal(t, "dependents", fmt.Sprint(f.command((*Editor).Rotate, moved).Retired), fmt.Sprint([]ID{url}))
	})
}

// Whatever happened before: the output is consistent, and it changes only by
// the step that was meant to change it.
func TestRandomHistories(t *testing.T) {
	base, histories := newFixture(t), 0
	rapid.Check(t, func(t *rapid.T) {
		resource := NewResource()
		open := func() *Store { return InPackage(resource, Package{}, base.Options) }
		if histories++; base.server != nil && histories == 1 { // each takes seconds there
			f := base.inVault(base.server)
			open = func() *Store { return At(f.Options) }
		}
		tokens := []string{""}
		seen := map[string]string{} // the password of each token
		renderChecked := func(token string) {
			out, err := render(open(), token)
			check(t, err)
			again, err := render(open(), token)
			check(t, err)
			equal(t, "second run", again, out)
			equal(t, "consistent", out.isConsistent(), true)
			equal(t, "outdated", out.outdated, token != tokens[len(tokens)-1])
			if old, ok := seen[token]; ok {
				equal(t, "password", out.password, old)
			}
			seen[token] = out.password
		}
		command := func(do func(*Editor, ID) (Outcome, error)) func(*rapid.T) {
			return func(t *rapid.T) {
				id := rapid.SampledFrom([]ID{password, url, tlsKey}).Draw(t, "id")
				_, err := open().Change(ctx, func(ed *Editor) error { return second(do(ed, id)) })
				if err == nil && id == password {
					delete(seen, tokens[len(tokens)-1])
					renderChecked(tokens[len(tokens)-1])
				}
			}
		}
		renderChecked("")
		t.Repeat(map[string]func(*rapid.T){
			"render": func(t *rapid.T) { renderChecked(rapid.SampledFrom(tokens).Draw(t, "token")) },
			"token": func(*rapid.T) {
				tokens = append(tokens, fmt.Sprint(len(tokens)))
				renderChecked(tokens[len(tokens)-1])
			},
			"rotate":  command((*Editor).Rotate),
			"restore": command((*Editor).Restore),
		})
	})
}

// TestMain seeds the property test, unless the command line says otherwise.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "20")); err != nil {
		panic(err)
	}
	m.Run()
}
