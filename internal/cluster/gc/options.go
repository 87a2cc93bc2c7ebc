package gc

import (
	"errors"
	"strconv"
	"time"

	"github.com/spf13/pflag"
)

// Options says what one pass may collect.
type Options struct {
	// Namespace is where objects are collected; empty means everywhere.
	Namespace string
	// Write makes the changes. Without it the pass only plans them.
	Write bool
	// Grace is how long an object must have been unused.
	Grace time.Duration
	// History is how many old revisions of each workload count; nil means all.
	History *int
	// Orphans collects the newest generation of a name too.
	Orphans bool
	// IncludeKustomize adds objects whose suffix verifies as their content hash.
	IncludeKustomize bool
	// SkipSecrets collects no Secret or SealedSecret. They are still searched for users.
	SkipSecrets bool
	// NamespaceOnly looks for users in Namespace alone.
	NamespaceOnly bool
	// IgnoreKinds lists the kinds, or API groups, to do without if they can't be listed.
	IgnoreKinds []string
	// Settle is the pause between deleting and looking again. It lets an apply
	// that has passed a ConfigMap get as far as the workload.
	Settle time.Duration
}

// AddFlags binds the rules of collection, and sets their defaults. Namespace
// and Write are the caller's to set.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.DurationVar(&o.Grace, "grace", time.Hour, "how long an object must have been unused; 0s deletes at once")
	flags.Func("history", "count only the last `N` old revisions of each workload (default all)", func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil {
			return errors.New("it must be a whole number")
		}
		o.History = &n
		return nil
	})
	flags.BoolVar(&o.Orphans, "orphans", false, "also collect the newest generation of a name if nothing uses it")
	flags.BoolVar(&o.IncludeKustomize, "include-kustomize", false, "also collect any object whose name ends in its content hash")
	flags.BoolVar(&o.NamespaceOnly, "namespace-only", false, "look for users in the one namespace alone")
	flags.StringSliceVar(&o.IgnoreKinds, "ignore-kind", nil, "go on if this `KIND` can't be listed: Kind, plural, either with .group, or *.group")
	flags.DurationVar(&o.Settle, "settle", 2*time.Second, "how long to wait after deleting before looking again for new users")
}

// Validate reports options that make no sense.
func (o *Options) Validate() error {
	switch {
	case o.Grace < 0:
		return errors.New("--grace is negative; use 0s to delete at once")
	case o.Settle < 0:
		return errors.New("--settle is negative; use 0s to look again at once")
	case o.History != nil && *o.History < 0:
		return errors.New("--history is negative; leave it out to count every revision")
	case o.NamespaceOnly && o.Namespace == "":
		return errors.New("--namespace-only needs one namespace; name it with --namespace")
	}
	return nil
}
