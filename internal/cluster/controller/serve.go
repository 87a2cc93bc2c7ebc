package controller

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"mintage.dev/mintage/internal/cluster"
)

const (
	// staleDelay lets the view catch up after a lost race.
	staleDelay = 200 * time.Millisecond
	// A duty that fails is tried again after a pause that doubles between these.
	firstRetry = 250 * time.Millisecond
	lastRetry  = 5 * time.Minute
	readyWait  = 200 * time.Millisecond
)

type queue = workqueue.TypedRateLimitingInterface[cluster.ID]

// serve runs the duties until ctx ends or the Lease is lost.
func (e *env) serve(ctx context.Context) error {
	m, err := manager.New(e.config, manager.Options{
		Cache:                  e.cacheOptions(),
		Metrics:                metricsserver.Options{BindAddress: e.metricsAddress},
		HealthProbeBindAddress: e.healthAddress,

		LeaderElection:                e.leaderElect,
		LeaderElectionID:              component,
		LeaderElectionNamespace:       e.leaseNamespace,
		LeaderElectionReleaseOnCancel: true,
		// These are the proportions of Kubernetes' own 15, 10 and 2 seconds.
		LeaseDuration: &e.leaseDuration,
		RenewDeadline: new(e.leaseDuration * 10 / 15),
		RetryPeriod:   new(e.leaseDuration * 2 / 15),
	})
	if err != nil {
		return err
	}
	v, err := newView(ctx, m.GetCache(), e.kinds)
	if err != nil {
		return err
	}
	setup := []error{
		e.metrics.register(metrics.Registry),
		m.AddHealthzCheck("ping", healthz.Ping),
		m.AddReadyzCheck("cache", v.ready),
	}
	for _, d := range e.duties() {
		setup = append(setup, e.addDuty(m, v, d))
	}
	if e.collect {
		c := &collector{env: e}
		setup = append(setup, m.Add(c))
		defer c.finish()
	}
	if err := errors.Join(setup...); err != nil {
		return err
	}
	return m.Start(ctx)
}

// ready doesn't ask for the Lease: a replica that stands by is ready to take over.
func (v *view) ready(request *http.Request) error {
	ctx, cancel := context.WithTimeout(request.Context(), readyWait)
	defer cancel()
	if !v.cache.WaitForCacheSync(ctx) {
		return errors.New("the cache is still being filled")
	}
	return nil
}

func (e *env) addDuty(m manager.Manager, v *view, d duty) error {
	b := builder.TypedControllerManagedBy[cluster.ID](m).Named(d.name).WithOptions(controller.TypedOptions[cluster.ID]{
		MaxConcurrentReconciles: workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[cluster.ID](firstRetry, lastRetry),
	})
	for _, kind := range e.kinds.all() {
		b = b.Watches(e.kinds.blank(kind), e.enqueuer(v, d, kind))
	}
	return b.Complete(reconcile.TypedFunc[cluster.ID](func(ctx context.Context, id cluster.ID) (reconcile.Result, error) {
		err := d.reconcile(ctx, v, id)
		if errors.Is(err, errStale) {
			return reconcile.Result{RequeueAfter: staleDelay}, nil
		}
		return reconcile.Result{}, err
	}))
}

// enqueuer turns the changes to one kind into work for a duty.
func (e *env) enqueuer(v *view, d duty, kind schema.GroupVersionKind) handler.TypedEventHandler[client.Object, cluster.ID] {
	enqueue := func(ctx context.Context, q queue, object client.Object) {
		id := idOf(kind, object.GetNamespace(), object.GetName())
		affected, err := d.affected(ctx, v, id, object)
		if err != nil {
			e.log.Error("can't tell what a change affects", "object", id.From(""), "error", err)
		}
		for _, id := range affected {
			q.AddAfter(id, d.settle)
		}
	}
	return handler.TypedFuncs[client.Object, cluster.ID]{
		CreateFunc: func(ctx context.Context, change event.CreateEvent, q queue) { enqueue(ctx, q, change.Object) },
		DeleteFunc: func(ctx context.Context, change event.DeleteEvent, q queue) { enqueue(ctx, q, change.Object) },
		UpdateFunc: func(ctx context.Context, change event.UpdateEvent, q queue) {
			if !onlyStatusChanged(change.ObjectOld, change.ObjectNew) {
				enqueue(ctx, q, change.ObjectOld)
				enqueue(ctx, q, change.ObjectNew)
			}
		},
	}
}

// onlyStatusChanged recognises the most frequent update of a workload, which no duty needs.
func onlyStatusChanged(before, after client.Object) bool {
	old, ok := asWorkload(before)
	current, _ := asWorkload(after)
	return ok && current != nil && old.GetUID() == current.GetUID() &&
		old.GetGeneration() != 0 && old.GetGeneration() == current.GetGeneration() &&
		isManaged(old) == isManaged(current) && isOver(old) == isOver(current) &&
		maps.Equal(old.GetLabels(), current.GetLabels()) && maps.Equal(old.GetAnnotations(), current.GetAnnotations())
}
