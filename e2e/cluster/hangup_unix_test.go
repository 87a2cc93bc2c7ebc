//go:build unix

package cluster

import (
	"bufio"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"
)

// A terminal that closes sends more than one hangup, and ends the reader of a pipe.
func TestHangupStillPutsBack(t *testing.T) {
	// Under nohup a child would inherit that hangups are ignored, unless this process handles them.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	s := newSite(t)
	credentials := secret("db", "1")
	name := s.put(credentials)
	cmd := s.Command("kubectl-mintage", "gc", "--yes", "--orphans", "--grace=0s", "--settle=10s")
	stderr, err := cmd.StderrPipe()
	s.must(err)
	s.must(cmd.Start())
	defer func() { _ = cmd.Process.Kill() }()
	s.eventually(func() error {
		if len(s.existing()) > 0 {
			return fmt.Errorf("%s is not deleted", name)
		}
		return nil
	})
	s.must(cmd.Process.Signal(syscall.SIGHUP))
	notice, _ := bufio.NewReader(stderr).ReadString('\n')
	s.wantLine(notice, "stopping")

	// The pass is held, so that it can't look again before a slow machine has applied this.
	s.must(cmd.Process.Signal(syscall.SIGSTOP))
	s.must(s.tryApply(workload("Deployment", "web", podSpec(credentials))))
	s.must(stderr.Close())
	s.must(cmd.Process.Signal(syscall.SIGHUP))
	s.must(cmd.Process.Signal(syscall.SIGCONT))
	if cmd.Wait() == nil {
		t.Error("an interrupted pass ended with status 0")
	}
	s.wantExactly(name)
}
