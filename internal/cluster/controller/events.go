package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
)

// The reasons of Events.
const (
	reasonMissingDependency = "MissingDependency"
	reasonHistoryFull       = "HistoryFull"
	reasonSourceMissing     = "FollowSourceMissing"
	reasonCannotFollow      = "CannotFollow"
	reasonCannotDistribute  = "CannotDistribute"
	reasonUntrustedSource   = "UntrustedSource"
	reasonNameTaken         = "NameTaken"
	reasonRefused           = "WriteRefused"
)

// A problem is something that only an object's owner can mend.
type problem struct{ reason, message string }

func problemf(reason, format string, args ...any) problem {
	return problem{reason, fmt.Sprintf(format, args...)}
}

// refusals returns the problems that errors stand for.
func refusals(errs ...error) []problem {
	var problems []problem
	for _, err := range errs {
		if isRefusal(err) {
			problems = append(problems, problem{reasonRefused, err.Error()})
		}
	}
	return problems
}

// A reporter raises a Warning Event when a problem begins, and not again while
// it lasts. client-go's recorder would write on every look, and may drop Events
// when the process ends.
type reporter struct {
	api *api
	now func() time.Time

	mutex sync.Mutex
	// standing has an entry, perhaps empty, for each subject that ever had a problem.
	standing map[subject]findings
}

// A subject is an object as one duty sees it.
type subject struct {
	duty string
	id   cluster.ID
}

type findings struct {
	uid      types.UID
	problems []problem
}

func newReporter(a *api, now func() time.Time) *reporter {
	return &reporter{api: a, now: now, standing: map[subject]findings{}}
}

// report says that these are now all of a duty's problems with an object.
func (r *reporter) report(ctx context.Context, duty string, object client.Object, problems ...problem) error {
	about := subject{duty, identify(object)}
	r.mutex.Lock()
	before, seen := r.standing[about]
	r.mutex.Unlock()
	if !seen && len(problems) == 0 {
		return nil
	}
	seen = seen && before.uid == object.GetUID()

	now := findings{uid: object.GetUID()}
	var errs []error
	for _, p := range problems {
		if slices.Contains(now.problems, p) {
			continue
		}
		if !seen || !slices.Contains(before.problems, p) {
			r.api.log.Warn(p.message, "reason", p.reason, "object", about.id.String(), "namespace", about.id.Namespace)
			if err := r.raise(ctx, object, p, seen); err != nil {
				errs = append(errs, fmt.Errorf("can't raise an Event for %s: %w", about.id.From(""), err))
				continue
			}
		}
		now.problems = append(now.problems, p)
	}
	r.replace(about, &now)
	return errors.Join(errs...)
}

// forget is called for an object that is gone.
func (r *reporter) forget(duty string, id cluster.ID) { r.replace(subject{duty, id}, nil) }

func (r *reporter) replace(about subject, now *findings) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, p := range r.standing[about].problems {
		r.api.metrics.problems.WithLabelValues(p.reason).Dec()
	}
	if now == nil {
		delete(r.standing, about)
		return
	}
	r.standing[about] = *now
	for _, p := range now.problems {
		r.api.metrics.problems.WithLabelValues(p.reason).Inc()
	}
}

// raise names an Event after what it says, so that the next process finds it and
// has nothing to write. Only a problem that was seen to begin counts again.
func (r *reporter) raise(ctx context.Context, object client.Object, p problem, began bool) error {
	start := strings.TrimRight(object.GetName()[:min(len(object.GetName()), naming.MaxPlainName)], ".-")
	digest := naming.Suffix([]byte(string(object.GetUID()) + p.reason + p.message))
	key := client.ObjectKey{Namespace: object.GetNamespace(), Name: start + "." + digest}
	now := metav1.NewTime(r.now())

	event := &corev1.Event{}
	switch err := r.api.client.Get(ctx, key, event); {
	case err == nil && began:
		patch := client.MergeFrom(event.DeepCopy())
		event.Count, event.LastTimestamp = event.Count+1, now
		return r.api.client.Patch(ctx, event, patch)
	case !apierrors.IsNotFound(err):
		return err
	}
	apiVersion, kind := object.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	err := r.api.client.Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: apiVersion, Kind: kind, Namespace: key.Namespace, Name: object.GetName(), UID: object.GetUID(),
		},
		Type: corev1.EventTypeWarning, Reason: p.reason, Message: p.message,
		Source: corev1.EventSource{Component: component}, ReportingController: component,
		Count: 1, FirstTimestamp: now, LastTimestamp: now,
	})
	if isLeaving(err) {
		return nil
	}
	return client.IgnoreAlreadyExists(err)
}

// isLeaving reports whether a request failed because its namespace is being deleted.
func isLeaving(err error) bool {
	return apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}
