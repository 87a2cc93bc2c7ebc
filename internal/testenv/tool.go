// Package testenv gives tests the real things: other programs, our own
// binaries and image, an API server, and a scratch workspace to run them in.
//
// A test that needs something that is not installed is skipped with a message.
// When CI=true it fails instead.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// startDir is read before any test can change directory.
var startDir, _ = os.Getwd()

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod in or above %q", startDir)
	return ""
}

// Tool returns the path of a program, from .tools/bin or else PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{filepath.Join(toolsDir(t), name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Lacks(t, name)
	return ""
}

// Lacks skips a test because something is not installed, or fails it in CI.
func Lacks(t testing.TB, name string) {
	t.Helper()
	missing := name + " is not installed; run `make tools`, and see e2e/README.md"
	if os.Getenv("CI") == "true" {
		t.Fatal(missing)
	}
	// The message of Skip alone is shown only with -v.
	fmt.Fprintf(os.Stderr, "SKIPPED %s: %s\n", t.Name(), missing)
	t.Skip(missing)
}

func toolsDir(t testing.TB) string {
	t.Helper()
	return filepath.Join(Root(t), ".tools", "bin")
}
