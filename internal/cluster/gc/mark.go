package gc

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
)

// mark starts and ends grace periods.
func (p *pass) mark(ctx context.Context) error {
	now := p.now.UTC().Format(time.RFC3339)
	return cluster.Each(p.with(Mark, Unmark), func(it *item) error {
		// Clearing a mark is always safe, so only setting one has a precondition.
		patch := cluster.MetadataPatch{Annotations: map[string]*string{naming.AnnotationUnusedSince: nil}}
		if it.action == Mark {
			patch.ResourceVersion, patch.Annotations[naming.AnnotationUnusedSince] = it.ResourceVersion, &now
		}
		if err := p.client.Patch(ctx, it.APIKind, it.ID, patch); err != nil {
			return it.giveUp(err)
		}
		return nil
	})
}

// giveUp leaves an item as it is after a failed request. That someone else got
// to the object first is no error: the next pass decides afresh.
func (it *item) giveUp(err error) error {
	attempt := it.action
	it.action, it.backup = Keep, nil
	switch {
	case apierrors.IsConflict(err):
		it.reason = changedMeanwhile
	case apierrors.IsNotFound(err):
		it.reason = "deleted by someone else during the pass"
	default:
		it.reason = fmt.Sprintf("can't %s it: %v", attempt, err)
		return fmt.Errorf("can't %s %s: %w", attempt, it.From(""), err)
	}
	return nil
}

const changedMeanwhile = "changed during the pass"
