package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/cluster"
)

// component is the controller's name as a field manager, in Events and on its Lease.
const component = "mintage-controller"

// errStale says that an object changed under a duty, which should look again.
var errStale = errors.New("it changed meanwhile")

// An api makes requests past the cache. It logs and counts each write, and its
// errors never quote an object.
type api struct {
	client  client.Client
	log     *slog.Logger
	metrics *meters
	writes  atomic.Int64
}

func newAPI(config *rest.Config, log *slog.Logger, metrics *meters) (*api, error) {
	c, err := client.New(config, client.Options{FieldOwner: component})
	return &api{client: c, log: log, metrics: metrics}, err
}

// get reports whether the object exists.
func (a *api) get(ctx context.Context, id cluster.ID, into client.Object) (bool, error) {
	err := a.client.Get(ctx, keyOf(id), into)
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, failure("read", id, err)
	}
	return true, nil
}

// metadata returns nil if there is no such object.
func (a *api) metadata(ctx context.Context, kind schema.GroupVersionKind, id cluster.ID) (*metav1.PartialObjectMetadata, error) {
	object := blankMetadata(kind)
	if found, err := a.get(ctx, id, object); !found {
		return nil, err
	}
	return object, nil
}

// A change is a write, described for the log and the metrics.
type change struct {
	duty string
	id   cluster.ID
	what string
}

func (a *api) create(ctx context.Context, c change, object client.Object) error {
	return a.record(c, "create", a.client.Create(ctx, object))
}

func (a *api) update(ctx context.Context, c change, object client.Object) error {
	return a.record(c, "update", a.client.Update(ctx, object))
}

// delete removes an object if it is still exactly the one that was seen.
func (a *api) delete(ctx context.Context, c change, seen client.Object) error {
	exactly := client.Preconditions{UID: new(seen.GetUID()), ResourceVersion: new(seen.GetResourceVersion())}
	return a.record(c, "delete", a.client.Delete(ctx, seen, exactly))
}

// annotate sets annotations, or removes those that are nil, on an object that is
// still as it was seen. That never causes a rollout.
func (a *api) annotate(ctx context.Context, c change, seen client.Object, annotations map[string]*string) error {
	patch := cluster.MetadataPatch{ResourceVersion: seen.GetResourceVersion(), Annotations: annotations}
	return a.patch(ctx, c, seen, types.MergePatchType, map[string]cluster.MetadataPatch{"metadata": patch})
}

// A replacement is one step of a JSON patch.
type replacement struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value string `json:"value"`
}

func replace(pointer, value string) replacement {
	return replacement{Op: "replace", Path: pointer, Value: value}
}

// rewrite changes fields of an object that is still as it was seen.
func (a *api) rewrite(ctx context.Context, c change, seen client.Object, steps []replacement) error {
	unchanged := replace("/metadata/resourceVersion", seen.GetResourceVersion())
	return a.patch(ctx, c, seen, types.JSONPatchType, append([]replacement{unchanged}, steps...))
}

func (a *api) patch(ctx context.Context, c change, seen client.Object, style types.PatchType, patch any) error {
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	// The answer goes into an object of its own, since seen may be the cache's.
	answer := blankMetadata(seen.GetObjectKind().GroupVersionKind())
	answer.Namespace, answer.Name = c.id.Namespace, c.id.Name
	return a.record(c, "patch", a.client.Patch(ctx, answer, client.RawPatch(style, body)))
}

func (a *api) record(c change, verb string, err error) error {
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		return fmt.Errorf("can't %s %s: %w", verb, c.id.From(""), errStale)
	}
	if err != nil {
		return failure(verb, c.id, err)
	}
	a.writes.Add(1)
	a.metrics.writes.WithLabelValues(c.duty, verb).Inc()
	a.log.Info(c.what, "object", c.id.String(), "namespace", c.id.Namespace)
	return nil
}

// failure says what could not be done. It drops the server's words about a
// Secret, which an admission policy may quote, and about an invalid field, which
// include the field's value. The result is still an API status error.
func failure(verb string, id cluster.ID, err error) error {
	var refusal apierrors.APIStatus
	if id.IsConfig() && id.Kind == cluster.Secret {
		err = cluster.Withhold(cluster.ConfigKind(id.Kind), err)
	} else if errors.As(err, &refusal) && len(invalidFields(refusal.Status())) > 0 {
		status := refusal.Status()
		status.Message = "the API server does not accept " + strings.Join(invalidFields(status), ", ")
		err = &apierrors.StatusError{ErrStatus: status}
	}
	return fmt.Errorf("can't %s %s: %w", verb, id.From(""), err)
}

func invalidFields(status metav1.Status) []string {
	if status.Reason != metav1.StatusReasonInvalid || status.Details == nil {
		return nil
	}
	var fields []string
	for _, cause := range status.Details.Causes {
		if cause.Field != "" {
			fields = append(fields, cause.Field)
		}
	}
	return fields
}

// isRefusal reports whether the server understood a request and refused it. The
// object's owner gets an Event for that, but not for a passing failure.
func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) ||
		apierrors.IsRequestEntityTooLargeError(err)
}
