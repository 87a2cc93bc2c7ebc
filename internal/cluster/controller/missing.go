package controller

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/check"
)

// An inspector raises an Event on each workload whose ConfigMap, Secret or key is absent.
type inspector struct{ *env }

func (in inspector) affected(ctx context.Context, v *view, id cluster.ID, _ client.Object) ([]cluster.ID, error) {
	switch {
	case id.IsConfig():
		return v.relatedIDs(ctx, uses(id), in.kinds.workloads...)
	case in.kinds.isWorkload(id):
		return []cluster.ID{id}, nil
	}
	return nil, nil
}

func (in inspector) reconcile(ctx context.Context, v *view, id cluster.ID) error {
	workload, err := v.workload(ctx, id)
	if err != nil {
		return err
	}
	if workload == nil || isOffspring(workload) || isOver(workload) {
		in.reporter.forget(dutyMissing, id)
		return nil
	}
	absences, err := check.Missing(ctx, workload.Object, in.lookup(v))
	if err != nil {
		return err
	}
	problems := make([]problem, len(absences))
	for i, absence := range absences {
		problems[i] = problemf(reasonMissingDependency, "%s; create it, or correct %s", absence, absence.Field)
	}
	return in.reporter.report(ctx, dutyMissing, workload, problems...)
}

// lookup serves one workload. It asks the server only for keys, and to make
// sure of an absence.
func (in inspector) lookup(v *view) check.Lookup {
	fetched := map[cluster.ID]check.Contents{}
	return func(ctx context.Context, target cluster.ID, withKeys bool) (check.Contents, error) {
		if !in.sees(target) {
			return check.Contents{}, check.ErrUnknown
		}
		if contents, ok := fetched[target]; ok {
			return contents, nil
		}
		cached, err := v.metadata(ctx, target)
		if err != nil || cached != nil && !withKeys {
			return check.Contents{Exists: true}, err
		}
		live, err := in.api.content(ctx, target)
		if err != nil {
			return check.Contents{}, err
		}
		var contents check.Contents
		if live != nil {
			contents = check.Contents{Exists: true, Keys: live.keys()}
		}
		fetched[target] = contents
		return contents, nil
	}
}
