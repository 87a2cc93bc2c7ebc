package store

import (
	"errors"
	"os"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The samples stand for what users have stored. Every release must open them, so
// they are never written again: a new format adds its own.
func TestFormat1Samples(t *testing.T) {
	const samples = "testdata/format1/"
	identity, err := os.ReadFile(samples + "identity.txt")
	check(t, err)
	for _, form := range []string{"plain", "encrypted"} {
		f := newFixture(t).withEnv("SOPS_AGE_KEY=" + string(identity))
		f.IDs = []string{"sample"}
		t.Run(form+" folder", func(t *testing.T) {
			check(t, os.CopyFS(f.Dir, os.DirFS(samples+form)))
			checkSample(t, Folder(f.Options))
		})
		t.Run(form+" package", func(t *testing.T) {
			resource, err := yaml.ReadFile(samples + form + ".yaml")
			check(t, err)
			checkSample(t, InPackage(resource.YNode(), Package{Name: "shop"}, f.Options))
		})
	}
}

func checkSample(t *testing.T, s *Store) {
	for token, want := range map[string]stack{
		"":  {"first", "salt:first", "cert of key", "key", true},
		"1": {"second", "salt:second", "cert of key", "key", false},
	} {
		got, err := render(s, token)
		check(t, err)
		equal(t, "output", got, want)
	}
	check(t, run(s, func(tx *Tx) error {
		input, getErr := tx.Get(password)
		urls, err := tx.Obtain(Request{IDs: []ID{url}, Inputs: []Value{input}, Recipe: []byte("another")})
		check(t, errors.Join(getErr, err))
		equal(t, "drift", [2]bool{urls[0].InputsChanged, urls[0].RecipeChanged}, [2]bool{false, true})

		pin, pinErr := tx.CommandPins().Get(password)
		sealed, _, err := tx.Sealed("db", "shop")
		equal(t, "pin and sealed", pin+" "+string(sealed.Public)+" "+string(sealed.Private), "0a1b public private")
		return errors.Join(pinErr, err)
	}))
	check(t, second(s.Change(ctx, func(ed *Editor) error {
		outcome, err := ed.Rotate(password)
		equal(t, "dependents", len(outcome.Retired), 1)
		return err
	})))
}
