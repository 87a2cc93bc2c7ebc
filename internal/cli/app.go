// Package cli holds the commands of mintage.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/display"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/system"
)

// The exit statuses.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
	// exitFindings answers --exit-code.
	exitFindings = 3
)

// stdinName stands for a file's name in messages.
const stdinName = "standard input"

// app is what a command may use of its process.
type app struct {
	sys            system.System
	stdin          io.Reader
	stdout, stderr io.Writer
	// isUnheard says that nobody sees stderr unless the command fails.
	isUnheard bool
}

// Main runs the process's command line and returns its exit status.
func Main() int {
	tuneCollector()
	return Run(system.Real(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// Run is Main in any surroundings, such as a test's with another clock.
func Run(sys system.System, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if isTerminal(stderr) {
		sys.Progress = stderr
	}
	return (&app{sys: sys, stdin: stdin, stdout: stdout, stderr: stderr}).run(args)
}

func (a *app) run(args []string) int {
	if len(args) == 0 && !a.stdinIsTerminal() {
		// Hosts call us so on every render, and need none of the commands.
		return a.exitStatus(a.runFunction(context.Background(), &job.Job{Sys: a.sys}))
	}
	if len(args) > 0 && args[0] == postRenderName {
		return a.runUnderHelm(args)
	}
	return a.execute(args)
}

func (a *app) execute(args []string) int {
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	markUsageErrors(root)

	cmd, err := root.ExecuteC()
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(a.stderr, "error: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	return a.exitStatus(err)
}

// exitStatus prints an error that has not been printed yet.
func (a *app) exitStatus(err error) int {
	if err == nil {
		return exitDone
	}
	if errors.Is(err, errFindings) {
		return exitFindings
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintf(a.stderr, "error: %v\n", err)
	}
	return exitFailed
}

// errReported fails a command whose problems have been printed.
var errReported = errors.New("the run failed")

// errFindings ends a command that found what --exit-code asks about.
var errFindings = errors.New("there are findings")

// finish prints a log, and returns an error if the log holds one.
func (a *app) finish(log *report.Log) error {
	log.Print(a.stderr)
	if log.Failed() {
		return errReported
	}
	return nil
}

// readStream returns the resources in a file of any name, in a pipe, or for "-" on
// standard input, and what messages call that. what describes a file that can't be read.
func (a *app) readStream(path, what string, log *report.Log) (items []*yaml.RNode, name string) {
	if path == "-" {
		return manifest.LoadStream(stdinName, a.stdin, log).Items, stdinName
	}
	file, err := os.Open(a.sys.Abs(path))
	if err != nil {
		log.Errorf(report.Place{File: path}, "cannot read %s: %v; check the path", what, errors.Unwrap(err))
		return nil, path
	}
	defer file.Close()
	return manifest.LoadStream(path, file, log).Items, path
}

func (a *app) stdinIsTerminal() bool { return isTerminal(a.stdin) }

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// terminal says whether standard output takes colours.
func (a *app) terminal() display.Terminal {
	return display.Terminal{Coloured: isTerminal(a.stdout) && a.sys.Getenv("NO_COLOR") == "" && a.sys.Getenv("TERM") != "dumb"}
}
