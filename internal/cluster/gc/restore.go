package gc

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/census"
	"mintage.dev/mintage/internal/naming"
)

var errFinalizing = errors.New("a finalizer holds it, and it goes when that is done")

// restore makes a deleted object anew from its backup.
func (p *pass) restore(ctx context.Context, it *item, why string) error {
	object, managers := it.backup, it.backup.GetManagedFields()
	for _, field := range []string{"uid", "resourceVersion", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	annotations := map[string]string{census.AnnotationFirstCreated: it.Created.UTC().Format(time.RFC3339)}
	for key, value := range object.GetAnnotations() {
		if key != naming.AnnotationUnusedSince {
			annotations[key] = value
		}
	}
	object.SetAnnotations(annotations)

	// The backup is the only copy, so outlast a short outage.
	patience := wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Steps: 8}
	err := retry.OnError(patience, isTemporary, func() error { return p.recreate(ctx, it, managers) })
	if errors.Is(err, errFinalizing) {
		it.action, it.reason = Keep, why+", but "+heldBy(object)
		return fmt.Errorf("%s is being deleted, which can't be undone (%w); apply it again once it has gone", it.From(""), err)
	}
	if err != nil {
		it.action, it.reason = Delete, fmt.Sprintf("%s, but can't be put back: %v", why, err)
		return fmt.Errorf("%s was deleted and can't be put back (%w); apply it again at once", it.From(""), err)
	}
	it.action, it.reason = Restore, why
	if it.IsSealed() {
		if err := p.adoptSecret(ctx, it); err != nil {
			return fmt.Errorf("%s was put back, but its Secret may go (%w); delete both and apply it again", it.From(""), err)
		}
	}
	return nil
}

func (p *pass) recreate(ctx context.Context, it *item, managers []metav1.ManagedFieldsEntry) error {
	kind := it.backup.Kind
	err := p.client.Create(ctx, it.backup)
	if apierrors.IsAlreadyExists(err) {
		// Whoever needs it has applied it again, or it has not gone yet.
		present, err := p.client.Get(ctx, kind, it.ID, cluster.MetadataOnly)
		if err == nil && present.GetDeletionTimestamp() != nil {
			return errFinalizing
		}
		return err
	}
	if err == nil && len(managers) > 0 {
		// Give the fields back to their managers, so that a server-side apply doesn't
		// conflict with us. The object is complete without this, so a failure is ignored.
		_ = p.client.Patch(ctx, kind, it.ID, cluster.MetadataPatch{ManagedFields: managers})
	}
	return err
}

func isTemporary(err error) bool {
	return !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) &&
		!errors.Is(err, context.DeadlineExceeded)
}
