// Package system describes the world outside a run, so that it is passed in
// and never reached for.
package system

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// imageVariable is set by the Dockerfile.
const imageVariable = "MINTAGE_IN_IMAGE"

// InCommand is in the environment of the commands of bash entries.
const InCommand = "MINTAGE_IN_COMMAND"

// System is what a run may learn from its surroundings.
type System struct {
	// Environ holds the environment variables as KEY=value.
	Environ []string
	// Inputs holds variables that a repository has set. Only a config's "env"
	// entries read them, and no program is given them.
	Inputs []string
	// Foreign names the variables of Environ that a repository has had a host set.
	Foreign []string
	// Dir is the working directory.
	Dir string
	// Parent is the id of the process that started this one, or 0.
	Parent int
	// Kustomization is the folder of the kustomization that is being built, if any.
	Kustomization string

	Rand io.Reader
	Now  func() time.Time
	// Progress receives progress lines. It is nil unless a person is watching.
	Progress io.Writer
	// MayAsk allows asking for a passphrase or a PIN, if there is a terminal.
	MayAsk bool
	// Copy is set for a run on the files of another commit.
	Copy Copy
}

// Real returns the surroundings of this process.
func Real() System {
	dir, err := os.Getwd()
	if err != nil {
		dir = "."
	}
	return System{Environ: os.Environ(), Dir: dir, Parent: os.Getppid(), Rand: rand.Reader, Now: time.Now, MayAsk: true}
}

// LookupEnv returns a variable's value and whether it is set.
func (s System) LookupEnv(name string) (string, bool) {
	for i := len(s.Environ) - 1; i >= 0; i-- {
		key, value, _ := strings.Cut(s.Environ[i], "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// LookupInput is LookupEnv for a config's "env" entries.
func (s System) LookupInput(name string) (string, bool) {
	return System{Environ: slices.Concat(s.Environ, s.Inputs)}.LookupEnv(name)
}

// Getenv returns a variable's value, which is empty if it is not set.
func (s System) Getenv(name string) string {
	value, _ := s.LookupEnv(name)
	return value
}

// InImage reports whether the process runs in Mintage's container image.
func (s System) InImage() bool { return s.Getenv(imageVariable) != "" }

// OutsideImage returns the system without the image's own places for the root and the store.
func (s System) OutsideImage() System {
	s.Environ = append(slices.Clip(s.Environ), imageVariable+"=")
	return s
}

// WhileLocking returns the context in which to wait for a lock. A process that a
// bash entry has started soon gives up, as the run above it may hold the lock.
func (s System) WhileLocking(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.Getenv(InCommand) == "" {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, time.Second, errors.New("its lock is held, most likely by the run whose bash entry started this command; "+
		"change the store before or after the run"))
}

// Abs resolves a path against the working directory.
func (s System) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.Dir, path)
}

// FindProgram looks a program up on PATH. It passes over relative entries, which
// would let a repository bring a program of its own.
func (s System) FindProgram(name string) (path string, found bool) {
	dirs, ok := s.LookupEnv("PATH")
	if !ok && runtime.GOOS != "windows" {
		dirs = "/usr/bin:/bin"
	}
	for _, dir := range filepath.SplitList(dirs) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path, true
		}
	}
	return "", false
}

// Home returns the user's home folder, or "" if there is none.
func (s System) Home() string {
	if runtime.GOOS == "windows" {
		return s.Getenv("USERPROFILE")
	}
	return s.Getenv("HOME")
}

// ConfigDir returns the user's own config folder, or "" if there is none.
// XDG_CONFIG_HOME wins on every system, as it does for sops.
func (s System) ConfigDir() string {
	if dir := s.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return dir
	}
	switch home := s.Home(); {
	case runtime.GOOS == "windows":
		return s.Getenv("AppData")
	case home == "":
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support")
	default:
		return filepath.Join(home, ".config")
	}
}
