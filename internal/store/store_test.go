package store

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestSecondRunTakesNoLockAndChangesNothing(t *testing.T) {
	eachForm(t, func(t *testing.T, f fixture) {
		first := f.render("")
		before := f.files()
		holder, err := At(f.Options).lock(ctx)
		check(t, err)
		equal(t, "output", f.render(""), first)
		holder.Close()
		equal(t, "same files", maps.Equal(before, f.files()), true)
	})
}

func TestLayoutAndModes(t *testing.T) {
	f := newFixture(t)
	f.Root, f.Dir, f.Create = f.Dir, "", true
	out := f.render("")
	f.Dir = filepath.Join(f.Root, ".mintage", "store")
	equal(t, "value file", f.files()["Secret.db.shop.password"], out.password)
	equal(t, "value file without a namespace", f.files()["Secret.tls.default.tls.key"], out.key)
	check(t, filepath.WalkDir(f.Dir, func(path string, d fs.DirEntry, _ error) error {
		info, err := d.Info()
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestLocation(t *testing.T) {
	f := newFixture(t)
	f.Root, f.Dir, f.Create = "root", "flag", true
	env := []string{"MINTAGE_STORE=ours", "PATH_SECRETS=theirs", "MINTAGE_IN_IMAGE=1"}
	for i, want := range []string{"flag", "ours", "theirs", "--mount type=bind"} {
		if i > 0 {
			f.Dir, f.Sys.Environ = "", env[i-1:]
		} else {
			f.Sys.Environ = env
		}
		wantError(t, f.mint(password), "there is no store at", want, "mintage store init")
	}
	f.Create, f.Sys.Environ = false, nil
	wantError(t, f.mint(password), filepath.Join("root", ".mintage", "store"))
	left, _ := os.ReadDir(f.Sys.Dir)
	equal(t, "files created", len(left), 0)
}

func TestUnneededStoreIsNoError(t *testing.T) {
	f := newFixture(t)
	f.Dir = "absent"
	check(t, run(At(f.Options), func(tx *Tx) error {
		tx.Prefetch([]ID{password, url})
		return tx.Err()
	}))
}

func TestFailedRunCreatesNoStore(t *testing.T) {
	f := newFixture(t)
	f.Root, f.Dir, f.Create = f.Dir, "", true
	invalid := errors.New("invalid")
	err := run(At(f.Options), func(tx *Tx) error { return errors.Join(second(obtainStack(tx, "")), invalid) })
	equal(t, "failed", errors.Is(err, invalid), true)
	left, _ := os.ReadDir(f.Root)
	equal(t, "files created", len(left), 0)
}

func TestStoreID(t *testing.T) {
	f := newFixture(t)
	f.IDs = []string{"prod"}
	wantError(t, At(f.Options).Check(ctx), "has no id", "--id prod")
	f.IDs = nil
	f.change(func(ed *Editor) error { return ed.Init("dev") })
	f.IDs = []string{"dev"}
	check(t, At(f.Options).Check(ctx))
	f.IDs = []string{"dev", "prod"}
	f.renderFails("", `has the id "dev"`, `"prod"`)
}

func TestDamageIsAnErrorAndNeverMints(t *testing.T) {
	const conflict = "<<<<<<< HEAD\nMARKER\n=======\nb\n>>>>>>> other\n"
	for name, c := range map[string]struct{ file, content, want string }{
		"empty value":        {"Secret.db.shop.password", "", "is empty"},
		"conflict in value":  {"Secret.db.shop.password", conflict, "merge conflict"},
		"empty record":       {recordFile("Secret.db.shop.password"), "", "damaged"},
		"conflict in record": {recordFile("Secret.db.shop.password"), conflict, "merge conflict"},
		"empty header":       {headerFile, "", "damaged"},
		"conflict in header": {headerFile, conflict, "merge conflict"},
		"newer format":       {headerFile, `{"format":2,"id":{}}`, "upgrade Mintage"},
		"journal":            {".mintage/pending/journal", `{"id":"x","remove":{"../outside":true}}`, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if f.server != nil && name == "journal" {
				t.Skip("Vault has another journal")
			}
			f.render("")
			f.write(c.file, c.content)
			f.renderFails("", c.want)
		})
	}
}

func TestLok8sCopyIsNoReasonToMint(t *testing.T) {
	f := newFixture(t)
	f.write("Secret.db.shop.password.enc", "{}")
	f.renderFails("", "exists only as lok8s's encrypted copy")
	f.write("Secret.db.shop.password", "decrypted")
	equal(t, "password", f.render("").password, "decrypted")
	f.command((*Editor).Rotate, password)
	equal(t, "kept after a rotation", f.render("").password == "decrypted", false)
}

func TestCollisionsNameBothEntries(t *testing.T) {
	for name, ids := range map[string][2]ID{
		"dots": {{"a.b", "c", "x"}, {"a", "b", "c.x"}},
		"case": {{"a", "b", "token"}, {"a", "b", "TOKEN"}},
	} {
		t.Run(name, func(t *testing.T) {
			eachForm(t, func(t *testing.T, f fixture) {
				wantError(t, f.mint(ids[0], ids[1]), ids[0].String(), ids[1].String())
				check(t, f.mint(ids[0]))
				wantError(t, f.mint(ids[1]), ids[0].String(), ids[1].String())
			})
		})
	}
}

func TestLok8sTwinsKeepWorking(t *testing.T) {
	f := newFixture(t)
	lower, upper := ID{"a", "b", "proxy"}, ID{"a", "b", "PROXY"}
	f.write(valueFile(lower), "lower")
	f.write(valueFile(upper), "upper")
	if len(f.files()) < 2 {
		t.Skip("this disk ignores case")
	}
	check(t, f.mint(lower, upper))
	f.command((*Editor).Rotate, lower)
	check(t, f.mint(lower))
	check(t, f.mint(lower, upper))
	equal(t, "the other", f.get(upper), "upper")
	equal(t, "previous", f.read((*Tx).Previous, lower), "lower")
}

func TestKeysThatLookLikeOtherFiles(t *testing.T) {
	f := newFixture(t)
	var ids []ID
	for _, key := range []string{"k.age", "k.enc", "k", "other.sha", "k.rec"} {
		ids = append(ids, password.withKey(key))
		check(t, f.mint(ids...))
	}
	before := f.files()
	equal(t, "hidden from Git", strings.Contains(before[ignoreFile], "\n/Secret.db.shop.other.sha\n"), f.server == nil)
	wantError(t, run(At(f.Options), func(tx *Tx) error { return tx.CommandPins().Set(password.withKey("other"), "ab") }), "would share")
	f = f.encrypted()
	for _, id := range ids {
		equal(t, id.Key, f.get(id), before[valueFile(id)])
	}
}

func TestLongNames(t *testing.T) {
	f := newFixture(t)
	var ids []ID
	for length := 165; length < 190; length += 3 { // across each limit of a file's name
		ids = append(ids, ID{strings.Repeat("n", length), strings.Repeat("s", 63), "key"})
	}
	ids = append(ids, ID{strings.Repeat("n", 253), "s", strings.Repeat("k", 252) + "1"}, ID{strings.Repeat("n", 253), "s", strings.Repeat("k", 252) + "2"})
	check(t, f.mint(ids...))
	first := map[ID]string{}
	for _, id := range ids {
		first[id] = f.get(id)
		f.view(func(tx *Tx) error { return tx.CommandPins().Set(id, "ab") })
		f.command((*Editor).Rotate, id)
	}
	check(t, f.mint(ids...))
	f = f.encrypted()
	for _, id := range ids {
		equal(t, "previous", f.read((*Tx).Previous, id), first[id])
		f.view(func(tx *Tx) error {
			pin, err := tx.CommandPins().Get(id)
			equal(t, "pin", pin, "ab")
			return err
		})
	}
}

func TestNothingLeadsOutOfTheStore(t *testing.T) {
	f := newFixture(t)
	for _, id := range []ID{{"../x", "", "k"}, {"a", "b/c", "k"}, {"a", "", `..\k`}, {"a", "", ""}} {
		wantError(t, f.mint(id), "can't name an entry")
	}
	outside := newFixture(t)
	outside.write("private", "not yours")
	if os.Symlink(filepath.Join(outside.Dir, "private"), filepath.Join(f.Dir, valueFile(password))) != nil {
		t.Skip("no links here")
	}
	wantError(t, f.mint(password), "can't be read")
}

func TestPinsAreLok8s(t *testing.T) {
	f := newFixture(t)
	id := ID{Name: "job", Key: "KEY"}
	f.view(func(tx *Tx) error { return tx.CommandPins().Set(id, "0a1b") })
	equal(t, "pin", f.files()["Secret.job..KEY.sha"], "0a1b\n")
	f.view(func(tx *Tx) error {
		pin, err := tx.CommandPins().Get(id.Normal())
		equal(t, "pin under the other spelling", pin, "0a1b")
		return err
	})
}

func TestFirstRunsAtOnceAgree(t *testing.T) {
	f := newFixture(t)
	f.Root, f.Dir, f.Create = f.Dir, "", true
	outputs, errs := make([]stack, 16), make([]error, 16)
	var runs sync.WaitGroup
	for i := range outputs {
		runs.Go(func() { outputs[i], errs[i] = render(At(f.Options), "") })
		// One that fails takes the folder away again, under the others.
		runs.Go(func() {
			_ = run(At(f.Options), func(tx *Tx) error { return errors.Join(second(obtainStack(tx, "")), fs.ErrInvalid) })
		})
	}
	runs.Wait()
	check(t, errors.Join(errs...))
	for _, out := range outputs {
		equal(t, "output", out, outputs[0])
	}
}

func TestOvertakenReaderStartsOver(t *testing.T) {
	f := newFixture(t)
	f.render("")
	var cert, key Value
	passes := 0
	f.view(func(tx *Tx) (err error) {
		if cert, err = tx.Get(tlsCert); err != nil {
			return err
		}
		if passes++; passes == 1 {
			f.command((*Editor).Rotate, tlsKey)
			f.render("")
		}
		key, err = tx.Get(tlsKey)
		return err
	})
	equal(t, "certificate", string(cert.Bytes), "cert of "+string(key.Bytes))
}

// countingBackend notes which files are asked for.
type countingBackend struct {
	Backend
	Snapshot
	asked *[]string
}

func (c countingBackend) Open(ctx context.Context, write bool) (_ Snapshot, err error) {
	c.Snapshot, err = c.Backend.Open(ctx, write)
	return c, err
}

func (c countingBackend) Read(name string) ([]byte, error) {
	*c.asked = append(*c.asked, name)
	return c.Snapshot.Read(name)
}

func (c countingBackend) List(dir string) ([]string, error) {
	*c.asked = append(*c.asked, "all of "+dir)
	return c.Snapshot.List(dir)
}

func TestWarmRunReadsOnlyItsOwnFiles(t *testing.T) {
	f := newFixture(t)
	f.render("")
	var asked []string
	s := At(f.Options)
	s.backend = countingBackend{Backend: s.backend, asked: &asked}
	check(t, run(s, func(tx *Tx) error { return second(tx.Obtain(Request{IDs: []ID{password}, Mint: random})) }))
	equal(t, "files read", strings.Join(asked, " "), ".mintage/header .mintage/records/secret.db.shop.password.rec Secret.db.shop.password")
}

func TestWaitingForTheLockEndsWithTheContext(t *testing.T) {
	f := newFixture(t)
	holder, err := At(f.Options).lock(ctx)
	check(t, err)
	defer holder.Close()
	brief, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	_, err = At(f.Options).Change(brief, func(*Editor) error { return nil })
	equal(t, "timed out", errors.Is(err, context.DeadlineExceeded), true)
}

func TestNeedingTheLockIsNotBeingBroken(t *testing.T) {
	f := newFixture(t)
	mint := func() error {
		tx := At(f.Options).newTx(ctx, reading)
		defer tx.Close()
		return second(obtainStack(tx, ""))
	}
	equal(t, "needs the lock", errors.Is(mint(), ErrNeedsLock) && !errors.As(mint(), new(BrokenError)), true)
	f.Dir = "absent"
	equal(t, "broken", errors.As(mint(), new(BrokenError)) && !errors.Is(mint(), ErrNeedsLock), true)
}
