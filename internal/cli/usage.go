package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// usageError is a command line that makes no sense.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// markUsageErrors makes usage errors of what cobra refuses, in cmd and below.
func markUsageErrors(cmd *cobra.Command) {
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	if !cmd.Runnable() {
		// Left alone, cobra answers a mistyped subcommand with help and status 0.
		cmd.Args = cobra.ArbitraryArgs
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return unknownCommand(cmd, args[0])
			}
			return cmd.Help()
		}
	}
	checkArgs := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		var err error
		if checkArgs != nil {
			err = checkArgs(cmd, args)
		}
		if err != nil && !errors.As(err, new(usageError)) { // cobra's own words only count the arguments
			err = fmt.Errorf("%w; write it as: %s", err, cmd.UseLine())
		}
		if err == nil {
			err = cmd.ValidateRequiredFlags()
		}
		if err == nil {
			err = cmd.ValidateFlagGroups()
		}
		if err != nil {
			return usageError{err}
		}
		return nil
	}
	for _, sub := range cmd.Commands() {
		markUsageErrors(sub)
	}
}

var clusterCommands = []string{"check", "controller", "gc", "status"}

func unknownCommand(cmd *cobra.Command, name string) error {
	if slices.Contains(clusterCommands, name) {
		return usageErrorf(`unknown command %q; the program kubectl-mintage has it, as "kubectl mintage %[1]s"`, name)
	}
	var below []string
	for _, group := range cmd.Commands() {
		if sub, _, err := group.Find([]string{name}); err == nil && sub != group {
			below = append(below, group.Name()+" "+name)
		}
	}
	if len(below) > 0 {
		return usageErrorf("unknown command %q; did you mean %s?", name, strings.Join(below, " or "))
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(name); len(near) > 0 {
		return usageErrorf("unknown command %q; did you mean %s?", name, strings.Join(near, " or "))
	}
	return usageErrorf("unknown command %q", name)
}

// nonEmpty is a flag that refuses "", so that an unset variable in a script
// doesn't pass for leaving the flag out.
type nonEmpty string

func (s *nonEmpty) String() string { return string(*s) }
func (s *nonEmpty) Type() string   { return "string" }

func (s *nonEmpty) Set(value string) error {
	if *s = nonEmpty(value); value == "" {
		return errors.New("give it a value, or leave it out")
	}
	return nil
}
