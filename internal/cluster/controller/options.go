package controller

import (
	"time"

	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/gc"
	"mintage.dev/mintage/internal/naming"
)

// off is the address of a server that is not started.
const off = "0"

type options struct {
	once bool
	// namespace is where workloads are served; empty means everywhere.
	namespace        string
	allNamespaces    bool
	secrets          bool
	extraKinds       []string
	sourceNamespaces []string

	collect         bool
	collectInterval time.Duration
	collection      gc.Options

	leaderElect    bool
	leaseNamespace string
	leaseDuration  time.Duration
	metricsAddress string
	healthAddress  string

	// These flags mean something only with --gc, and only without --once.
	collectionFlags, servingFlags *pflag.FlagSet
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&o.once, "once", false, "make one pass and exit")
	flags.BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "serve every namespace, which is the default")
	flags.BoolVar(&o.secrets, "secrets", false, "look after Secrets as well as ConfigMaps")
	flags.StringSliceVar(&o.extraKinds, "kind", nil, "also watch workloads of this `KIND`, such as rollouts.argoproj.io")
	flags.StringSliceVar(&o.sourceNamespaces, "source-namespace", nil, "distribute the annotated ConfigMaps of this `NAMESPACE`")
	flags.BoolVar(&o.collect, "gc", false, "collect the generations that nothing names any more")

	o.collectionFlags = pflag.NewFlagSet("", pflag.ContinueOnError)
	o.collection.AddFlags(o.collectionFlags)
	o.collectionFlags.DurationVar(&o.collectInterval, "gc-interval", 10*time.Minute, "the pause between two passes of collection")
	flags.AddFlagSet(o.collectionFlags)

	serving := pflag.NewFlagSet("", pflag.ContinueOnError)
	serving.AddFlag(o.collectionFlags.Lookup("gc-interval"))
	serving.BoolVar(&o.leaderElect, "leader-elect", false, "work only while holding a Lease, so that replicas can stand by")
	serving.StringVar(&o.leaseNamespace, "lease-namespace", "", "the `NAMESPACE` of the Lease (default the current one)")
	serving.DurationVar(&o.leaseDuration, "lease-duration", 15*time.Second, "how long a silent leader is waited for")
	serving.StringVar(&o.metricsAddress, "metrics-address", off, "serve /metrics at this `HOST:PORT`; 0 for nowhere")
	serving.StringVar(&o.healthAddress, "health-address", off, "serve /healthz and /readyz at this `HOST:PORT`; 0 for nowhere")
	flags.AddFlagSet(serving)
	o.servingFlags = serving
}

// complete fills in what kubectl's own flags say, and checks the whole.
func (o *options) complete(flags *genericclioptions.ConfigFlags) error {
	if flags.Namespace != nil && !o.allNamespaces {
		o.namespace = *flags.Namespace
	}
	o.collection.Namespace, o.collection.Write, o.collection.SkipSecrets = o.namespace, true, !o.secrets
	if err := o.validate(); err != nil {
		return err
	}
	if !o.leaderElect || o.leaseNamespace != "" {
		return nil
	}
	var err error
	o.leaseNamespace, _, err = flags.ToRawKubeConfigLoader().Namespace()
	return err
}

func (o *options) validate() error {
	if name := oneGiven(o.collectionFlags); name != "" && !o.collect {
		return cluster.UsageErrorf("--%s applies only to collection, which is off; add --gc", name)
	}
	if name := oneGiven(o.servingFlags); name != "" && o.once {
		return cluster.UsageErrorf("--%s is for a controller that keeps running; leave out either it or --once", name)
	}
	if err := o.collection.Validate(); err != nil {
		return cluster.UsageErrorf("%w", err)
	}
	if o.collectInterval <= 0 {
		return cluster.UsageErrorf("--gc-interval is not positive; give a time such as 10m")
	}
	if o.leaseDuration < time.Second {
		return cluster.UsageErrorf("--lease-duration is under a second, which a Lease can't hold; give a time such as 15s")
	}
	for _, namespace := range o.sourceNamespaces {
		if err := naming.CheckNamespace(namespace); err != nil {
			return cluster.UsageErrorf("--source-namespace %q: %w", namespace, err)
		}
	}
	return nil
}

// oneGiven returns the name of a flag of the set that is on the command line, or "".
func oneGiven(flags *pflag.FlagSet) (name string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			name = flag.Name
		}
	})
	return name
}

func (o *options) distributes() bool { return len(o.sourceNamespaces) > 0 }

// serves reports whether the workloads of a namespace are looked after.
func (o *options) serves(namespace string) bool {
	return o.namespace == "" || o.namespace == namespace
}

// sees reports whether a ConfigMap or Secret, if it exists, is in the view.
func (o *options) sees(config cluster.ID) bool {
	return o.serves(config.Namespace) && (o.secrets || config.Kind != cluster.Secret)
}
