// Package shell runs bash for a secret value. What a command prints is returned
// or dropped, and is never part of an error.
package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"mintage.dev/mintage/internal/system"
)

// maxOutput is all that a Secret holds.
const maxOutput = 1 << 20

// lingering is how long the output is still read after bash has ended, if a child
// in the background keeps it open.
const lingering = 2 * time.Second

// Command is one run of bash.
type Command struct {
	Args []string
	Dir  string
	// Env holds KEY=value variables, besides the user's.
	Env []string
	// Stdout and Stderr say which streams to keep.
	Stdout, Stderr bool
	Timeout        time.Duration
}

// Run returns what the command printed: standard output, then standard error.
// The command gets no input. If it is cut short, so is all that it started.
func (c Command) Run(ctx context.Context, sys system.System) ([]byte, error) {
	bash, found := sys.FindProgram("bash")
	if !found {
		return nil, errors.New("there is no bash on PATH; install it, or store the value with `mintage store set NAME KEY`")
	}
	cmd := exec.Command(bash, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, slices.Concat(sys.Environ, c.Env, []string{system.InCommand + "=1"})
	cmd.WaitDelay = lingering
	failed := make(chan error, 2)
	stdout, stderr := &capped{failed: failed}, &capped{failed: failed}
	if c.Stdout {
		cmd.Stdout = stdout
	}
	if c.Stderr {
		cmd.Stderr = stderr
	}
	if err := wait(ctx, cmd, c.Timeout, failed); err != nil {
		return nil, err
	}
	return append(stdout.buffer.Bytes(), stderr.buffer.Bytes()...), nil
}

func wait(ctx context.Context, cmd *exec.Cmd, timeout time.Duration, failed <-chan error) error {
	// In a group of its own the command misses a Ctrl-C, so we pass it on.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)

	if err := startGroup(cmd); err != nil {
		return fmt.Errorf("can't start bash: %w", err)
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()

	var err error
	select {
	case err = <-done:
		if (err == nil || errors.Is(err, exec.ErrWaitDelay)) && len(failed) == 0 {
			return nil
		}
		if len(failed) == 0 {
			return fmt.Errorf("the command failed (%w); run it by hand to see why, as its output may be secret and is not shown", err)
		}
		err = <-failed
	case err = <-failed:
	case <-time.After(timeout):
		err = fmt.Errorf("the command did not finish in %g s and was stopped; make sure that it asks for no input", timeout.Seconds())
	case <-ctx.Done():
		err = fmt.Errorf("the command was stopped: %w", ctx.Err())
	case received := <-signals:
		err = errors.New("the command was interrupted; run again")
		signal.Stop(signals)
		defer raise(received)
	}
	killGroup(cmd)
	return err
}

// capped keeps a stream, and says on failed when it grows too large.
type capped struct {
	buffer bytes.Buffer
	failed chan<- error
}

func (c *capped) Write(p []byte) (int, error) {
	if c.buffer.Len()+len(p) > maxOutput {
		c.failed <- errors.New("the command printed over 1 MiB, more than a Secret holds; make it print less")
		return 0, io.ErrShortWrite
	}
	return c.buffer.Write(p)
}
