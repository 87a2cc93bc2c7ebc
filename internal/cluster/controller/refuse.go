package controller

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
)

// A refuser raises an Event on an object that asks for what its kind can't have.
type refuser struct{ *env }

func (r refuser) affected(_ context.Context, _ *view, id cluster.ID, object client.Object) ([]cluster.ID, error) {
	if r.kinds.isWorkload(id) || len(impossible(id, object)) == 0 {
		return nil, nil
	}
	return []cluster.ID{id}, nil
}

func (r refuser) reconcile(ctx context.Context, v *view, id cluster.ID) error {
	object, err := v.metadata(ctx, id)
	if object == nil {
		r.reporter.forget(dutyRefuse, id)
		return err
	}
	return r.reporter.report(ctx, dutyRefuse, object, impossible(id, object)...)
}

func impossible(id cluster.ID, object client.Object) []problem {
	switch {
	case id.Kind == podKind && hasFollowAnnotation(object):
		return []problem{problemf(reasonCannotFollow,
			"the references of a Pod can't be changed; put %s on a Deployment or other workload, and not on its pod template", naming.AnnotationFollow)}
	case id.Kind == cluster.Secret && asksForCopies(object):
		return []problem{problemf(reasonCannotDistribute,
			"a Secret is never distributed by the controller, because whoever can label a namespace could then read it; list its namespaces under distribute in its config, or put its public part in a ConfigMap")}
	}
	return nil
}
