package generators

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"time"

	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

const (
	bashSource     = "bash"
	commandTimeout = 60 * time.Second
)

// CommandOf returns what a bash entry of a generator would run, for approval.
func CommandOf(g Generator, b spec.Bash, files *Files) (allow.Command, error) {
	command := allow.Command{Exec: b.Exec, File: b.File}
	var err error
	if b.File != "" {
		command.Script, err = files.read(g.Dir, b.File)
	}
	return command, err
}

func init() { implement(bashEntry) }

func bashEntry(b *spec.Bash) entry {
	return entry{minted: !b.Update, outside: true, dictates: pinOf(b), resolve: single(func(t *task) (value, error) {
		if b.Update && !t.Sys.InImage() {
			return storedValue(freshOutput(t, b))
		}
		return storedValue(storedOutput(t, b))
	})}
}

func pinOf(b *spec.Bash) string { return allow.Command{Exec: b.Exec, File: b.File}.Pin() }

func freshOutput(t *task, b *spec.Bash) (store.Value, error) {
	printed, err := runOnce(t, b)
	if err != nil {
		return store.Value{}, err
	}
	output, err := t.update(b.Key, bashSource, printed)
	if err != nil || t.Frozen {
		return output, err
	}
	return output, t.Store.SetPin(output.ID, pinOf(b))
}

func storedOutput(t *task, b *spec.Bash) (store.Value, error) {
	// A script that can't be read matters only if it has to run.
	command, unread := CommandOf(t.owner.Generator, *b, t.Files)
	request := store.Request{Source: bashSource}
	if unread == nil && !b.Update {
		request.Recipe = fmt.Appendf(nil, "%s %s %s %x %x", b.Output, b.Encode, b.Newline, b.Exec, command.Script)
	}
	run := func() ([]byte, error) { return runOnce(t, b) }
	output, err := t.obtain(b.Key, request, run)
	if err != nil || output.Outdated { // the pin is that of the newest value
		return output, err
	}
	pin, err := t.Store.Pin(t.id(b.Key))
	if err != nil {
		return output, err
	}
	if !output.Minted && pin != "" && pin != pinOf(b) {
		output, err = t.renew(output, request, run)
		if err != nil {
			return output, fmt.Errorf("the command is not the one that made the stored value: %w", err)
		}
	}
	switch {
	case output.Minted:
		err = t.Store.SetPin(t.id(b.Key), pinOf(b))
	case b.Update:
		t.warnf("the image has no shell, so the stored value of %s is used in spite of update: true; use the mintage binary to bring it up to date", output.ID)
	case output.RecipeChanged:
		t.drifted(output.ID, "came from another script or other options")
	}
	return output, err
}

// runOnce runs a command, unless an earlier pass of this run did.
func runOnce(t *task, b *spec.Bash) ([]byte, error) {
	if t.Preview && !t.Sys.InImage() {
		return standInOutput(t, b)
	}
	result, ok := t.Memory.outputs[b]
	if !ok {
		result.bytes, result.err = runApproved(t, b)
		t.Memory.outputs[b] = result
	}
	return result.bytes, result.err
}

// standInOutput is a command's output in a preview. One that runs every time is
// taken to print what it printed last.
func standInOutput(t *task, b *spec.Bash) ([]byte, error) {
	if b.Update {
		if last, err := t.Store.Get(t.id(b.Key)); !errors.Is(err, store.ErrMissing) {
			return last.Bytes, err
		}
	}
	standIn := make([]byte, 16)
	_, err := io.ReadFull(t.Sys.Rand, standIn)
	return hex.AppendEncode(nil, standIn), err
}

func runApproved(t *task, b *spec.Bash) ([]byte, error) {
	if t.Sys.InImage() {
		return nil, fmt.Errorf("the image has no shell to run the command; render once with the mintage binary, or store the value with `mintage store set %s`", arguments(t.id(b.Key)))
	}
	command, err := CommandOf(t.owner.Generator, *b, t.Files)
	if err != nil {
		return nil, err
	}
	approvals, err := allow.Open(t.Sys, t.Files.root)
	if err != nil {
		return nil, err
	}
	dir := t.Files.abs(t.owner.Dir, ".")
	if !approvals.Allows(dir, command.Need()) {
		return nil, fmt.Errorf("the command is new or has changed, and was not run; read and approve it with `%s`", allow.Hint(t.Sys, dir))
	}

	args := []string{"-c", "--", b.Exec}
	if b.File != "" {
		args = []string{"--", t.Files.abs(t.owner.Dir, b.File)}
	}
	printed, err := shell.Command{
		Args: args, Dir: dir, Timeout: commandTimeout,
		Stdout: b.Output != spec.OutputStderr,
		Stderr: b.Output == spec.OutputStderr || b.Output == spec.OutputCombined,
	}.Run(t.owner.resolver.ctx, t.Sys)
	if err != nil {
		return nil, err
	}
	return shapeOutput(printed, b)
}

func shapeOutput(printed []byte, b *spec.Bash) ([]byte, error) {
	// A line break alone, as from echo "$UNSET", is no value in any encoding.
	if len(bytes.TrimRight(printed, "\r\n")) == 0 {
		return nil, errors.New("the command printed nothing; make it print the value, or set output to the stream that has it")
	}
	output := mint.Encode(printed, b.Encode)
	if b.Newline != spec.NewlineKeep {
		output = bytes.TrimRight(output, "\r\n")
	}
	if b.Newline == spec.NewlineEnsure {
		output = append(output, '\n')
	}
	return output, nil
}
