package store

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"mintage.dev/mintage/internal/store/folder"
	"mintage.dev/mintage/internal/store/kv"
	"mintage.dev/mintage/internal/testenv"
	"mintage.dev/mintage/internal/vault"
)

// TestInVault runs the tests of a folder store on one in Vault, but for those that
// are about the disk itself. newFixture goes by the test's name.
func TestInVault(t *testing.T) {
	for _, test := range []func(*testing.T){
		TestSecondRunTakesNoLockAndChangesNothing, TestLok8sCopyIsNoReasonToMint, TestCollisionsNameBothEntries,
		TestLok8sTwinsKeepWorking, TestKeysThatLookLikeOtherFiles, TestLongNames, TestPinsAreLok8s, TestOvertakenReaderStartsOver,
		TestStoreID, TestDamageIsAnErrorAndNeverMints, TestPreviewSaysWhatWouldChangeAndWhy,

		TestTokenSelectsTheValue, TestDroppingTheOnlyTokenMintsNothing, TestOldBranchDoesNotDisplaceTheNewest,
		TestRotationReachesOtherPackages, TestRotateAndRestore, TestValuesWithoutRecordsAreRemadeOnlyByRotation,
		TestLostRecordOfAnInputRemakesNothing, TestImportedValuesStayUntilTheirInputRotates, TestEditByHandIsTheTruth,
		TestHalfAnImportedPairIsNotReplaced, TestFrozenRunMintsNothing, TestMoveKeepsHistoryAndDependents,
		TestRandomHistories,

		TestEncryptLeavesNoTrace, TestMintingNeedsNoIdentity, TestUnreadableValuesNeverMint, TestEncryptedStoreWithoutRecords,
		TestPlainFileInAnEncryptedStore, TestVersionFollowsTheValueAlone, TestPrefetchChangesNoResult,
	} {
		_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), ".Test")
		t.Run(name, test)
	}
}

// inVault returns the fixture with a new store in Vault, which has no id.
func (f fixture) inVault(server *testenv.Vault) fixture {
	f.server, f.Dir = server, "vault://"+server.NewPath()
	f = f.withEnv()
	check(f.t, second(NewAt(f.Options).Change(ctx, func(ed *Editor) error {
		ed.files.write(headerFile, encode(ed.vol.header))
		return nil
	})))
	return f
}

func newVaultFixture(t *testing.T) fixture { return newFixture(t).inVault(testenv.SharedVault(t)) }

func (f fixture) snapshot() *vaultFiles {
	snapshot, err := At(f.Options).backend.Open(ctx, true)
	check(f.t, err)
	return snapshot.(*vaultFiles)
}

func (f fixture) vaultFiles() map[string]string {
	snapshot, files := f.snapshot(), map[string]string{}
	for _, dir := range []string{".", folder.Private, recordsDir, earlierDir, sealedDir} {
		names, err := snapshot.List(dir)
		check(f.t, err)
		for _, name := range names {
			content, err := snapshot.Read(name)
			check(f.t, err)
			files[name] = string(content)
		}
	}
	return files
}

// putInVault changes a file as another program would. Nil removes it, or a folder.
func (f fixture) putInVault(name string, content []byte) {
	snapshot := f.snapshot()
	isPlainValue := !slices.ContainsFunc([]string{ageSuffix, lok8sCopySuffix}, func(end string) bool { return strings.HasSuffix(name, end) })
	if id, ok := guessID(name); ok && isPlainValue {
		f.setField(publicPath(id), id.Key, content)
		return
	}
	changes := folder.Changes{name: content}
	for other := range f.vaultFiles() {
		if strings.HasPrefix(other, name+"/") {
			changes[other] = nil
		}
	}
	check(f.t, snapshot.Commit(ctx, rand.Text(), changes))
}

func (f fixture) secret(path string) (*vault.Client, string, vault.Secret) {
	client, err := vault.Connect(f.Sys)
	check(f.t, err)
	path = strings.TrimPrefix(f.Dir, "vault://") + "/" + path
	s, err := client.Read(ctx, path, 0)
	check(f.t, err)
	return client, path, s
}

