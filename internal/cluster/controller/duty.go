package controller

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/cluster"
)

// workers is how many objects a duty reconciles in parallel.
const workers = 4

// A reconciler is level-driven: what it does depends on how things are, and not
// on which change brought it there.
type reconciler interface {
	// affected returns what needs a look now that an object has come, changed or gone.
	affected(ctx context.Context, v *view, id cluster.ID, object client.Object) ([]cluster.ID, error)
	// reconcile makes one object as it should be, and writes nothing if it is.
	reconcile(ctx context.Context, v *view, id cluster.ID) error
}

// A duty is one thing that the controller keeps doing, such as following edits.
type duty struct {
	reconciler
	name string
	// settle is how long a running controller waits after a change before it reconciles.
	settle time.Duration
}

// The names of the duties.
const (
	dutyDistribute = "distribute"
	dutyExpiry     = "expiry"
	dutyRefuse     = "refuse"
	dutyFollow     = "follow"
	dutyHistory    = "history"
	dutyMissing    = "missing"
)

// duties are in an order in which none makes work for an earlier one.
func (e *env) duties() []duty {
	var duties []duty
	if e.distributes() {
		duties = append(duties, duty{reconciler: newDistributor(e), name: dutyDistribute})
	}
	if e.metricsAddress != off {
		duties = append(duties, duty{reconciler: expiryReader{e}, name: dutyExpiry})
	}
	return append(duties,
		duty{reconciler: refuser{e}, name: dutyRefuse},
		duty{reconciler: follower{e}, name: dutyFollow},
		duty{reconciler: historian{e}, name: dutyHistory},
		// An apply may bring a workload a moment before its config.
		duty{reconciler: inspector{e}, name: dutyMissing, settle: 2 * time.Second},
	)
}

// joinFailures joins the errors of several writes. The result is errStale only
// if all of them are, so that a real failure is never taken for a lost race.
func joinFailures(errs ...error) error {
	var stale error
	var failures []error
	for _, err := range errs {
		if errors.Is(err, errStale) {
			stale = err
		} else if err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) == 0 {
		return stale
	}
	return errors.Join(failures...)
}
