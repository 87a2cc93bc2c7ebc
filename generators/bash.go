package generators

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/mint"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

const (
	bashSource     = "bash"
	commandTimeout = 60 * time.Second
)

func init() { implement(bashEntry) }

// CommandOf returns what a bash entry of a generator would run, for approval.
func CommandOf(sys system.System, g Generator, b spec.Bash, files *Files) (allow.Command, error) {
	command := allow.Command{Exec: b.Exec, File: b.File, Variables: variablesOf(&b)}
	if b.File == "" {
		return command, nil
	}
	path := scriptPath(sys, g, b.File, files)
	script, err := files.readAbs(path)
	// lok8s's projects keep their scripts under PATH_BASE, above the kustomization.
	if base := sys.Getenv("PATH_BASE"); g.Lok8s && base != "" && errors.Is(err, errOutside) {
		project := OpenFiles(sys.Abs(base), "")
		defer func() { _ = project.Close() }()
		script, err = project.readAbs(path)
	}
	command.Script = script
	return command, files.explain(b.File, err) // a variable's value may be secret
}

// scriptPath returns where a script is. lok8s expands variables in its path.
func scriptPath(sys system.System, g Generator, written string, files *Files) string {
	if g.Lok8s {
		written = os.Expand(written, sys.Getenv)
	}
	return files.abs(g.Dir, written)
}

// variablesOf says which value each variable gets. Approvals depend on this text.
func variablesOf(b *spec.Bash) (lines []string) {
	for _, ref := range b.SecretRef {
		id, which := targetOf(ref).Normal(), "value"
		if ref.Previous {
			which = "previous value"
		}
		lines = append(lines, fmt.Sprintf("%s=<the %s of %s/%s/%s>", ref.Key, which, id.Name, id.Namespace, id.Key))
	}
	return lines
}

func commandPin(b *spec.Bash) string { return allow.Command{Exec: b.Exec, File: b.File}.Pin() }

// command is a bash entry with the values of its variables.
type command struct {
	*spec.Bash
	inputs  []value
	environ []string
}

// commandRun tells a command from all others of the run.
type commandRun struct {
	entry   *spec.Bash
	environ string
}

func bashEntry(b *spec.Bash) entry {
	return entry{minted: !b.Update, outside: true, dictates: commandPin(b) + strings.Join(variablesOf(b), ""), resolve: single(func(t *task) (value, error) {
		c := command{Bash: b}
		for _, ref := range b.SecretRef {
			v, err := input(t, ref)
			if err != nil {
				return value{}, t.blocked(err)
			} else if bytes.IndexByte(v.Bytes, 0) >= 0 {
				return value{}, fmt.Errorf("the value for %s has a zero byte, which a variable can't hold; refer to one in hex or base64", ref.Key)
			}
			c.inputs, c.environ = append(c.inputs, v), append(c.environ, ref.Key+"="+string(v.Bytes))
		}
		resolve := c.storedOutput
		if b.Update && !t.Sys.InImage() {
			resolve = c.freshOutput
		}
		output, err := resolve(t)
		return valueOf(output).madeFrom(c.inputs...), err
	})}
}

func (c command) freshOutput(t *task) (store.Value, error) {
	printed, err := c.runOnce(t)
	if err != nil {
		return store.Value{}, err
	}
	output, err := t.update(c.Key, bashSource, printed)
	if err != nil || t.Frozen {
		return output, err
	}
	return output, t.Store.CommandPins().Set(output.ID, commandPin(c.Bash))
}

func (c command) request(t *task) store.Request {
	request := store.Request{Source: bashSource}
	if c.Update {
		return request
	}
	for i, v := range c.inputs {
		in := v.asInput()
		in.Bytes = []byte(c.environ[i]) // it matters which variable has the value
		request.Inputs = append(request.Inputs, in)
	}
	// A script that can't be read matters only if it has to run.
	if command, err := CommandOf(t.Sys, t.owner.Generator, *c.Bash, t.Files); err == nil {
		request.Recipe = fmt.Appendf(nil, "%s %s %s %x %x", c.Output, c.Encode, c.Newline, c.Exec, command.Script)
	}
	return request
}

