package controller

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mintage.dev/mintage/internal/cluster"
)

// A checkedCopy says that one version of a copy is known to hold some content.
// The view has only metadata, and without this each look would fetch every copy.
type checkedCopy struct {
	hash, version string
	// replaced is the version that we overwrote, which the view may still show.
	replaced string
}

// place brings one copy up to date, unless another object has taken its name.
func (d distributor) place(ctx context.Context, v *view, r *rule, id cluster.ID) (taken bool, err error) {
	cached, err := v.metadata(ctx, id)
	if err != nil {
		return false, err
	}
	entry, _ := d.checked.Load(id)
	checked, _ := entry.(checkedCopy)
	current := checked.hash == r.hash
	switch {
	case cached == nil && !current:
		return false, d.create(ctx, r, id)
	case cached == nil:
	case !r.owns(cached):
		return !r.isRendered(cached), nil
	case current && (cached.ResourceVersion == checked.version || cached.ResourceVersion == checked.replaced):
		return false, nil
	case !current && !r.isMarked(cached):
		// The source has changed. An immutable copy refuses the update, and compare replaces it.
		if err := d.overwrite(ctx, r, id, &cached.ObjectMeta); !apierrors.IsInvalid(err) {
			return false, err
		}
	}
	return d.compare(ctx, r, id)
}

// compare fetches a copy whose content the view doesn't know, and mends it.
func (d distributor) compare(ctx context.Context, r *rule, id cluster.ID) (taken bool, err error) {
	live, err := d.api.configMap(ctx, id)
	switch {
	case err != nil:
		return false, err
	case live == nil:
		return false, d.create(ctx, r, id)
	case !r.owns(live):
		return !r.isRendered(live), nil
	case r.isMarked(live) && r.content.equal(contentOf(live)):
		d.checked.Store(id, checkedCopy{hash: r.hash, version: live.ResourceVersion})
		return false, nil
	case live.Immutable == nil || !*live.Immutable:
		return false, d.overwrite(ctx, r, id, &live.ObjectMeta)
	}
	if err := d.api.delete(ctx, change{dutyDistribute, id, "removed a copy that was made immutable"}, live); err != nil {
		return false, err
	}
	return false, d.create(ctx, r, id)
}

func (d distributor) create(ctx context.Context, r *rule, id cluster.ID) error {
	object := r.copyAt(&metav1.ObjectMeta{Namespace: id.Namespace, Name: id.Name})
	err := d.api.create(ctx, change{dutyDistribute, id, "made a copy"}, object)
	if isLeaving(err) {
		return nil
	}
	if err == nil {
		d.checked.Store(id, checkedCopy{hash: r.hash, version: object.GetResourceVersion()})
	}
	return err
}

// overwrite fails unless the copy is still the version that was seen, so it
// can't hit an object that has taken the name since.
func (d distributor) overwrite(ctx context.Context, r *rule, id cluster.ID, seen *metav1.ObjectMeta) error {
	object := r.copyAt(seen)
	err := d.api.update(ctx, change{dutyDistribute, id, "updated a copy"}, object)
	if err == nil {
		d.checked.Store(id, checkedCopy{hash: r.hash, version: object.GetResourceVersion(), replaced: seen.ResourceVersion})
	}
	return err
}
