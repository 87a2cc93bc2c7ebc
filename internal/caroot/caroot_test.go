package caroot

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/system"
)

func draft(t *testing.T, folder Folder) *Draft {
	t.Helper()
	d, err := folder.Draft(system.System{Rand: rand.Reader, Now: time.Now}, func() ([]byte, error) {
		return mint.NewKey(rand.Reader, mint.KeyKind{Algorithm: spec.ECDSA})
	})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func create(t *testing.T, folder Folder) mint.CA {
	t.Helper()
	err := draft(t, folder).Save()
	ca, unread := folder.CA()
	if err != nil || unread != nil {
		t.Fatal(err, unread)
	}
	return ca
}

func TestOfRunsThatRaceOneCreatesTheCA(t *testing.T) {
	folder := Folder(filepath.Join(t.TempDir(), "new"))
	var drafts []*Draft
	for range 16 {
		drafts = append(drafts, draft(t, folder))
	}
	if _, err := os.Stat(string(folder)); err == nil {
		t.Fatal("a draft wrote something")
	}
	errs := make([]error, len(drafts))
	var runs sync.WaitGroup
	for i, d := range drafts {
		runs.Go(func() { errs[i] = d.Save() })
	}
	runs.Wait()
	saved, err := folder.CA()
	if err != nil {
		t.Fatal(err)
	}
	for i, d := range drafts {
		if won := d.Signer.Chain.Has(saved.Chain[0]); won != (errs[i] == nil) {
			t.Errorf("draft %d: is in the folder: %t; Save: %v", i, won, errs[i])
		}
	}
}

func TestAKeyWithoutItsCertificateIsKept(t *testing.T) {
	folder := Folder(t.TempDir())
	first := create(t, folder)
	if err := os.Remove(folder.path(certFile)); err != nil {
		t.Fatal(err)
	}
	if second := create(t, folder); t.Failed() || !first.Key.Matches(second.Chain[0]) {
		t.Error("the key was replaced")
	}
}
