package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/discover"
	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/system"
)

func (a *app) allowCommand() *cobra.Command {
	var yes, revoke bool
	finder := discover.RequestFinder{Sys: a.sys}
	var kustomize kustomizeFlags
	cmd := &cobra.Command{
		Use:   "allow [PATH | -k DIR]",
		Short: "Approve the commands, plugins and key services that a repository names",
		Long: `Show what the configs under PATH (default ".") would run or reach as you, and record your
approval. That is the commands of bash entries, the age plugins that recipients name, the key
services that SOPS files name, and paths in Vault.

An approval covers that command, script content, plugin, key or path anywhere under PATH. It is kept
in your own config folder, so a repository can't bring one with it.

With -k it shows the configs that a kustomization runs, from whatever folder. An approval for a base
outside DIR covers that base's folder.

An approval of a command is for its exact text, with the names and references of its secretRef. A
variable such as BASH_ENV or PATH decides what runs, so read those too. It does not cover the
programs and files that the command goes on to use. Approvals are in the file mintage/allowed.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := kustomize.pathOr(args)
			if err != nil {
				return err
			}
			path = a.sys.Abs(path)
			folder := system.FolderOf(path)
			approvals, err := allow.Open(a.sys, folder)
			if err != nil {
				return err
			}
			var log report.Log
			var requests []allow.Request
			switch {
			case kustomize.folder != "":
				requests = finder.InBuild(cmd.Context(), kustomize.folder, kustomize.build, &log)
			case !revoke:
				requests = finder.Under(cmd.Context(), path, &log)
			}
			switch err := a.finish(&log); {
			case revoke:
				return errors.Join(gatekeeper{a}.revoke(approvals, folder, requests), err)
			case err != nil && (kustomize.folder == "" || len(requests) == 0):
				return err
			case len(requests) == 0:
				fmt.Fprintf(a.stdout, "no config under %s has a command, or anything else that needs approval\n", folder)
				if kustomize.folder == "" && kustomization.Is(folder) {
					fmt.Fprintf(a.stdout, "for the configs that its kustomization takes from elsewhere, run: mintage allow -k %s\n", shell.Word(folder))
				}
				return nil
			default:
				// A component may not build alone, and its configs must still be approved.
				return errors.Join(gatekeeper{a}.approve(cmd.Context(), approvals, folder, requests, yes), err)
			}
		},
	}
	kustomize.add(cmd.Flags())
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "approve without asking; needed without a terminal")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw every approval for PATH and the folders under it")
	cmd.Flags().StringVar(&finder.Root, "root", "", "folder that scripts and SOPS files must be in (default $MINTAGE_ROOT, else PATH)")
	cmd.Flags().StringVar(&finder.Store, "store", "", "the store whose recipients may name plugins (default as for render)")
	return cmd
}

// gatekeeper gives and withdraws approvals.
type gatekeeper struct{ app *app }

func (g gatekeeper) approve(ctx context.Context, approvals *allow.List, folder string, requests []allow.Request, yes bool) error {
	var unapproved []allow.Request
	for _, r := range requests {
		status := "approved before"
		if !approvals.Allows(r.Dir, r.Need) {
			status, unapproved = "new", append(unapproved, r)
		}
		if r.About != "" {
			status += ", " + r.About
		}
		fmt.Fprintln(g.app.stdout, visible(fmt.Sprintf("%s (%s)", r.At, status)))
		for line := range strings.Lines(r.Text) {
			fmt.Fprintln(g.app.stdout, "  |", visible(strings.TrimSuffix(line, "\n")))
		}
	}
	if len(unapproved) == 0 {
		fmt.Fprintln(g.app.stdout, "nothing new to approve")
		return nil
	}
	folders := strings.Join(foldersOf(folder, unapproved), " and ")
	if !yes {
		if err := g.askToApprove(ctx, folders); err != nil {
			return err
		}
	}
	for _, r := range unapproved {
		if err := approvals.Approve(folderOf(folder, r), r.Need); err != nil {
			return err
		}
	}
	fmt.Fprintf(g.app.stdout, "approved %d under %s\n", len(unapproved), folders)
	return nil
}

// folderOf returns the folder for which a request is approved: the one that the
// user named, unless the request is a base's from outside it.
func folderOf(named string, r allow.Request) string {
	if system.Contains(named, r.Dir) {
		return named
	}
	return r.Dir
}

func foldersOf(named string, requests []allow.Request) (folders []string) {
	for _, r := range requests {
		folders = append(folders, folderOf(named, r))
	}
	return sorted.Set(folders)
}

func (g gatekeeper) askToApprove(ctx context.Context, folder string) error {
	if !g.app.stdinIsTerminal() {
		return errors.New("nothing was approved, as there is no terminal to ask on; read what is listed as new, and run again with --yes")
	}
	if !g.app.agrees(ctx, fmt.Sprintf("Let Mintage run or reach what is new, as you, whenever a config under %s is rendered?", folder)) {
		return errors.New("nothing was approved")
	}
	return nil
}

func (g gatekeeper) revoke(approvals *allow.List, named string, requests []allow.Request) error {
	for _, folder := range sorted.Set(append(foldersOf(named, requests), named)) {
		revoked, above, err := approvals.Revoke(folder)
		if err != nil {
			return err
		}
		fmt.Fprintf(g.app.stdout, "revoked %d under %s\n", revoked, folder)
		for _, wider := range above {
			fmt.Fprintf(g.app.stderr, "warning: the approvals for %s still apply here; withdraw them with `mintage allow --revoke %s`\n", wider, shell.Word(wider))
		}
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