func (f fixture) field(id ID) string {
	_, _, s := f.secret(publicPath(id.Normal()))
	return string(s.Fields.Text(id.Key))
}

func (f fixture) setField(path, key string, content []byte) {
	client, path, s := f.secret(path)
	fields := vault.Fields{}
	maps.Copy(fields, s.Fields)
	if delete(fields, key); content != nil {
		fields[key] = kv.Encode(string(content))
	}
	check(f.t, client.Write(ctx, path, vault.Secret{Fields: fields, Version: s.Version}))
}

// everyVersion returns all that Vault still has under the store's path.
func (f fixture) everyVersion() map[string]string {
	client, root, _ := f.secret("none")
	found := map[string]string{}
	for queue := []string{strings.TrimSuffix(root, "none")}; len(queue) > 0; queue = queue[1:] {
		if path := queue[0]; strings.HasSuffix(path, "/") {
			names, err := client.List(ctx, path)
			check(f.t, err)
			for _, name := range names {
				queue = append(queue, path+name)
			}
			continue
		}
		newest, err := client.Read(ctx, queue[0], 0)
		check(f.t, err)
		for version := 1; version <= newest.Version; version++ {
			s, _ := client.Read(ctx, queue[0], version) // it may be destroyed
			found[fmt.Sprint(queue[0], "@", version)] = string(kv.Encode(s.Fields))
		}
	}
	return found
}

// checkIsPublished checks that other programs see a render's output, and no journal is left.
func (f fixture) checkIsPublished(out stack) {
	f.t.Helper()
	equal(f.t, "the fields", stack{password: f.field(password), url: f.field(url), cert: f.field(tlsCert), key: f.field(tlsKey)}, out)
	equal(f.t, "unfinished", len(f.snapshot().view.Pending()), 0)
}

// withhold is a run that uses a value, and moves it to where IsPrivate wants it.
func (f *fixture) withhold(id ID) {
	tx, err := At(f.Options).Resolve(context.Background(), func(tx *Tx) {
		_, _ = tx.Get(id)
		tx.Withhold([]ID{id}, false)
	})
	check(f.t, err)
	check(f.t, tx.Commit(context.Background()))
}

func TestVaultKeepsPrivateAndBinaryValuesApart(t *testing.T) {
	f := newVaultFixture(t)
	f.IsPrivate = func(id ID, _ string, _ bool) bool { return id == tlsKey.Normal() }
	first := f.render("")
	f.checkIsPublished(stack{password: first.password, url: first.url, cert: first.cert})

	f.IsPrivate = nil // as for a command that sees no config
	f.command((*Editor).Rotate, tlsKey)
	f.command((*Editor).Restore, tlsKey)
	f.change(func(ed *Editor) error {
		return second(ed.Set(Given{ID: password.withKey("bytes"), Bytes: []byte{0xff, 0}}))
	})
	equal(t, "a private and a binary field", f.field(tlsKey)+f.field(password.withKey("bytes")), "")
	equal(t, "binary value", f.get(password.withKey("bytes")), "\xff\x00")

	f.setField("default/tls", tlsKey.Key, []byte("another"))
	wantError(t, second(render(At(f.Options), "")), "is there twice")
	f.setField("default/tls", tlsKey.Key, nil)

	f.IsPrivate = func(ID, string, bool) bool { return false }
	f.withhold(tlsKey)
	equal(t, "output", f.render(""), first)
	f.checkIsPublished(first)
}

func TestVaultHistoryOutlastsItsVersions(t *testing.T) {
	server := testenv.SharedVault(t)
	f := newFixture(t).inVault(server)
	first := f.render("")
	server.Call(t, "POST", "secret/metadata/"+strings.TrimPrefix(f.Dir, "vault://secret/")+"/shop/db", `{"max_versions": 1}`, nil)
	for token := range 12 {
		f.render(fmt.Sprint(token))
	}
	equal(t, "first password", f.render("").password, first.password)
}

