package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/kustomization"
)

func (a *app) argoCDCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "argocd",
		Short: "Run as a config management plugin of Argo CD",
		Long: `Argocd renders the working directory for Argo CD: its kustomization if it has one, and otherwise
its manifests. Resources that write no namespace are in the Application's destination namespace.
The default store is .mintage/store in the rendered folder, in the image too.

The run is frozen, because a value minted in Argo CD's copy of the repository would be lost. It
is strict, because Argo CD shows messages only after a failure. Argo CD prunes what the output
lacks, so the run also fails if there is nothing to print, if the folder has a Helm chart or Jsonnet
files and no kustomization, or if MINTAGE_SECRETS is set.`,
	}
	t := a.newTarget(cmd)
	t.onlyPrints("kustomize", "strict", "frozen")
	cmd.Args = cobra.NoArgs
	t.adjust = func(j *job.Job) {
		j.Host, j.Strict, j.Frozen = host.ArgoCD, true, true
		j.WhyStrict = "Argo CD would hide these warnings; fix what they report"
		j.Target = []string{cmp.Or(a.sys.Getenv("ARGOCD_APP_SOURCE_PATH"), ".")}
		if t.isKustomization() {
			j.Target = append([]string{"-k"}, j.Target...)
		}
		if j.Namespace != "" {
			j.Target = append(j.Target, "-n", j.Namespace)
		}
	}
	t.refusesEmpty = true
	t.kustomize.alwaysAllowed = true // one plugin serves every application
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		a.sys = a.sys.OutsideImage() // the repository is not mounted at the image's paths
		t.job.Sys, t.job.Namespace = a.sys, cmp.Or(t.job.Namespace, a.sys.Getenv("ARGOCD_APP_NAMESPACE"))
		if kustomization.Is(a.sys.Dir) {
			t.kustomize.folder = "."
		}
		if err := refuseIncompleteOutput(t); err != nil {
			return err
		}
		return a.renderTarget(cmd.Context(), t, nil)
	}
	return cmd
}

// refuseIncompleteOutput fails if the output would lack resources, which Argo CD would prune.
func refuseIncompleteOutput(t *target) error {
	has := func(pattern string) bool {
		files, _ := fs.Glob(os.DirFS(t.job.Sys.Dir), pattern)
		return len(files) > 0 && !t.isKustomization()
	}
	switch {
	case !input.OutputsSecrets(t.job):
		return errors.New("with MINTAGE_SECRETS or a LOK8S_SECRETS variable set, the real Secrets would be left out and pruned; unset them in the sidecar")
	case has("Chart.yaml"):
		return errors.New("this folder is a Helm chart, whose resources would be left out and pruned; " +
			"point the Application at a kustomization that lists the chart under helmCharts")
	case has("*.jsonnet"):
		return errors.New("this folder has Jsonnet files, whose resources would be left out and pruned; " +
			"give them an Application of their own, or if they are data for a ConfigMap, move them to a subfolder")
	}
	return nil
}
