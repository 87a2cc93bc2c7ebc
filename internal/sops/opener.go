package sops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/parallel"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/text"
)

// atOnce is how many sops run together on few cores. They mostly wait for a
// key service.
const atOnce = 8

// The exit statuses of sops that have a cause to name.
const (
	exitBadMAC      = 24
	exitBadValue    = 25
	exitMACMismatch = 51
	exitNoKey       = 128
)

// Opener decrypts files, each once. It is not safe for concurrent use.
type Opener struct {
	Sys system.System
	// Root is the folder of the package, as for allow.Open.
	Root string
	// Identity is the file given as --identity, if any.
	Identity string

	opened map[input]Result
}

type input struct {
	format Format
	text   string
}

// Request is a file, and the absolute folder whose approvals count for it.
type Request struct {
	*File
	Dir string
}

// Result is what "sops -d" prints for a file, or why it doesn't.
type Result struct {
	Plain []byte
	Err   error
}

// Open decrypts files in parallel, and returns their results in order. A file
// that names a key service without approval never reaches sops.
func (o *Opener) Open(ctx context.Context, requests ...Request) []Result {
	if o.opened == nil {
		o.opened = map[input]Result{}
	}
	results := make([]Result, len(requests))
	var queue []input
	for i, r := range requests {
		for _, need := range r.Needs() {
			results[i].Err = cmp.Or(results[i].Err, allow.Require(o.Sys, o.Root, r.Dir, need))
		}
		in := input{r.Format, r.text}
		if _, known := o.opened[in]; !known && results[i].Err == nil {
			o.opened[in], queue = Result{}, append(queue, in)
		}
	}
	if o.Sys.Progress != nil && len(queue) > 1 {
		// sops may ask the person for a passphrase, which an agent then remembers.
		o.decryptAll(ctx, queue[:1])
		queue = queue[1:]
	}
	o.decryptAll(ctx, queue)
	for i, r := range requests {
		if results[i].Err == nil {
			results[i] = o.opened[input{r.Format, r.text}]
		}
	}
	return results
}

func (o *Opener) decryptAll(ctx context.Context, queue []input) {
	plain := make([][]byte, len(queue))
	errs := parallel.All(max(atOnce, runtime.GOMAXPROCS(0)), len(queue), func(i int) (err error) {
		plain[i], err = o.decrypt(ctx, queue[i])
		return err
	})
	for i, in := range queue {
		o.opened[in] = Result{plain[i], errs[i]}
	}
}

// decrypt gives sops the text on standard input, so that it opens what was
// checked, and an empty config, so that it reads no .sops.yaml of the repository.
func (o *Opener) decrypt(ctx context.Context, in input) ([]byte, error) {
	program, found := o.Sys.FindProgram("sops")
	switch {
	case !found && o.Sys.InImage():
		return nil, errors.New("this image has no sops to open it with; use the image that the Dockerfile's target sops builds")
	case !found:
		return nil, errors.New("there is no sops on PATH to open it with; install it from https://getsops.io")
	}
	types := []string{"--input-type", string(in.format), "--output-type", string(in.format)}
	args := slices.Concat([]string{"--config", os.DevNull, "--decrypt"}, types, []string{"/dev/stdin"})
	if runtime.GOOS == "windows" {
		args = slices.Concat([]string{"--config", os.DevNull, "decrypt"}, types)
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = o.Sys.Dir, o.environment(), strings.NewReader(in.text)
	cmd.WaitDelay = time.Second // an agent that sops started may keep the pipes open
	var plain strings.Builder
	cmd.Stdout = &plain
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, cmp.Or(ctx.Err(), explain(err))
	}
	return []byte(plain.String()), nil
}

// environment offers Mintage's identity to sops, where the user names no other.
func (o *Opener) environment() []string {
	env := append([]string{}, o.Sys.Environ...) // never nil, which would inherit
	if identity := cmp.Or(o.Identity, o.Sys.Getenv("MINTAGE_AGE_KEY_FILE")); identity != "" {
		for _, name := range []string{"SOPS_AGE_KEY_FILE", "SOPS_AGE_SSH_PRIVATE_KEY_FILE"} {
			if o.Sys.Getenv(name) == "" {
				env = append(env, name+"="+o.Sys.Abs(identity))
			}
		}
		if keys := ageKeysIn(o.Sys.Abs(identity)); keys != "" && o.Sys.Getenv("SOPS_AGE_KEY") == "" {
			env = append(env, "SOPS_AGE_KEY="+keys)
		}
	}
	return env
}

// ageKeysIn returns the plain age keys in a file, a line for each. sops itself
// refuses a file with a stray space or a byte order mark.
func ageKeysIn(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return "" // a pipe can be read only once
	}
	content, _ := os.ReadFile(file)
	decoded, _ := text.Decode(content)
	var keys []string
	for line := range strings.Lines(text.UnixLines(decoded)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "AGE-SECRET-KEY-") {
			keys = append(keys, line)
		}
	}
	return strings.Join(keys, "\n")
}

// explain goes by the exit status alone. What sops prints may hold a line of
// the file, or a digest of its values.
func explain(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return fmt.Errorf("sops could not be started: %w", err)
	}
	switch exit.ExitCode() {
	case exitNoKey:
		return errors.New(`sops has no key that opens it; give one with SOPS_AGE_KEY_FILE, or log in to its key service. "sops -d" on the file lists the keys that it tried`)
	case exitBadMAC, exitBadValue, exitMACMismatch:
		return errors.New("it was changed after sops encrypted it, and no longer opens; restore it from Git, and edit it only with sops")
	}
	return fmt.Errorf(`sops failed (%w); run "sops -d" on the file to see why, as its messages may be secret and are not shown`, err)
}
