//go:build unix

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

func TestPostgreSQLLetsInThePasswordOfOurHash(t *testing.T) {
	t.Parallel()
	w := testenv.NewWorkspace(t)
	mintInto(t, w, `
- name: db
  passwd: {password: {chars: alphanum+symbols}}
  hash: {hash: {of: password, algorithm: scram-sha-256}}`)

	// PostgreSQL takes a password in this form for its hash.
	psql, socket := startPostgreSQL(t, w.Read("db/hash"))
	login := func(password string) testenv.Result {
		return w.WithEnv("PGPASSWORD="+password).Try(psql, "--host", socket, "--username", "app", "--no-password", "--list")
	}
	if got := login(w.Read("db/password")); got.Code != 0 {
		t.Errorf("the password is refused: %s", got.Stderr)
	}
	mustMention(t, login(w.Read("db/hash")).Stderr, "password authentication failed")
}

// startPostgreSQL starts a server with the user app, that listens only in the folder socket.
func startPostgreSQL(t *testing.T, password string) (psql, socket string) {
	t.Helper()
	bin := postgreSQLFolder(t)
	// The server refuses to be root, and another user can't enter t.TempDir.
	dir, err := os.MkdirTemp("", "postgres")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	var user syscall.SysProcAttr
	if os.Getuid() == 0 {
		const nobody = 65534
		user.Credential, err = &syscall.Credential{Uid: nobody, Gid: nobody}, os.Chown(dir, nobody, nobody)
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "password"), []byte(password), 0o644)); err != nil {
		t.Fatal(err)
	}
	run := func(program string, args ...string) {
		cmd := exec.Command(filepath.Join(bin, program), args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{"PGDATA=" + filepath.Join(dir, "data")}, &user
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
		}
	}
	run("initdb", "--no-sync", "--username=app", "--pwfile=password", "--auth=scram-sha-256")
	run("pg_ctl", "start", "--log=log", "--options=-c listen_addresses= -c fsync=off -k "+dir)
	t.Cleanup(func() { run("pg_ctl", "stop", "--mode=immediate") })
	return filepath.Join(bin, "psql"), dir
}

// postgreSQLFolder prefers Debian's programs, since the user that the server runs
// as under root may be unable to enter the checkout.
func postgreSQLFolder(t *testing.T) string {
	t.Helper()
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[0])
	}
	initdb, err := filepath.EvalSymlinks(testenv.Tool(t, "initdb"))
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(initdb)
}
