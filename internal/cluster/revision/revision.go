// Package revision tells the revisions that a workload could be rolled back to
// from those that it runs.
package revision

import (
	"cmp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/types"

	"mintage.dev/mintage/internal/cluster"
)

const hashLabel = "controller-revision-hash"

// Revision is a ReplicaSet, a ControllerRevision or a Helm release record.
type Revision struct {
	Of     cluster.ID
	Number int64
	// Back is 0 for the latest revision, 1 for the one before, and so on. One
	// that is still running isn't counted for those before it.
	Back int
	// Running is set if it has Pods, or its workload would make some from it.
	Running bool

	history string
	// aliases are what Pods and workloads call it.
	aliases []string
}

// Old reports whether only a rollback would bring the revision into use.
func (r *Revision) Old() bool { return r != nil && r.Back > 0 && !r.Running }

// Tracker gathers revisions from a walk. The zero value is ready to use.
type Tracker struct {
	revisions map[types.UID]*Revision
	running   map[string]bool
}

// Observe is called with every object of a walk, in any order.
func (t *Tracker) Observe(object *cluster.Object) {
	if t.revisions == nil {
		t.revisions, t.running = map[types.UID]*Revision{}, map[string]bool{}
	}
	var found *Revision
	switch kind := object.Kind; {
	case kind.Is("", "Pod"):
		_, owner := object.Controller()
		t.running[string(owner)] = true
		t.running[alias(owner, object.Label(hashLabel))] = true
	case kind.Is("apps", "StatefulSet"):
		// Pods below a partition are made anew from the current revision.
		t.running[alias(object.GetUID(), object.Text("status", "currentRevision"))] = true
		t.running[alias(object.GetUID(), object.Text("status", "updateRevision"))] = true
	case kind.Is("apps", "ReplicaSet"):
		found = replicaSet(object)
	case kind.Is("apps", "ControllerRevision"):
		found = controllerRevision(object)
	case object.IsHelmRecord():
		found = helmRelease(object)
	}
	if found != nil {
		t.revisions[object.GetUID()] = found
	}
}

// Revisions returns the revisions among the observed objects. One that has no
// workload or no number is not among them: nothing says that it is old.
func (t *Tracker) Revisions() map[types.UID]*Revision {
	histories := map[string][]*Revision{}
	for _, r := range t.revisions {
		r.Running = r.Running || slices.ContainsFunc(r.aliases, func(name string) bool { return t.running[name] })
		histories[r.history] = append(histories[r.history], r)
	}
	for _, history := range histories {
		slices.SortFunc(history, func(a, b *Revision) int { return cmp.Compare(b.Number, a.Number) })
		for i, r := range history[1:] {
			later := history[i]
			r.Back = later.Back
			if r.Number != later.Number && (later.Back == 0 || !later.Running) {
				r.Back++
			}
		}
	}
	return t.revisions
}

func replicaSet(object *cluster.Object) *Revision {
	of, owner := object.Controller()
	text := cmp.Or(object.Annotation("rollout.argoproj.io/revision"), object.Annotation("deployment.kubernetes.io/revision"))
	number, err := strconv.ParseInt(text, 10, 64)
	if owner == "" || err != nil {
		return nil
	}
	return &Revision{
		Of: of, Number: number, history: string(owner), aliases: []string{string(object.GetUID())},
		Running: object.Number("spec", "replicas") > 0 || object.Number("status", "replicas") > 0,
	}
}

// controllerRevision knows those of StatefulSets and DaemonSets. Operators use
// the kind for other things than a history.
func controllerRevision(object *cluster.Object) *Revision {
	of, owner := object.Controller()
	if of.Group != "apps" {
		return nil
	}
	// A StatefulSet's Pods carry the revision's name, a DaemonSet's its hash.
	name := object.GetName()
	return &Revision{
		Of: of, Number: object.Number("revision"), history: string(owner),
		aliases: []string{alias(owner, name), alias(owner, cmp.Or(object.Label(hashLabel), name))},
	}
}

func helmRelease(object *cluster.Object) *Revision {
	number, err := strconv.ParseInt(object.Label("version"), 10, 64)
	if err != nil {
		return nil
	}
	of := cluster.ID{Group: "helm.sh", Kind: "Release", Namespace: object.GetNamespace(), Name: object.Label("name")}
	return &Revision{Of: of, Number: number, history: of.From(""), Running: object.Label("status") == "deployed"}
}

func alias(owner types.UID, name string) string { return string(owner) + "/" + name }