func TestVaultForgetsWhatIsPurgedOrEncrypted(t *testing.T) {
	f := newVaultFixture(t)
	first, rotated := f.render(""), f.render("1")
	equal(t, "kept", strings.Contains(fmt.Sprint(f.everyVersion()), first.password), true)
	f.change(func(ed *Editor) error { return second(ed.Purge([]ID{password, url})) })
	checkNoTrace(t, f.everyVersion(), first.password, first.url)
	f = f.encrypted()
	checkNoTrace(t, f.everyVersion(), rotated.password, rotated.url, rotated.key)
	equal(t, "output", f.render("1"), rotated)
}

func TestFirstRunsAtOnceAgreeInVault(t *testing.T) {
	for range 30 {
		f := newVaultFixture(t)
		outputs, errs := make([]stack, 16), make([]error, 16)
		var runs sync.WaitGroup
		for i := range outputs {
			runs.Go(func() { outputs[i], errs[i] = render(At(f.Options), "") })
		}
		runs.Wait()
		check(t, errors.Join(errs...))
		equal(t, "different outputs", len(slices.Compact(outputs)), 1)
		f.checkIsPublished(outputs[0])
	}
}

func TestRunsAtOnceLoseNoKeyOfOneSecret(t *testing.T) {
	f := newVaultFixture(t)
	errs := make([]error, 8)
	var runs sync.WaitGroup
	for i := range errs {
		runs.Go(func() { errs[i] = f.mint(password.withKey(fmt.Sprint("key", i))) })
	}
	runs.Wait()
	check(t, errors.Join(errs...))
	_, _, s := f.secret("shop/db")
	equal(t, "fields", len(s.Fields), len(errs))
}

// through returns the fixture with a proxy between it and Vault.
func (f fixture) through(t *testing.T, handle func(http.ResponseWriter, *http.Request, http.Handler)) fixture {
	return f.withEnv("VAULT_ADDR="+f.server.Proxy(t, handle), "VAULT_MAX_RETRIES=0")
}

// atEachRequest runs act on a new store whose proxy loses the answer to the first
// request, then on another where it loses the second, and so on. Afterwards the
// proxy stays down, or recovers.
func atEachRequest(t *testing.T, staysDown bool, act func(*Store) error, verify func(f fixture, first stack, err error)) {
	for fault := int32(1); ; fault++ {
		f := newVaultFixture(t)
		first := f.render("")
		var requests atomic.Int32
		var passing sync.RWMutex
		err := act(At(f.through(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			passing.RLock()
			defer passing.RUnlock()
			n := requests.Add(1)
			if n == fault {
				server.ServeHTTP(httptest.NewRecorder(), r)
			}
			if n == fault || n > fault && staysDown {
				http.Error(w, "down", http.StatusBadGateway)
			} else {
				server.ServeHTTP(w, r)
			}
		}).Options))
		passing.Lock() // once the requests that the run gave up on are through
		verify(f, first, err)
		if passing.Unlock(); requests.Load() < fault {
			check(t, err)
			equal(t, "faults were tried", fault > 20, true)
			return
		}
	}
}

func TestRotationCutOffFromVault(t *testing.T) {
	var returned stack
	rotate := func(s *Store) (err error) {
		returned, err = render(s, "1")
		return err
	}
	atEachRequest(t, true, rotate, func(f fixture, first stack, err error) {
		seen, out := f.readable(), f.render("1")
		equal(f.t, "old or new", seen == first || seen == out, true)
		equal(f.t, "what the run returned is kept", err != nil || returned == out, true)
		equal(f.t, "the error is true", strings.Contains(fmt.Sprint(err), "nothing was stored") && seen != first, false)
		f.checkIsPublished(out)
		equal(f.t, "the earlier output", f.render("").url, first.url)
	})
}

func TestCommandThatLosesAnAnswerFromVault(t *testing.T) {
	rotate := func(s *Store) error {
		return second(s.Change(ctx, func(ed *Editor) error { return second(ed.Rotate(password)) }))
	}
	atEachRequest(t, false, rotate, func(f fixture, first stack, err error) {
		if seen := f.readable(); seen != first || err == nil {
			equal(f.t, "both retired", seen, stack{cert: first.cert, key: first.key})
			f.command((*Editor).Restore, password)
		}
		f.checkIsPublished(first)
	})
}

