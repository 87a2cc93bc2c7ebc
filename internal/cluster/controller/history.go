package controller

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
)

// A historian keeps provenance on both sides for as long as the generated object exists.
//
// An apply may drop the marks of both sides at once, so each generated object
// also gets a ledger of its users, which no manifest holds and no apply drops.
// Whatever an apply has dropped is put back from there. The next apply leaves it
// alone, because it is then ours.
type historian struct{ *env }

func (h historian) affected(ctx context.Context, v *view, id cluster.ID, object client.Object) ([]cluster.ID, error) {
	if id.IsConfig() && h.sees(id) {
		users, err := v.relatedIDs(ctx, uses(id), h.kinds.workloads...)
		for _, user := range recordedUsers(id, object) {
			if h.kinds.isWorkload(user) {
				users = append(users, user)
			}
		}
		return append(users, id), err
	}
	if workload, ok := asWorkload(object); ok && !isManaged(workload) {
		configs := slices.DeleteFunc(configsOf(workload), func(config cluster.ID) bool { return !h.sees(config) })
		return append(configs, id), nil
	}
	return nil, nil
}

func (h historian) reconcile(ctx context.Context, v *view, id cluster.ID) error {
	if id.IsConfig() {
		return h.markConfig(ctx, v, id)
	}
	return h.markWorkload(ctx, v, id)
}

// markConfig makes a generated object name all who ever used it.
func (h historian) markConfig(ctx context.Context, v *view, id cluster.ID) error {
	config, err := v.metadata(ctx, id)
	if err != nil || !hasProvenance(config) {
		h.reporter.forget(dutyHistory, id)
		return err
	}
	workloads, err := v.related(ctx, uses(id), h.kinds.workloads...)
	if err != nil {
		return err
	}
	users := recordedUsers(id, config)
	for _, workload := range workloads {
		if workload.GetNamespace() == id.Namespace && !isManaged(workload) {
			users = append(users, identify(workload))
		}
	}
	edit := newEdit(config)
	edit.recordUsers(id.Kind, users)
	return h.save(ctx, config, edit)
}

// markWorkload makes a workload name all that it ever used and that still exists.
func (h historian) markWorkload(ctx context.Context, v *view, id cluster.ID) error {
	workload, err := v.workload(ctx, id)
	if err != nil || workload == nil || isManaged(workload) {
		h.reporter.forget(dutyHistory, id)
		return err
	}
	configs, err := v.relatedIDs(ctx, usedBy(id), h.kinds.others...)
	if err != nil {
		return err
	}
	marked, named := markedConfigs(workload), namedConfigs(workload)
	var unmarked, gone []cluster.ID
	for _, config := range sorted(slices.Concat(configs, marked, named)) {
		if !h.sees(config) || config.Namespace != id.Namespace {
			continue
		}
		cached, err := v.metadata(ctx, config)
		if err != nil {
			return err
		}
		// A mark doesn't say in which namespace its object is.
		inUse := slices.ContainsFunc(named, func(n cluster.ID) bool { return n.Kind == config.Kind && n.Name == config.Name })
		switch isMarked := slices.Contains(marked, config); {
		case !isMarked && hasProvenance(cached):
			unmarked = append(unmarked, config)
		case isMarked && cached == nil && !inUse:
			gone = append(gone, config)
		}
	}
	if len(unmarked)+len(gone) == 0 {
		return h.reporter.report(ctx, dutyHistory, workload)
	}
	return h.mendMarks(ctx, id, unmarked, gone)
}

// mendMarks asks the server again before it adds or removes a mark. The view may
// not know yet that gc has deleted an object, and we would undo its cleaning up.
func (h historian) mendMarks(ctx context.Context, id cluster.ID, unmarked, gone []cluster.ID) error {
	kind, _ := h.kinds.workload(id)
	workload, err := h.api.metadata(ctx, kind, id)
	if workload == nil {
		return err
	}
	edit := newEdit(workload)
	for _, config := range slices.Concat(gone, unmarked) {
		live, err := h.api.metadata(ctx, coreKind(config.Kind), config)
		if err != nil {
			return err
		}
		switch mark := naming.Uses(config.Kind, config.Name); {
		case hasProvenance(live):
			edit.add(mark)
		case live == nil && !isApplied(workload, mark.Key):
			edit.remove(mark.Key)
		}
	}
	workload.SetGroupVersionKind(kind)
	return h.save(ctx, workload, edit)
}

func (h historian) save(ctx context.Context, object client.Object, edit *edit) error {
	var err error
	if len(edit.changes) > 0 {
		err = h.api.annotate(ctx, change{dutyHistory, identify(object), "recorded history"}, object, edit.changes)
	}
	problems := refusals(err)
	if edit.full {
		problems = append(problems, problemf(reasonHistoryFull,
			"its provenance fills %d KiB of annotations, so no more is recorded; collect old generations", historyBudget>>10))
	}
	return joinFailures(err, h.reporter.report(ctx, dutyHistory, object, problems...))
}

// hasProvenance is false for an object rendered with annotateProvenance: false, and for none.
func hasProvenance(config *metav1.PartialObjectMetadata) bool {
	return config != nil && metav1.HasAnnotation(config.ObjectMeta, naming.AnnotationGenerated)
}

// isApplied reports whether an annotation is in the manifest that was last
// applied. If we removed it, the next apply would only put it back.
func isApplied(object *metav1.PartialObjectMetadata, key string) bool {
	if strings.Contains(object.Annotations[corev1.LastAppliedConfigAnnotation], `"`+key+`"`) {
		return true
	}
	return slices.ContainsFunc(object.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Operation == metav1.ManagedFieldsOperationApply && entry.FieldsV1 != nil &&
			strings.Contains(entry.FieldsV1.String(), `"f:`+key+`"`)
	})
}
