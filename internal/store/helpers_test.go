package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/testenv"
)

var (
	ctx = context.Background()

	password = ID{Name: "db", Namespace: "shop", Key: "password"}
	url      = ID{Name: "app", Namespace: "shop", Key: "url"}
	tlsCert  = ID{Name: "tls", Key: "tls.crt"}
	tlsKey   = ID{Name: "tls", Key: "tls.key"}
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// fixture is a store and the surroundings of whoever uses it.
type fixture struct {
	t tester
	Options
	server *testenv.Vault // nil for a folder
}

func newFixture(t *testing.T) fixture {
	dir := t.TempDir()
	f := fixture{t: t, Options: Options{Dir: dir, Sys: system.System{Dir: dir, Rand: rand.Reader, Now: time.Now}}}
	if strings.HasPrefix(t.Name(), "TestInVault/") {
		return f.inVault(testenv.SharedVault(t))
	}
	return f
}

// encrypted returns the fixture with an identity for its now encrypted store.
func (f fixture) encrypted() fixture {
	f.t.Helper()
	key := newKey(f.t)
	f.change(func(ed *Editor) error { return second(ed.Encrypt([]string{key.Recipient().String()})) })
	return f.withKey(key)
}

func (f fixture) withKey(key *age.X25519Identity) fixture {
	return f.withEnv("SOPS_AGE_KEY=" + key.String())
}

func (f fixture) withEnv(variables ...string) fixture {
	if f.Sys.Environ = variables; f.server != nil {
		f.Sys.Environ = append(f.server.Env(), variables...)
	}
	return f
}

func newKey(t tester) *age.X25519Identity {
	key, err := age.GenerateX25519Identity()
	check(t, err)
	return key
}

// run does what a render does around fn.
func run(s *Store, fn func(*Tx) error) error {
	var failure error
	return Retry(ctx, func() error {
		tx, err := s.Resolve(ctx, func(tx *Tx) { failure = fn(tx) })
		if err != nil {
			return err
		}
		defer tx.Close()
		if failure != nil {
			return cmp.Or(tx.Err(), failure)
		}
		return tx.Commit(ctx)
	})
}

// stack is the output of a config with a password, a URL composed from it, and a key pair.
type stack struct {
	password, url, cert, key string
	outdated                 bool
}

func (s stack) isConsistent() bool {
	return strings.HasSuffix(s.url, ":"+s.password) && s.cert == "cert of "+s.key
}

func random() ([][]byte, error) { return [][]byte{[]byte(rand.Text())}, nil }

func obtainStack(tx *Tx, token string) (stack, error) {
	passwords, err := tx.Obtain(Request{IDs: []ID{password}, Source: "passwd", Token: token, Mint: random})
	if err != nil {
		return stack{}, err
	}
	urls, err := tx.Obtain(Request{
		IDs: []ID{url}, Source: "template", Inputs: passwords, Recipe: []byte("{salt}:{password}"),
		Mint: func() ([][]byte, error) {
			return [][]byte{[]byte(rand.Text() + ":" + string(passwords[0].Bytes))}, nil
		},
	})
	if err != nil {
		return stack{}, err
	}
	pair, err := tx.Obtain(Request{IDs: []ID{tlsCert, tlsKey}, Source: "cert", Mint: func() ([][]byte, error) {
		key := rand.Text()
		return [][]byte{[]byte("cert of " + key), []byte(key)}, nil
	}})
	if err != nil {
		return stack{}, err
	}
	return stack{string(passwords[0].Bytes), string(urls[0].Bytes), string(pair[0].Bytes), string(pair[1].Bytes), passwords[0].Outdated}, nil
}

func render(s *Store, token string) (out stack, err error) {
	err = run(s, func(tx *Tx) (err error) {
		out, err = obtainStack(tx, token)
		return err
	})
	return out, err
}

func (f fixture) render(token string) stack {
	f.t.Helper()
	out, err := render(At(f.Options), token)
	check(f.t, err)
	return out
}

// renderFails expects an error with all of the words, and no change on disk.
func (f fixture) renderFails(token string, words ...string) {
	f.t.Helper()
	before := f.files()
	_, err := render(At(f.Options), token)
	wantError(f.t, err, words...)
	if !maps.Equal(before, f.files()) {
		f.t.Fatalf("a failed run changed the store")
	}
}

func (f fixture) mint(ids ...ID) error {
	return run(At(f.Options), func(tx *Tx) error {
		for _, id := range ids {
			if _, err := tx.Obtain(Request{IDs: []ID{id}, Source: "passwd", Mint: random}); err != nil {
				return err
			}
		}
		return nil
	})
}

// view runs fn as a run does, and returns the store's warnings.
func (f fixture) view(fn func(*Tx) error) (warnings []string) {
	f.t.Helper()
	check(f.t, run(At(f.Options), func(tx *Tx) error {
		defer func() { warnings = tx.Warnings() }()
		return fn(tx)
	}))
	return warnings
}

func (f fixture) change(fn func(*Editor) error) {
	f.t.Helper()
	check(f.t, second(At(f.Options).Change(ctx, fn)))
}

func (f fixture) command(do func(*Editor, ID) (Outcome, error), id ID) (outcome Outcome) {
	f.t.Helper()
	f.change(func(ed *Editor) (err error) {
		outcome, err = do(ed, id)
		return err
	})
	return outcome
}

func (f fixture) get(id ID) string { return f.read((*Tx).Get, id) }

func (f fixture) read(how func(*Tx, ID) (Value, error), id ID) string {
	f.t.Helper()
	var v Value
	f.view(func(tx *Tx) (err error) {
		v, err = how(tx, id)
		return err
	})
	return string(v.Bytes)
}

func (f fixture) write(name, content string) {
	f.t.Helper()
	if f.server != nil {
		f.putInVault(name, append([]byte{}, content...))
		return
	}
	path := filepath.Join(f.Dir, name)
	check(f.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
}

func (f fixture) remove(name string) {
	f.t.Helper()
	if f.server != nil {
		f.putInVault(name, nil)
		return
	}
	check(f.t, os.RemoveAll(filepath.Join(f.Dir, name)))
}

func (f fixture) files() map[string]string {
	f.t.Helper()
	if f.server != nil {
		return f.vaultFiles()
	}
	files, dir := map[string]string{}, os.DirFS(f.Dir)
	check(f.t, fs.WalkDir(dir, ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			var content []byte
			content, err = fs.ReadFile(dir, name)
			files[name] = string(content)
		}
		return err
	}))
	return files
}

func second[T any](_ T, err error) error { return err }

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T comparable](t tester, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func wantError(t tester, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got error %v, want one with %q", err, word)
		}
	}
}

// eachForm runs a test on a plain store and on an encrypted one.
func eachForm(t *testing.T, test func(*testing.T, fixture)) {
	t.Run("plain", func(t *testing.T) { test(t, newFixture(t)) })
	t.Run("encrypted", func(t *testing.T) { test(t, newFixture(t).encrypted()) })
}
