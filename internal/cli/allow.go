package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/report"
)

func (a *app) allowCommand() *cobra.Command {
	var yes, revoke bool
	var root string
	cmd := &cobra.Command{
		Use:   "allow [PATH]",
		Short: "Approve the commands of bash entries",
		Long: `Show the commands that the configs under PATH (default ".") would run, and record your approval.

An approval covers that command, or that script's content, anywhere under PATH. It is kept in
your own config folder, so a repository can't bring one with it.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			path := a.sys.Abs(append(args, ".")[0])
			folder := rootOf(path)
			approvals, err := allow.Open(a.sys, folder)
			if err != nil {
				return err
			}
			if revoke {
				return a.revokeCommands(approvals, folder)
			}
			var log report.Log
			commands := a.commandsUnder(path, a.sys.Abs(cmp.Or(root, a.sys.Getenv("MINTAGE_ROOT"), folder)), &log)
			if err := a.finish(&log); err != nil {
				return err
			}
			return a.approveCommands(approvals, folder, commands, yes)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "approve without asking; needed without a terminal")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw every approval for PATH and the folders under it")
	cmd.Flags().StringVar(&root, "root", "", "folder that scripts must be in (default $MINTAGE_ROOT, else PATH)")
	return cmd
}

// foundCommand is a command, and the entry that would run it.
type foundCommand struct {
	allow.Command
	at  report.Place
	dir string
}

func (a *app) commandsUnder(path, root string, log *report.Log) []foundCommand {
	files := generators.OpenFiles(root, "")
	defer func() { _ = files.Close() }()
	var found []foundCommand
	for _, config := range a.configsUnder(path, log) {
		dir := filepath.Join(rootOf(path), filepath.Dir(config.At.File))
		for _, g := range config.Generators {
			for _, b := range g.Bash {
				command, err := generators.CommandOf(generators.Generator{Generator: g, Dir: dir}, b, files)
				if err != nil {
					log.Errorf(b.At, "%v", err)
				}
				found = append(found, foundCommand{command, b.At, dir})
			}
		}
	}
	return found
}

func (a *app) approveCommands(approvals *allow.List, folder string, commands []foundCommand, yes bool) error {
	if len(commands) == 0 {
		fmt.Fprintf(a.stdout, "no config under %s has a command\n", folder)
		return nil
	}
	var unapproved []foundCommand
	for _, c := range commands {
		status := "approved before"
		if !approvals.Allows(c.dir, c.Command) {
			status, unapproved = "new", append(unapproved, c)
		}
		text := c.Exec
		if c.File != "" {
			status, text = status+", the script "+c.File, string(c.Script)
		}
		fmt.Fprintln(a.stdout, visible(fmt.Sprintf("%s (%s)", c.at, status)))
		for line := range strings.Lines(text) {
			fmt.Fprintln(a.stdout, "  |", visible(strings.TrimSuffix(line, "\n")))
		}
	}
	if len(unapproved) == 0 {
		fmt.Fprintln(a.stdout, "nothing new to approve")
		return nil
	}
	if !yes {
		if err := a.askToApprove(folder); err != nil {
			return err
		}
	}
	for _, c := range unapproved {
		if err := approvals.Approve(folder, c.Command); err != nil {
			return err
		}
	}
	fmt.Fprintf(a.stdout, "approved %d under %s\n", len(unapproved), folder)
	return nil
}

func (a *app) askToApprove(folder string) error {
	if !a.stdinIsTerminal() {
		return errors.New("nothing was approved, as there is no terminal to ask on; read the commands, and run again with --yes")
	}
	fmt.Fprintf(a.stderr, "Let the new commands run as you, whenever a config under %s is rendered? [y/N] ", folder)
	answer, _ := bufio.NewReader(a.stdin).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was approved")
	}
	return nil
}

func (a *app) revokeCommands(approvals *allow.List, folder string) error {
	revoked, above, err := approvals.Revoke(folder)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "revoked %d under %s\n", revoked, folder)
	for _, wider := range above {
		fmt.Fprintf(a.stderr, "warning: the approvals for %s still apply here; withdraw them with `mintage allow --revoke %[1]s`\n", wider)
	}
	return nil
}

// visible spells out the characters with which a command could hide part of
// itself on a terminal.
func visible(line string) string {
	var shown strings.Builder
	for line != "" {
		r, size := utf8.DecodeRuneInString(line)
		if r == '\t' || strconv.IsPrint(r) && r != utf8.RuneError {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(strconv.QuoteToASCII(line[:size]), `"`))
		}
		line = line[size:]
	}
	return shown.String()
}
