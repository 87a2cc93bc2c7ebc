package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/util/wait"

	"mintage.dev/mintage/internal/cluster/gc"
)

// A collector runs on the leader only. It runs at intervals, since a user may be
// of any kind and no cache holds them all.
type collector struct {
	*env
	running sync.Mutex
}

// Start makes a pass at once, and then one after each interval.
func (c *collector) Start(ctx context.Context) error {
	c.running.Lock()
	defer c.running.Unlock()
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := c.collectOnce(ctx); err != nil && !errors.Is(err, context.Canceled) {
			c.log.Error(err.Error())
		}
	}, c.collectInterval)
	return nil
}

// finish waits for a pass that was told to stop: it may still have to put back
// what it deleted. The manager doesn't wait for it after losing the Lease.
func (c *collector) finish() {
	c.running.Lock()
	defer c.running.Unlock()
}

func (e *env) collectOnce(ctx context.Context) error {
	result, err := gc.Run(ctx, e.config, e.sys, e.collection)
	if result != nil && result.Written {
		for _, c := range result.Changes {
			if c.Action != gc.Keep {
				e.api.writes.Add(1)
				e.metrics.collected.WithLabelValues(string(c.Action)).Inc()
				e.log.Info("gc: "+string(c.Action), "object", c.String(), "namespace", c.Namespace, "reason", c.Reason)
			}
		}
		for _, warning := range result.Warnings {
			e.log.Warn("gc: " + warning)
		}
	}
	if err != nil {
		return fmt.Errorf("gc: %w", err)
	}
	e.metrics.lastCollection.Set(float64(e.sys.Now().Unix()))
	return nil
}
