//go:build unix

package manifest_test

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"mintage.dev/mintage/internal/report"
)

// TestAnInterruptedSave runs itself as a child that gets a signal between
// Prepare and Write.
func TestAnInterruptedSave(t *testing.T) {
	if dir := os.Getenv("SAVE_IN"); dir != "" {
		p := load(t, dir)
		changes, err := p.Prepare(append(p.Items, newItem("Secret", "db", "sub/secret_db.yaml")), nil)
		must(t, err)
		number, _ := strconv.Atoi(os.Getenv("SAVE_SIGNAL"))
		must(t, syscall.Kill(os.Getpid(), syscall.Signal(number)))
		changes.AwaitSignal()
		wantError(t, changes.Write(), "interrupted")
		time.Sleep(time.Minute)
	}
	for signal, leftovers := range map[syscall.Signal]int{syscall.SIGTERM: 0, syscall.SIGKILL: 1} {
		dir := folderWith(t, files{"sub/a.yaml": resource("Pod", "a"), ".mintage-mine.tmp": "kept"})
		child := exec.Command(os.Args[0], "-test.run=^TestAnInterruptedSave$")
		child.Env = append(os.Environ(), "SAVE_IN="+dir, "SAVE_SIGNAL="+strconv.Itoa(int(signal)))
		output, _ := child.CombinedOutput()
		if got := child.ProcessState.Sys().(syscall.WaitStatus).Signal(); got != signal || len(filesIn(t, dir)) != 2+leftovers {
			t.Errorf("%v: it ended by %v, and left %v\n%s", signal, got, filesIn(t, dir), output)
		}
		var log report.Log
		load(t, dir).RemoveLeftovers(&log)
		if left := filesIn(t, dir); len(left) != 2 || left[".mintage-mine.tmp"] == "" || log.Failed() {
			t.Errorf("%v: the next run left %v, %v", signal, left, log.Err())
		}
	}
}
