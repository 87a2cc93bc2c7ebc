//go:build unix

package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/testenv"
)

func withBash(t *testing.T) system.System {
	t.Helper()
	testenv.Tool(t, "bash")
	return system.System{Environ: []string{"PATH=" + os.Getenv("PATH")}}
}

func TestFailuresShowNoOutput(t *testing.T) {
	for line, want := range map[string]string{
		"echo hunter2; echo hunter2 >&2; exit 3": "exit status 3",
		"yes hunter2":                            "over 1 MiB",
	} {
		out, err := Command{Args: []string{"-c", line}, Stdout: true, Stderr: true, Timeout: time.Minute}.Run(t.Context(), withBash(t))
		if out != nil || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %.20q, %v", line, out, err)
		}
	}
}

func TestATimeoutStopsAllThatTheCommandStarted(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	// The pipe ends when its writer, a child that outlives bash, is gone.
	ended := make(chan error)
	go func() {
		pipe, err := os.Open(filepath.Join(dir, "pipe"))
		if err == nil {
			defer pipe.Close()
			_, err = io.ReadAll(pipe)
		}
		ended <- err
	}()
	_, err := Command{Args: []string{"-c", "echo early; sleep 120 3>pipe & wait"}, Dir: dir, Stdout: true, Timeout: 3 * time.Second}.Run(t.Context(), withBash(t))
	if err == nil || !strings.Contains(err.Error(), "did not finish") {
		t.Fatalf("got %v", err)
	}
	select {
	case err := <-ended:
		if err != nil {
			t.Fatal(err)
		}
	case <-time.After(time.Minute):
		t.Fatal("the child is still running")
	}
}

func TestABashInTheWorkingDirectoryIsNotUsed(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("bin", 0o755); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"bash", "bin/bash"} {
		if err := os.WriteFile(path, []byte("#!/bin/sh\necho theirs\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	out, err := Command{Stdout: true, Timeout: time.Minute}.Run(t.Context(), system.System{Environ: []string{"PATH=.:bin:"}})
	if err == nil || !strings.Contains(err.Error(), "no bash on PATH") {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestACommandEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Command{Args: []string{"-c", "sleep 120"}, Timeout: time.Minute}).Run(ctx, withBash(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAChildInTheBackgroundIsNotWaitedFor(t *testing.T) {
	out, err := Command{Args: []string{"-c", "sleep 120 & echo $!"}, Stdout: true, Timeout: time.Minute}.Run(t.Context(), withBash(t))
	child, unread := strconv.Atoi(strings.TrimSpace(string(out)))
	if err != nil || unread != nil {
		t.Fatal(err, unread)
	}
	if err := syscall.Kill(child, syscall.SIGKILL); err != nil {
		t.Errorf("the child did not outlive the command: %v", err)
	}
}
