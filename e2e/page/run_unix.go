//go:build unix

package page

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"mintage.dev/mintage/internal/testenv"
)

const timeout = 5 * time.Minute

// Run runs a page's blocks in one shell, as a reader would, and returns
// the first that does not do what the page says.
func Run(t *testing.T, w *testenv.Workspace, blocks []Block) error {
	files := w.In(t.TempDir())
	script := "set -euo pipefail\n"
	for i, block := range blocks {
		files.Write(fmt.Sprint(i, ".sh"), block.Script)
		at := fmt.Sprintf("'%s'/%d", files.Dir, i)
		if block.Fails {
			// Inside an `if`, -e would be off and only the last command would count.
			script += fmt.Sprintf("set +e; (set -e; . %s.sh) >%[1]s.out 2>&1; (($? != 0)) || exit; set -e\n", at)
		} else {
			script += fmt.Sprintf(". %s.sh >%[1]s.out 2>&1\n", at)
		}
		script += fmt.Sprintf(": >%s.done\n", at)
	}
	ended := runShell(w, script)

	results := files.Files(".")
	for i, block := range blocks {
		output := results[fmt.Sprint(i, ".out")]
		if _, done := results[fmt.Sprint(i, ".done")]; !done {
			if block.Fails && !errors.Is(ended, os.ErrDeadlineExceeded) {
				ended = errors.New("it should have failed")
			}
			return fmt.Errorf("%d: %w\n%s--- output:\n%s", block.Line, ended, block.Script, output)
		}
		if line := firstMissingLine(block.Output, output); line != "" {
			return fmt.Errorf("%d: the output lacks the line %q\n%s--- output:\n%s", block.Line, line, block.Script, output)
		}
	}
	return nil
}

// runShell returns how the shell ended, and ends what it left in the background.
func runShell(w *testenv.Workspace, script string) error {
	shell := w.Command("bash", "-c", script)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := shell.Start(); err != nil {
		return err
	}
	endGroup := func() { _ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	defer endGroup()
	timer := time.AfterFunc(timeout, endGroup)
	_ = shell.Wait() // ProcessState tells as much, of a success too
	if !timer.Stop() {
		return os.ErrDeadlineExceeded
	}
	return errors.New(shell.ProcessState.String())
}
