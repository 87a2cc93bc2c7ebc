package gitref

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/display"
	"mintage.dev/mintage/internal/system"
)

// git runs the user's git in a folder.
type git struct {
	sys          system.System
	program, dir string
}

// command returns a git that runs no other program and opens no socket. The
// commands used here apply no filters and call no hooks. That leaves the file
// system monitor, a partial clone's fetch, and a bare repository that was
// committed inside another to bring a config of its own.
func (g git) command(ctx context.Context, args ...string) *exec.Cmd {
	settings := []string{"-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit", "--no-optional-locks", "--literal-pathspecs"}
	cmd := exec.CommandContext(ctx, g.program, slices.Concat(settings, args)...)
	cmd.Dir = g.dir
	cmd.Env = slices.DeleteFunc(slices.Clone(g.sys.Environ), func(variable string) bool {
		// In a hook these are set, and may be relative to another folder.
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "LC_ALL=C")
	return cmd
}

// output returns what a command prints. Its error is git's own message.
func (g git) output(ctx context.Context, args ...string) (string, error) {
	printed, err := g.command(ctx, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", failure(exit.Stderr, err)
	}
	return string(printed), err
}

func failure(stderr []byte, err error) error {
	line, _, _ := bytes.Cut(bytes.TrimSpace(stderr), []byte("\n"))
	return fmt.Errorf("git: %s", cmp.Or(display.Line(strings.TrimPrefix(string(line), "fatal: ")), err.Error()))
}

// records splits the output of a command that was given -z.
func records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