func (c command) storedOutput(t *task) (store.Value, error) {
	request, run := c.request(t), func() ([]byte, error) { return c.runOnce(t) }
	output, err := t.obtain(c.Key, request, run)
	if err == nil && output.InputsChanged {
		output, err = t.renew(output, request, run)
	}
	if err != nil || output.Outdated { // the pin is that of the newest value
		return output, err
	}
	pin, err := t.Store.CommandPins().Get(t.id(c.Key))
	if err != nil {
		return output, err
	}
	if !output.Minted && pin != "" && pin != commandPin(c.Bash) {
		output, err = t.renew(output, request, run)
		if err != nil {
			return output, fmt.Errorf("the command is not the one that made the stored value: %w", err)
		}
	}
	switch {
	case output.Minted:
		err = t.Store.CommandPins().Set(t.id(c.Key), commandPin(c.Bash))
	case c.Update:
		t.warnf("the image has no shell, so the stored value of %s is used in spite of update: true; use the mintage binary to bring it up to date", output.ID)
	case output.RecipeChanged:
		t.drifted(output.ID, "came from another script or other options")
	case output.Source != bashSource && slices.ContainsFunc(c.inputs, func(v value) bool { return v.origin.ID.Key == "" }):
		// The store has no record of its inputs, and sees a change only in those that it holds.
		t.drifted(output.ID, "was set or imported, so it can't follow an input that is not stored")
	}
	return output, err
}

// runOnce runs the command, unless an earlier pass of this run did.
func (c command) runOnce(t *task) ([]byte, error) {
	if t.Preview && !t.Sys.InImage() {
		return c.standInOutput(t)
	}
	run := commandRun{c.Bash, strings.Join(c.environ, "\x00")}
	result, ok := t.Memory.outputs[run]
	if !ok {
		result.bytes, result.err = c.runApproved(t)
		t.Memory.outputs[run] = result
	}
	return result.bytes, result.err
}

// standInOutput is the output in a preview. A command that runs every time is
// taken to print what it printed last, unless it reads a new value.
func (c command) standInOutput(t *task) ([]byte, error) {
	if c.Update && !slices.ContainsFunc(c.inputs, func(v value) bool { return v.origin.Minted }) {
		if last, err := t.Store.Get(t.id(c.Key)); !errors.Is(err, store.ErrMissing) {
			return last.Bytes, err
		}
	}
	return standIn(t)
}

func (c command) runApproved(t *task) ([]byte, error) {
	if t.Sys.InImage() {
		return nil, fmt.Errorf("the image has no shell to run the command; render once with the mintage binary, or store the value with %s", t.Store.Hints().Entry("set", t.id(c.Key)))
	}
	command, err := CommandOf(t.Sys, t.owner.Generator, *c.Bash, t.Files)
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

	args := []string{"-c", "--", c.Exec}
	if c.File != "" {
		args = []string{"--", scriptPath(t.Sys, t.owner.Generator, c.File, t.Files)}
	}
	printed, err := shell.Command{
		Args: args, Dir: dir, Env: c.environ, Timeout: commandTimeout,
		Stdout: c.Output != spec.OutputStderr,
		Stderr: c.Output == spec.OutputStderr || c.Output == spec.OutputCombined,
	}.Run(t.owner.resolver.ctx, t.Sys)
	if err != nil && strings.Contains(command.Need().Text, "mintage ") {
		err = fmt.Errorf("%w. This run holds the store's lock, so the command can't change the store or see its new values; pass values in with secretRef", err)
	}
	if err != nil {
		return nil, err
	}
	return shapeOutput(printed, c.Bash)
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
