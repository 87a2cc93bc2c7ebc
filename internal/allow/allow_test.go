//go:build unix

package allow

import (
	"os"
	"path/filepath"
	"testing"

	"mintage.dev/mintage/internal/system"
)

func TestApprovalsOfTheFirstReleaseStillCount(t *testing.T) {
	config := t.TempDir()
	if err := os.CopyFS(config, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	list, err := Open(system.System{Environ: []string{"XDG_CONFIG_HOME=" + config}}, "/srv/shop")
	if err != nil {
		t.Fatal(err)
	}
	line, script := Command{Exec: "echo hello"}.Need(), Command{File: "any.sh", Script: []byte("date\n")}.Need()
	for folder, want := range map[string]bool{"/srv/shop": true, "/srv/shop/a/b": true, "/srv": false, "/srv/shop2": false, "/srv/shop/../blog": false} {
		if list.Allows(folder, line) != want || list.Allows(folder, script) != want {
			t.Errorf("%s: want %v", folder, want)
		}
	}
	if list.Allows("/srv/shop", Command{Exec: "date\n"}.Need()) || list.Allows("/srv/shop", Command{File: "any.sh", Script: []byte("date -u\n")}.Need()) {
		t.Error("another command is allowed")
	}
	if revoked, _, err := list.Revoke("/srv"); revoked != 2 || err != nil || list.Allows("/srv/shop", line) {
		t.Errorf("revoked %d, %v", revoked, err)
	}
}

func TestApprovalsInsideTheRepositoryAreRefused(t *testing.T) {
	repository := t.TempDir()
	if err := os.Mkdir(filepath.Join(repository, ".git"), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(system.System{Environ: []string{"HOME=" + repository}}, filepath.Join(repository, "deploy")); err == nil {
		t.Error("they were accepted")
	}
}
