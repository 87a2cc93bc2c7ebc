package command

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/duration"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/census"
	"mintage.dev/mintage/internal/cluster/status"
)

func (p *plugin) statusCommand() *cobra.Command {
	var scope census.Scope
	cmd := &cobra.Command{
		Use:   "status [KIND/NAME]",
		Short: "Show the generated objects and who holds them, or what a workload uses",
		Long: `Show the generated ConfigMaps, Secrets and SealedSecrets, what holds each, and
when the first PEM certificate in each ends. With a workload, show every
ConfigMap and Secret that it uses, could roll back to, or has used. What you may
not read is a warning. Each object has one of these states:

  in use       An object other than an old revision names it.
  rollback     Only old revisions without Pods name it.
  newest       Nothing names it, and no later generation exists.
  unused       None of these is true, so gc may collect it.
  used before  Only annotations record that the workload once used it.

The age "missing" means that the object doesn't exist. In JSON, "certificates"
has a "key" and a "notAfter" for each key that holds any.`,
		Example: `  kubectl mintage status                        # every generation in this namespace
  kubectl mintage status deployment/web         # what web uses, and has used
  kubectl mintage status configmap/app-config   # the generations of one name`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			kind, name, _ := strings.Cut(strings.Join(args, "/"), "/")
			switch {
			case len(args) > 0 && (kind == "" || name == "" || strings.Contains(name, "/")):
				return cluster.UsageErrorf("%q is not one object; write KIND/NAME, such as deployment/web", strings.Join(args, " "))
			case p.allNamespaces && scope.NamespaceOnly:
				return cluster.UsageErrorf("--namespace-only needs one namespace; leave out --all-namespaces")
			}
			client, namespace, err := p.connect()
			if err != nil {
				return err
			}
			scope.Namespace = namespace
			if len(args) > 0 {
				return p.statusOf(cmd.Context(), client, scope, kind, name)
			}
			report, err := status.Generations(cmd.Context(), client, scope)
			if err != nil {
				return err
			}
			return p.printStatus(report, "No generated objects in "+where(namespace)+".")
		},
	}
	p.addCommonFlags(cmd)
	cmd.Flags().BoolVar(&scope.IncludeKustomize, "include-kustomize", false, "also show any object whose name ends in its content hash")
	cmd.Flags().BoolVar(&scope.NamespaceOnly, "namespace-only", false, "look for holders in the one namespace alone")
	return cmd
}

func (p *plugin) statusOf(ctx context.Context, client *cluster.Client, scope census.Scope, kindName, name string) error {
	kind, err := p.resolveKind(kindName)
	if err != nil {
		return err
	}
	id := cluster.ID{Group: kind.Group, Kind: kind.Name, Namespace: scope.Namespace, Name: name}
	if id.Provides().IsConfig() {
		report, err := status.Generations(ctx, client, scope)
		if err != nil {
			return err
		}
		report.Rows = slices.DeleteFunc(report.Rows, func(row status.Row) bool {
			return row.Kind != id.Kind && row.Provides().Kind != id.Kind || row.Name != name && row.Plain != name
		})
		return p.printStatus(report, fmt.Sprintf("No generation of %s in %s.", id, where(scope.Namespace)))
	}
	if kind.Namespaced && p.allNamespaces {
		return cluster.UsageErrorf("%s is in one namespace; name it with --namespace instead of --all-namespaces", id)
	}
	report, err := status.Workload(ctx, client, kind, id)
	if err != nil {
		return err
	}
	// What it uses may lie in other namespaces.
	p.allNamespaces = slices.ContainsFunc(report.Rows, func(row status.Row) bool { return row.Namespace != scope.Namespace })
	return p.printStatus(report, id.String()+" uses no ConfigMap or Secret.")
}

// resolveKind takes a kind as kubectl does: singular, plural or short, with or without its group.
func (p *plugin) resolveKind(name string) (cluster.Kind, error) {
	mapper, err := p.kube.ToRESTMapper()
	if err != nil {
		return cluster.Kind{}, err
	}
	kind, err := mapper.KindFor(schema.ParseGroupResource(strings.ToLower(name)).WithVersion(""))
	if meta.IsNoMatchError(err) {
		return cluster.Kind{}, fmt.Errorf("the cluster has no kind %q; see kubectl api-resources", name)
	}
	if err != nil {
		return cluster.Kind{}, err
	}
	mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return cluster.Kind{}, err
	}
	return cluster.Kind{
		Group: kind.Group, Version: kind.Version, Name: kind.Kind, Resource: mapping.Resource.Resource,
		Namespaced: mapping.Scope.Name() == meta.RESTScopeNameNamespace,
	}, nil
}

func (p *plugin) printStatus(report *status.Report, ifEmpty string) error {
	t := newTable("KIND", "NAME", "GENERATION", "AGE", "STATE", "HELD BY")
	withCertificates := slices.ContainsFunc(report.Rows, func(row status.Row) bool { return len(row.Certificates) > 0 })
	if withCertificates {
		t.header = append(t.header, "CERTIFICATE ENDS")
	}
	for _, row := range report.Rows {
		age := ""
		if row.Missing {
			age = "missing"
		} else if !row.Created.IsZero() {
			age = duration.HumanDuration(max(0, p.sys.Now().Sub(row.Created)))
		}
		cells := []string{row.Kind, row.Plain, row.Generation, age, string(row.State), row.HeldBy}
		if withCertificates {
			cells = append(cells, firstEnd(row.Certificates, p.sys.Now()))
		}
		t.add(row.Namespace, cells...)
	}
	if len(report.Rows) == 0 {
		p.summarize("%s", ifEmpty)
	}
	return p.print(report, t, report.Warnings)
}

// firstEnd describes the earliest of some expiries, such as "2027-03-01 (tls.crt, in 66d)".
func firstEnd(expiries []cluster.Expiry, now time.Time) string {
	if len(expiries) == 0 {
		return ""
	}
	first := slices.MinFunc(expiries, func(a, b cluster.Expiry) int { return a.NotAfter.Compare(b.NotAfter) })
	when := "in " + duration.HumanDuration(first.NotAfter.Sub(now))
	if first.NotAfter.Before(now) {
		when = "expired " + duration.HumanDuration(now.Sub(first.NotAfter)) + " ago"
	}
	return fmt.Sprintf("%s (%s, %s)", first.NotAfter.Format(time.DateOnly), first.Key, when)
}
