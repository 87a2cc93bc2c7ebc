package controller

import (
	"context"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
)

// A follower points workloads at immutable copies of the objects that they follow.
type follower struct{ *env }

func (f follower) affected(ctx context.Context, v *view, id cluster.ID, object client.Object) ([]cluster.ID, error) {
	if workload, ok := asWorkload(object); ok && asksToFollow(workload) {
		return []cluster.ID{id}, nil
	}
	if !id.IsConfig() {
		return nil, nil
	}
	workloads, err := v.relatedIDs(ctx, follows(id), f.kinds.workloads...)
	plain, _, hashed := naming.Split(id.Name)
	if err != nil || !hashed {
		return workloads, err
	}
	// It may be a copy that someone has deleted.
	more, err := v.relatedIDs(ctx, follows(configID(id.Kind, id.Namespace, plain)), f.kinds.workloads...)
	return append(workloads, more...), err
}

func asksToFollow(workload *unstructured.Unstructured) bool {
	// A Deployment hands its annotations down to its ReplicaSets.
	return !isOffspring(workload) && hasFollowAnnotation(workload)
}

func hasFollowAnnotation(object client.Object) bool {
	annotations := object.GetAnnotations()
	return annotations[naming.AnnotationFollow]+annotations[naming.AnnotationFollowPaths] != ""
}

// reconcile goes by the live workload, and writes only to that very version: a
// pause counts from the moment it is set.
func (f follower) reconcile(ctx context.Context, v *view, id cluster.ID) error {
	kind, _ := f.kinds.workload(id)
	workload := blankWhole(kind)
	found, err := f.api.get(ctx, id, workload)
	if err != nil {
		return err
	}
	if !found || workload.GetDeletionTimestamp() != nil || !asksToFollow(workload) ||
		workload.GetLabels()[naming.LabelFollowPaused] == "true" {
		f.reporter.forget(dutyFollow, id)
		return nil
	}
	plan, err := f.plan(ctx, v, workload)
	if err != nil {
		return err
	}
	err = f.carryOut(ctx, workload, plan)
	return joinFailures(err, f.reporter.report(ctx, dutyFollow, workload, append(plan.problems, refusals(err)...)...))
}

// A followPlan is what one workload needs.
type followPlan struct {
	moves    []move
	problems []problem
}

// A move takes the references to one source to a copy of what it holds now.
type move struct {
	references []reference
	content    *content
	hash       string
	target     cluster.ID
	exists     bool
}

func (p *followPlan) cannot(format string, args ...any) *followPlan {
	p.problems = append(p.problems, problemf(reasonCannotFollow, format, args...))
	return p
}

func (f follower) plan(ctx context.Context, v *view, workload *unstructured.Unstructured) (*followPlan, error) {
	plan := &followPlan{}
	sources, err := parseFollow(workload)
	switch {
	case err != nil:
		return plan.cannot("nothing was changed: %v", err), nil
	case isManaged(workload):
		return plan.cannot("another controller owns this workload, and its owner would undo any change; put %s on the owner instead", naming.AnnotationFollow), nil
	case isFixed(workload):
		return plan.cannot("the references of a %s can't be changed; follow from a CronJob or Deployment", workload.GetKind()), nil
	}
	references, err := f.referencesTo(ctx, v, workload, sources)
	if err != nil {
		return nil, err
	}
	complete := true
	for i, source := range sources {
		switch {
		case !f.sees(source.id):
			plan.cannot("%s is not followed, because the controller has no access to Secrets; run it with --secrets", source.id)
		case len(references[i]) == 0:
			plan.cannot("no known field names %s; if another does, give its path in %s", source.id, naming.AnnotationFollowPaths)
		default:
			ok, err := f.planMove(ctx, plan, source.id, references[i])
			if err != nil {
				return nil, err
			}
			complete = complete && ok
		}
	}
	// Sources may belong together, and new Pods might not start without the missing one.
	if !complete {
		plan.moves = nil
	}
	return plan, nil
}

// referencesTo returns, for each source, the fields that name it or a copy of it.
func (f follower) referencesTo(ctx context.Context, v *view, workload *unstructured.Unstructured, sources []followed) ([][]reference, error) {
	bySource := make([][]reference, len(sources))
	for _, ref := range referencesOf(workload, sources) {
		i := sourceFor(sources, ref.target)
		if i < 0 || !ref.movable() || !f.sees(ref.target) {
			continue
		}
		if ref.target != sources[i].id {
			if lookalike, err := f.isLookalike(ctx, v, ref.target); err != nil {
				return nil, err
			} else if lookalike {
				continue
			}
		}
		bySource[i] = append(bySource[i], ref)
	}
	return bySource, nil
}

// isLookalike reports whether an object's name only looks like that of a copy.
// One that kustomize named after its content is as good as ours.
func (f follower) isLookalike(ctx context.Context, v *view, id cluster.ID) (bool, error) {
	named, err := v.metadata(ctx, id)
	if named == nil || isGenerated(named) {
		return false, err
	}
	held, err := f.api.content(ctx, id)
	return held != nil && !strings.HasSuffix(id.Name, "-"+held.hash()), err
}

// planMove adds either a move or the problem that prevents it.
func (f follower) planMove(ctx context.Context, plan *followPlan, source cluster.ID, references []reference) (ok bool, err error) {
	wanted, err := f.api.content(ctx, source)
	if err != nil {
		return false, err
	}
	if wanted == nil {
		plan.problems = append(plan.problems, problemf(reasonSourceMissing,
			"%s doesn't exist, so nothing was changed; create it, or take it out of %s", source, naming.AnnotationFollow))
		return false, nil
	}
	m := move{references: references, content: wanted, hash: wanted.hash()}
	m.target = configID(source.Kind, source.Namespace, source.Name+"-"+m.hash)
	present, err := f.api.content(ctx, m.target)
	if err != nil {
		return false, err
	}
	if m.exists = present != nil; m.exists && !present.equal(wanted) {
		plan.cannot("%s holds other data than %s, so nothing was changed; delete it", m.target, source)
		return false, nil
	}
	plan.moves = append(plan.moves, m)
	return true, nil
}

// carryOut makes the copies first, and then moves all references in one write, for one rollout.
func (f follower) carryOut(ctx context.Context, workload *unstructured.Unstructured, plan *followPlan) error {
	var steps []replacement
	for _, m := range plan.moves {
		if !m.exists {
			if err := f.api.create(ctx, change{dutyFollow, m.target, "made a copy"}, m.newCopy()); err != nil {
				return err
			}
		}
		for _, ref := range m.references {
			if ref.target != m.target {
				steps = append(steps, ref.pointAt(m.target.Name))
			}
		}
	}
	if len(steps) == 0 {
		return nil
	}
	return f.api.rewrite(ctx, change{dutyFollow, identify(workload), "moved to new config"}, workload, steps)
}

// newCopy returns an ordinary generated object. It has none of the source's own
// labels and annotations, which would make the source's deployer claim it.
func (m move) newCopy() client.Object {
	return m.content.object(metav1.ObjectMeta{
		Namespace: m.target.Namespace,
		Name:      m.target.Name,
		Labels:    map[string]string{naming.LabelGenerated: "true"},
		Annotations: map[string]string{
			naming.AnnotationGenerated: "",
			naming.AnnotationGenerator: component,
			naming.AnnotationHash:      m.hash,
		},
	}, new(true))
}