func TestVaultRefusesASecretThatIsTooLarge(t *testing.T) {
	f := newVaultFixture(t)
	set := func(size int) error {
		return second(At(f.Options).Change(ctx, func(ed *Editor) error {
			return second(ed.Set(Given{ID: password, Bytes: []byte(strings.Repeat("x", size))}))
		}))
	}
	wantError(t, set(1<<20), "over 1000 KiB", "nothing was stored")
	check(t, set(300<<10)) // its journal has two parts
	equal(t, "size", len(f.field(password)), 300<<10)
}

// A run may stall with a write in flight, for as long as it likes.
func TestSlowWriterUndoesNothing(t *testing.T) {
	f := newVaultFixture(t)
	first := f.render("")
	var once sync.Once
	slow := f.through(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method != http.MethodGet && strings.HasSuffix(r.URL.Path, "/shop/db") {
			once.Do(func() { f.command((*Editor).Restore, password) })
		}
		server.ServeHTTP(w, r)
	})
	slow.change(func(ed *Editor) error { return second(ed.Set(Given{ID: password, Bytes: []byte("new")})) })
	f.checkIsPublished(first)
}

func TestFieldThatAnotherProgramDroppedIsNotMinted(t *testing.T) {
	f := newVaultFixture(t)
	first := f.render("")
	value := f.field(password)
	f.setField("shop/db", password.Key, nil)
	f.renderFails("", "is gone from Vault", "vault kv rollback", "store rotate")

	f.setField("shop/db", password.Key, []byte(value))
	equal(t, "values after a rollback", f.render(""), first)

	f.setField("shop/db", password.Key, nil)
	f.command((*Editor).Rotate, password)
	if rotated := f.render(""); f.field(password) == value || !rotated.isConsistent() {
		t.Error("a rotation did not give a new value, and what is made from it")
	}
}

func TestFieldThatInitFoundIsMissedToo(t *testing.T) {
	f := newVaultFixture(t)
	f.setField("shop/db", password.Key, []byte("theirs"))
	f.change(func(ed *Editor) error { return ed.Init("") })
	equal(t, "password", f.render("").password, "theirs")
	f.setField("shop/db", password.Key, nil)
	f.renderFails("", "is gone from Vault")
}

func TestAnotherProgramsWriteIsNeverLost(t *testing.T) {
	for key, want := range map[string]string{"other": "", password.Key: "another program has just written"} {
		f := newVaultFixture(t)
		var once sync.Once
		racing := f.through(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if r.Method != http.MethodGet && strings.HasSuffix(r.URL.Path, "/shop/db") {
				once.Do(func() { f.setField("shop/db", key, []byte("theirs")) })
			}
			server.ServeHTTP(w, r)
		})
		if err := racing.mint(password); want == "" {
			check(t, err)
		} else {
			wantError(t, err, want)
		}
		equal(t, key, f.field(password.withKey(key)), "theirs")
		equal(t, "password", f.get(password), f.field(password))
	}
}

// The sample stands for what users have stored, so it is never written again. It
// has the newest version of each secret, and a commit that was interrupted.
func TestVault1Sample(t *testing.T) {
	content, err := os.ReadFile("testdata/vault1.json")
	check(t, err)
	var secrets map[string]vault.Fields
	check(t, json.Unmarshal(content, &secrets))
	f := newFixture(t)
	f.server = testenv.SharedVault(t)
	f.Dir, f.IDs = "vault://"+f.server.NewPath(), []string{"sample"}
	f = f.withEnv()
	for path, fields := range secrets {
		client, path, _ := f.secret(path)
		check(t, client.Write(ctx, path, vault.Secret{Fields: fields}))
	}
	equal(t, "the unfinished commit", f.get(password.withKey("binary")), "\xff")
	checkSample(t, At(f.Options))
	equal(t, "once it is finished", f.get(password.withKey("binary")), "\xff")
}
