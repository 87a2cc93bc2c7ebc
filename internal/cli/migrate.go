package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/display"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/migrate"
	"mintage.dev/mintage/internal/report"
)

func (a *app) migrateCommand() *cobra.Command {
	var write bool
	var kustomize kustomizeFlags
	options := migrate.Options{Flags: job.Job{Sys: a.sys}}
	cmd := &cobra.Command{
		Use:   "migrate DIR",
		Short: "Show how a repository's generators and SOPS Secrets would move to Mintage, or move them",
		Long: `Migrate shows how it would move the kustomizations under DIR to Mintage, and --write does it.

kustomize's generator lists become configs. SOPS-encrypted Secret manifests, and the configs of
ksops and SopsSecretGenerator, become generators with supplied keys. Their values go into encrypted
stores for the age recipients that the files had, one for each environment and set of recipients.
That takes the sops program and one of those keys. In a folder that Flux builds, the Secrets become
sealed output and the generator lists stay.

It builds every kustomization that is affected before and after. If an object would differ in more
than Mintage's marks, it says where and writes nothing. What it can't move, it leaves and lists.`,
		Example: `  mintage migrate .
  mintage migrate overlays/prod --write`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var log report.Log
			options.Kustomize = kustomize.build
			m := migrate.Plan(cmd.Context(), args[0], options, &log)
			if err := a.finish(&log); err != nil {
				return err
			}
			if write {
				if err := m.Write(cmd.Context()); err != nil {
					return err
				}
			}
			a.printMigration(m, write)
			return nil
		},
	}
	cmd.Flags().BoolVar(&write, "write", false, "change the files and create the stores")
	cmd.Flags().BoolVar(&options.Fetch, "fetch", false, "fetch remote bases; without it, what is built with one is left")
	cmd.Flags().StringVar(&options.Flags.Identity, "identity", "", "open the SOPS files with the age or SSH key in `FILE`")
	kustomize.addBuildFlags(cmd.Flags())
	return cmd
}

func (a *app) printMigration(m *migrate.Migration, written bool) {
	name := func(path string) string { return migrate.Name(a.sys, path) }
	remark := func(r migrate.Remark) string { return name(r.Path) + ": " + r.Text }
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(a.stdout, "%s:\n  %s\n\n", title, strings.Join(linesOf(lines, display.Line), "\n  "))
		}
	}
	section("Moves", linesOf(m.Moves, func(v migrate.Move) string {
		return fmt.Sprintf("%s, from %s to %s", v.Object, name(v.From), name(v.To))
	}))
	section("New encrypted stores", linesOf(m.Stores, func(s *migrate.Store) string {
		return fmt.Sprintf("%s, for %s", name(s.Dir), strings.Join(s.Recipients, ", "))
	}))
	section("Files", linesOf(m.Files, func(f migrate.File) string { return string(f.Action) + " " + name(f.Path) }))
	section("Sealed output for Flux, which these commands write again after a change", linesOf(m.Seals, func(s migrate.Seal) string { return s.Command(name) }))
	section("No longer read, and yours to delete once the stores are committed", linesOf(m.Unread, name))
	section("Left as it is", linesOf(m.Left, remark))
	section("Note", linesOf(m.Notes, remark))

	if len(m.Moves) == 0 {
		fmt.Fprintln(a.stdout, "There is nothing that can be moved.")
		return
	}
	fmt.Fprintf(a.stdout, "Built %s before and after: no name, value or pod template differs.\n", display.Count(m.Checked, "kustomization"))
	if m.NeedsMintage() {
		fmt.Fprintln(a.stdout, `After the move, build with "mintage render -k DIR" or "kustomize build --enable-alpha-plugins --enable-exec DIR",`+
			"\nin every pipeline and in Argo CD too. Without --enable-exec, kustomize may skip Mintage in silence.")
	}
	if !written {
		fmt.Fprintln(a.stdout, "Nothing was written. Add --write to make the move.")
	}
}

func linesOf[T any](items []T, line func(T) string) (lines []string) {
	for _, item := range items {
		lines = append(lines, line(item))
	}
	return lines
}
