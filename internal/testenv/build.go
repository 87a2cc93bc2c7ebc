package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Binary returns the path of "mintage", "kubectl-mintage" or another program
// that the Makefile puts in bin/, built from the checkout on first need.
func Binary(t testing.TB, name string) string {
	t.Helper()
	makeOnce(t, "bin/"+name)
	return filepath.Join(Root(t), "bin", name)
}

// Image returns the name of the function's image, built into podman's storage
// on first need. A Workspace has the settings to run it.
func Image(t testing.TB) string {
	t.Helper()
	Tool(t, "podman")
	Tool(t, "runc")
	makeOnce(t, "image")
	return "localhost/mintage:dev"
}

// made holds a func() error for each target that a test has asked for.
var made sync.Map

// makeOnce leaves building to the Makefile, so that tests run what users get
// and share one set of compiled packages.
func makeOnce(t testing.TB, target string) {
	t.Helper()
	program, root, tools := Tool(t, "make"), Root(t), toolsDir(t)
	build, _ := made.LoadOrStore(target, sync.OnceValue(func() error { return runMake(program, root, tools, target) }))
	if err := build.(func() error)(); err != nil {
		t.Fatal(err)
	}
}

func runMake(program, root, tools, target string) error {
	if err := dependOnCheckout(root); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(root, "bin"), 0o755); err != nil {
		return err
	}
	// go test runs several packages at once, and each may ask for the target.
	lock := flock.New(filepath.Join(root, "bin", "."+filepath.Base(target)+".lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	cmd := exec.Command(program, "-C", root, target, "ENGINE=podman", "TAG=dev")
	cmd.Env = append(os.Environ(), "PATH="+tools+string(filepath.ListSeparator)+os.Getenv("PATH"))
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("make %s: %w\n%s", target, err, output)
	}
	return nil
}

// dependOnCheckout lists every folder of the checkout. go test notices that,
// and so doesn't reuse a passed result after a source file has changed.
func dependOnCheckout(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		if os.IsNotExist(err) {
			return nil
		}
		return err
	})
}
