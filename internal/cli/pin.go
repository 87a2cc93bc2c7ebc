package cli

import (
	"github.com/spf13/cobra"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/drift"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/report"
)

func (a *app) pinCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pin ONE TWO",
		Short: "Compare two renders of a chart, and print the config that pins its random values",
		Long: `Pin reads two renders of one chart with the same values. For the keys of Secrets that differ, it
prints a config that keeps their values in the store. It prints no value.

On standard error it names every other field that differs, since pinning won't settle those. It
leaves out the checksum/ annotations of Pods that use a pinned Secret, which a render replaces.`,
		Example: `  mintage pin <(helm template shop ./chart) <(helm template shop ./chart) > pins.yaml`,
		Args:    cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if args[0] == args[1] {
				return usageErrorf("ONE and TWO are the same file; render the chart twice")
			}
			table, err := refs.NewTable(nil)
			if err != nil {
				return err
			}
			var log report.Log
			one, two := a.readRender(args[0], &log), a.readRender(args[1], &log)
			if log.Failed() {
				return a.finish(&log)
			}
			if secrets := drift.Compare(one, two, table, &log); len(secrets) == 0 {
				log.Infof(report.Place{}, "no value of a Secret differs, so there is nothing to pin")
			} else if err := manifest.Print(a.stdout, []*yaml.RNode{drift.PinningConfig(secrets)}); err != nil {
				return err
			}
			return a.finish(&log)
		},
	}
}

// readRender reads a file, a pipe, or for "-" standard input.
func (a *app) readRender(path string, log *report.Log) []*yaml.RNode {
	items, name := a.readStream(path, "this render", log)
	if len(items) == 0 && !log.Failed() {
		log.Errorf(report.Place{File: name}, "there are no resources; see whether the command that rendered them failed")
	}
	return items
}
