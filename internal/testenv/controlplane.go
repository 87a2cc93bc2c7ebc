package testenv

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// ControlPlane starts an API server and a controller manager on loopback for
// this test alone, and returns the path of their admin kubeconfig. There is no
// kubelet or scheduler, so Pods stay Pending.
func ControlPlane(t testing.TB) (kubeconfig string) {
	t.Helper()
	p, err := startPlane(planeScript(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.stop(); err != nil {
			t.Errorf("stopping the control plane: %v", err)
		}
	})
	return p.kubeconfig
}

// SharedControlPlane is like ControlPlane, but all tests of a package get the
// same one. It starts on first need and ends with the test process.
func SharedControlPlane(t testing.TB) (kubeconfig string) {
	t.Helper()
	script := planeScript(t)
	// Beside a build, a sync can stall the API server for longer than a Lease lasts.
	shared.once.Do(func() { shared.plane, shared.err = startPlane(script, "ETCD_UNSAFE_NO_FSYNC=true") })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.plane.kubeconfig
}

var shared struct {
	once  sync.Once
	plane *plane
	err   error
}

// A plane runs until the script's standard input is closed, which the system
// does for us if the test process dies.
type plane struct {
	kubeconfig string
	script     *exec.Cmd
	stdin      io.Closer
}

func planeScript(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "openssl", "ps"} {
		Tool(t, name)
	}
	return filepath.Join(Root(t), "hack", "control-plane")
}

func startPlane(script string, variables ...string) (*plane, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(script, "hold")
	cmd.Env, cmd.Stderr = append(cmd.Environ(), variables...), &stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &plane{script: cmd, stdin: stdin}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		err = p.stop()
		return nil, fmt.Errorf("the control plane did not start: %w\n%s", err, &stderr)
	}
	p.kubeconfig = strings.TrimSpace(line)
	return p, nil
}

func (p *plane) stop() error { return errors.Join(p.stdin.Close(), p.script.Wait()) }

// NextSecond waits until new objects get a later creation time than those so far.
// Creation times have whole seconds, and gc spares every generation that ties for newest.
func NextSecond() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }
