package controller

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/cache"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/parallel"
)

const (
	// maxRounds bounds how often a pass returns to objects that keep changing under it.
	maxRounds = 8
	// fillTimeout ends a pass that may list a kind but not watch it.
	fillTimeout = 5 * time.Minute
)

// runOnce takes each duty over everything. A failure does not stop the rest.
func (e *env) runOnce(ctx context.Context) error {
	p := pass{env: e}
	defer p.dropView()
	var failures []error
	for _, d := range e.duties() {
		failed, err := p.run(ctx, d)
		if err != nil {
			return err
		}
		failures = append(failures, failed...)
	}
	p.dropView()
	if e.collect {
		failures = append(failures, e.collectOnce(ctx))
	}
	e.log.Info("the pass is over", "changes", e.api.writes.Load())
	return errors.Join(failures...)
}

// A pass keeps its view for as long as nothing is known to have changed.
type pass struct {
	*env
	view     *view
	stopView func()
}

// run returns the failures of single objects, and an error if the pass can't go on.
func (p *pass) run(ctx context.Context, d duty) (failures []error, err error) {
	if err := p.needView(ctx); err != nil {
		return nil, err
	}
	pending, err := p.everythingFor(ctx, d)
	if err != nil {
		return nil, err
	}
	for round := 1; len(pending) > 0; round++ {
		if err := p.needView(ctx); err != nil {
			return nil, err
		}
		writes := p.api.writes.Load()
		var stale []cluster.ID
		for i, err := range p.reconcileAll(ctx, d, pending) {
			if errors.Is(err, errStale) && round < maxRounds {
				stale = append(stale, pending[i])
			} else if err != nil {
				failures = append(failures, err)
			}
		}
		if pending = stale; len(stale) > 0 || p.api.writes.Load() != writes {
			p.dropView()
		}
	}
	return failures, ctx.Err()
}

// everythingFor returns what a duty would be given if every object had just arrived.
func (p *pass) everythingFor(ctx context.Context, d duty) ([]cluster.ID, error) {
	var ids []cluster.ID
	for _, kind := range p.kinds.all() {
		objects, err := p.view.list(ctx, kind)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			affected, err := d.affected(ctx, p.view, identify(object), object)
			if err != nil {
				return nil, err
			}
			ids = append(ids, affected...)
		}
	}
	return sorted(ids), nil
}

func (p *pass) reconcileAll(ctx context.Context, d duty, ids []cluster.ID) []error {
	return parallel.All(workers, len(ids), func(i int) error { return d.reconcile(ctx, p.view, ids[i]) })
}

func (p *pass) needView(ctx context.Context) error {
	if p.view != nil {
		return nil
	}
	c, err := cache.New(p.config, p.cacheOptions())
	if err != nil {
		return err
	}
	if p.view, err = newView(ctx, c, p.kinds); err != nil {
		return err
	}
	running, stop := context.WithCancelCause(ctx)
	p.stopView = func() { stop(nil) }
	go func() { stop(c.Start(running)) }()

	filling, cancel := context.WithTimeoutCause(running, fillTimeout,
		errors.New("the cluster could not be read in time; check that every kind may be watched as well as listed"))
	defer cancel()
	if !c.WaitForCacheSync(filling) {
		return context.Cause(filling)
	}
	return nil
}

func (p *pass) dropView() {
	if p.stopView != nil {
		p.stopView()
	}
	p.view, p.stopView = nil, nil
}
