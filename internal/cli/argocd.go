package cli

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"mintage.dev/mintage/internal/host"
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
is strict, because Argo CD shows messages only after a failure. It fails if there is nothing to
print, or if the folder is a Helm chart, because Argo CD would then prune the whole application.`,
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
		} else if _, err := os.Stat(a.sys.Abs("Chart.yaml")); err == nil {
			return errors.New("this folder is a Helm chart, whose resources would be left out and pruned; " +
				"point the Application at a kustomization that lists the chart under helmCharts")
		}
		return a.renderTarget(cmd.Context(), t, nil)
	}
	return cmd
}
