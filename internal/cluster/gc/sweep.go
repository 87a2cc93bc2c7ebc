package gc

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/census"
)

const (
	// A round deletes no more than it can hold in memory, and put back soon.
	roundBytes   = 32 << 20
	roundObjects = 2000

	// stepTimeout bounds each step that an interrupt must not cut short.
	stepTimeout = 10 * time.Minute
)

// sweep deletes in rounds, and looks again after each.
func (p *pass) sweep(ctx context.Context) error {
	var errs []error
	pending := p.with(Delete)
	for len(pending) > 0 && ctx.Err() == nil {
		var round []*item
		var err error
		round, pending, err = p.backUp(ctx, pending)
		errs = append(errs, err, p.delete(ctx, round))

		round = slices.DeleteFunc(round, func(it *item) bool { return it.backup == nil })
		if err := p.lookAgain(ctx, round); err != nil {
			errs = append(errs, err)
			break
		}
	}
	for _, it := range pending {
		it.action, it.reason = Keep, stoppedEarly
	}
	return errors.Join(errs...)
}

const stoppedEarly = "the pass stopped before it reached this object"

// backUp reads as many items whole as make a round, and returns them and the rest.
func (p *pass) backUp(ctx context.Context, pending []*item) (round, rest []*item, err error) {
	var size atomic.Int64
	err = cluster.Each(pending[:min(len(pending), roundObjects)], func(it *item) error {
		if size.Load() > roundBytes || ctx.Err() != nil {
			return nil
		}
		object, err := p.client.Get(ctx, it.APIKind, it.ID, cluster.Whole)
		switch {
		case err != nil:
			return it.giveUp(err)
		case object.GetUID() != it.UID || object.GetResourceVersion() != it.ResourceVersion:
			it.action, it.reason = Keep, changedMeanwhile
		default:
			it.backup = object
			size.Add(sizeOf(object))
		}
		return nil
	})
	for _, it := range pending {
		if it.backup != nil {
			round = append(round, it)
		} else if it.action == Delete {
			rest = append(rest, it)
		}
	}
	return round, rest, err
}

func sizeOf(object *cluster.Object) (size int64) {
	for _, values := range []map[string]string{object.Strings("data"), object.Strings("binaryData"), object.Strings("spec", "encryptedData"), object.GetAnnotations()} {
		for key, value := range values {
			size += int64(len(key) + len(value))
		}
	}
	return size
}

// delete deletes a round. Afterwards only the items that are gone, or may be, have a backup.
func (p *pass) delete(ctx context.Context, round []*item) error {
	steady, cancel := uninterrupted(ctx)
	defer cancel()
	return cluster.Each(round, func(it *item) error {
		if ctx.Err() != nil {
			it.action, it.reason, it.backup = Keep, stoppedEarly, nil
			return nil
		}
		backup := it.backup
		err := p.client.Delete(steady, backup)
		if err == nil {
			return nil
		}
		failure := it.giveUp(err)
		// Without a clear refusal, it may have happened all the same.
		if status := apierrors.APIStatus(nil); !errors.As(err, &status) || status.Status().Code >= http.StatusInternalServerError {
			it.backup = backup
		}
		return failure
	})
}

// lookAgain puts back the deleted items that have a user by now, and all of
// them if it can't tell.
func (p *pass) lookAgain(ctx context.Context, deleted []*item) error {
	if len(deleted) == 0 {
		return nil
	}
	time.Sleep(p.Settle)
	doubt := p.searchAgain(ctx, deleted)
	if doubt != nil {
		doubt = fmt.Errorf("can't look again after deleting, so the objects are put back: %w", doubt)
	}

	steady, cancel := uninterrupted(ctx)
	defer cancel()
	return errors.Join(doubt, cluster.Each(deleted, func(it *item) error {
		defer func() { it.backup = nil }()
		switch users := p.users(it.Generation); {
		case len(users) > 0:
			return p.restore(steady, it, "now "+namedBy(users, it.Generation))
		case doubt != nil:
			return p.restore(steady, it, "can't tell whether it has a new user")
		case it.action == Delete && len(it.backup.GetFinalizers()) > 0:
			return p.confirmGone(steady, it)
		}
		return nil
	}))
}

// confirmGone corrects the action for an item whose deletion still waits for a finalizer.
func (p *pass) confirmGone(ctx context.Context, it *item) error {
	switch present, err := p.client.Get(ctx, it.APIKind, it.ID, cluster.MetadataOnly); {
	case apierrors.IsNotFound(err):
	case err != nil:
		it.action, it.reason = Keep, heldBy(it.backup)
		return fmt.Errorf("can't tell whether %s is gone: %w", it.From(""), err)
	case present.GetUID() == it.UID:
		it.action, it.reason = Keep, heldBy(present)
	}
	return nil
}

func heldBy(object *cluster.Object) string {
	return "its deletion waits for the finalizer " + strings.Join(object.GetFinalizers(), ", ")
}

func (p *pass) searchAgain(ctx context.Context, deleted []*item) error {
	generations := make([]*census.Generation, len(deleted))
	for i, it := range deleted {
		generations[i] = it.Generation
	}
	c := census.Of(p.client, p.scope, generations)
	steady, cancel := uninterrupted(ctx)
	defer cancel()
	gaps, err := p.search(steady, c, func(g *census.Generation) bool { return len(p.users(g)) == 0 })
	if err == nil && len(gaps) > 0 {
		return cluster.GapError(gaps)
	}
	return err
}

func uninterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), stepTimeout)
}
