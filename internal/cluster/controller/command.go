// Package controller is the live half of Mintage: it keeps history, follows config that is edited in the
// cluster, distributes ConfigMaps, reports missing dependencies and collects old generations.
//
// Each of these but collection is a duty. Duties read a view, which is a cache of
// the cluster, and write through an api. The same duties serve the running
// controller and --once.
package controller

import (
	"context"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/system"
)

const about = `Keep provenance after a workload has moved on, raise Events for missing
ConfigMaps, Secrets and keys, point workloads at immutable copies of the config
they follow, and copy ConfigMaps into namespaces.

It serves every namespace unless --namespace names one, and even then it
distributes to all. Secrets, distribution
and collection are off until --secrets, --source-namespace and --gc turn them on.

With --once it does every duty once and exits, with status 1 if something could
not be read or written. A problem that raises an Event is logged and leaves the
status 0. To fail on missing config, use "kubectl mintage check".

With --gc it runs "kubectl mintage gc --yes" every --gc-interval, and takes the
flags of that command. With --leader-elect, a leader that is stopped gives up
the Lease mintage-controller at once. Metrics are served in plain HTTP, and
/readyz succeeds once the cache is filled.`

const examples = `  # One pass, from a pipeline
  kubectl mintage controller --once --namespace shop

  # Everything, for as long as it runs
  kubectl mintage controller --secrets --gc --source-namespace mintage-system`

// Command returns `kubectl mintage controller`.
func Command(flags *genericclioptions.ConfigFlags, streams genericiooptions.IOStreams) *cobra.Command {
	var o options
	command := &cobra.Command{
		Use:     "controller",
		Short:   "Keep history, follow edits, distribute ConfigMaps and collect",
		Long:    about,
		Example: examples,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return cluster.UsageErrorf("controller takes no arguments, but got %q; see --help", args[0])
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error {
			if err := o.complete(flags); err != nil {
				return err
			}
			config, err := flags.ToRESTConfig()
			if err != nil {
				return err
			}
			ctx, release := cluster.UntilSignal(command.Context())
			defer release()
			return run(ctx, config, system.Real(), newLogger(streams.ErrOut, o.once), &o)
		},
	}
	o.addFlags(command.Flags())
	return command
}

// env is what every duty works with.
type env struct {
	*options
	sys      system.System
	log      *slog.Logger
	config   *rest.Config
	kinds    kinds
	api      *api
	reporter *reporter
	metrics  *meters
}

func run(ctx context.Context, config *rest.Config, sys system.System, log *slog.Logger, o *options) error {
	// The server's own fairness rules suffice; client-go's limit makes bulk work crawl.
	config.QPS, config.RateLimiter = -1, nil
	// An admission policy's warning may quote the Secret that it is about.
	config.WarningHandlerWithContext = rest.NoWarnings{}

	e := &env{options: o, sys: sys, log: log, config: config, metrics: newMeters()}
	var err error
	if e.api, err = newAPI(config, log, e.metrics); err != nil {
		return err
	}
	if e.kinds, err = findKinds(e.api.client.RESTMapper(), o); err != nil {
		return err
	}
	if err := e.checkAccess(ctx); err != nil {
		return err
	}
	if err := e.watchPods(ctx); err != nil {
		return err
	}
	e.reporter = newReporter(e.api, sys.Now)
	if o.once {
		return e.runOnce(ctx)
	}
	return e.serve(ctx)
}

// newLogger also takes over the libraries' logs. A single pass is read by a
// person, who needs neither times nor their chatter.
func newLogger(out io.Writer, once bool) *slog.Logger {
	var ours, theirs slog.HandlerOptions
	if once {
		ours.ReplaceAttr = func(_ []string, attr slog.Attr) slog.Attr {
			if attr.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return attr
		}
		theirs.Level = slog.LevelError
	}
	libraries := logr.FromSlogHandler(slog.NewTextHandler(out, &theirs))
	runtimelog.SetLogger(libraries)
	klog.SetLogger(libraries)
	return slog.New(slog.NewTextHandler(out, &ours))
}
