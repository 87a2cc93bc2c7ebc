package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"mintage.dev/mintage/internal/cli"
	"mintage.dev/mintage/internal/system"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mintage": mintage})
}

// mintage is the program, with a clock that is ahead by the number of days in $DAY.
func mintage() {
	sys := system.Real()
	days, _ := strconv.Atoi(os.Getenv("DAY"))
	sys.Now = func() time.Time { return time.Now().Add(time.Duration(days) * 24 * time.Hour) }
	os.Exit(cli.Run(sys, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                "testdata/script",
		RequireUniqueNames: true,
		Cmds:               map[string]func(*testscript.TestScript, bool, []string){"status": execWithStatus},
		Setup: func(env *testscript.Env) error {
			home := env.WorkDir + "/.home"
			env.Setenv("HOME", home)
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			return os.Mkdir(home, 0o700)
		},
	})
}

// execWithStatus is "status N PROGRAM ARG…": exec, with that exit status.
func execWithStatus(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("the exit status is %d", status)
	}
}
