package cli

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/refs/crd"
	"mintage.dev/mintage/internal/report"
)

func (a *app) referencesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "references FILE...",
		Short: "Suggest references rows from CustomResourceDefinitions",
		Long: `Read CustomResourceDefinitions, and print a references row for each field that seems to hold
the name of a ConfigMap or Secret and that Mintage doesn't know yet. FILE may also be a folder,
or - for standard input. Resources of other kinds are ignored.

The rows are guesses from each field's name, neighbours and description. Review them, then paste
them into a config. Remove any row for an object that the operator writes: it must keep its name.`,
		Example: "  mintage references config/crd/bases/*.yaml\n  kubectl get crd widgets.example.com -o yaml | mintage references -",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			var log report.Log
			var definitions []*crd.Definition
			for _, name := range args {
				definitions = append(definitions, a.definitionsIn(name, &log)...)
			}
			if err := a.finish(&log); err != nil {
				return err
			}
			if len(definitions) == 0 {
				return errors.New("the input has no CustomResourceDefinition; " +
					"give the files that install the operator, or the output of kubectl get crd NAME -o yaml")
			}
			_, err := io.WriteString(a.stdout, crd.Rows(definitions, &refs.Table{}))
			return err
		},
	}
}

// definitionsIn returns the CustomResourceDefinitions in a file or folder.
func (a *app) definitionsIn(name string, log *report.Log) (definitions []*crd.Definition) {
	var items []*yaml.RNode
	path := a.sys.Abs(name)
	if info, err := os.Stat(path); name != "-" && err == nil && info.IsDir() {
		pkg := manifest.Load(path, path, log)
		log.Add(pkg.Broken...)
		items = pkg.Items
	} else {
		items, _ = a.readStream(name, "this file", log)
	}
	for _, item := range items {
		if d, ok := crd.Read(item.YNode()); ok {
			definitions = append(definitions, d)
		}
	}
	return definitions
}
