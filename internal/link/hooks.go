package link

import (
	"slices"
	"strconv"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// Deployment says how a run's output gets to a cluster.
type Deployment struct {
	Order host.Order
	// IsFinal says that nothing edits the output any more, or writes it back. Only then
	// may hooks get copies, which would not follow a change of their originals.
	IsFinal bool
}

// copySuffix ends the plain name of the copy that hooks use.
const copySuffix = "-hook"

// objectFor returns the object that a user is to name. A hook that runs before an
// object exists gets a copy, which is a hook too. The object itself stays an ordinary
// resource, since Helm and Argo CD delete a hook before they create it again, and
// neither compare it with the cluster nor restore it.
func (r rewriter) objectFor(u *user, o *lineage.Named) *lineage.Named {
	// A SealedSecret opens under one name only.
	if !r.IsFinal || !r.comesTooLate(o, u) || o.ByHost || naming.IsSealedSecret(o.Item.Doc) {
		return o
	}
	if r.copies[o] == nil {
		item, twin := *o.Item, *o
		twin.Plain, twin.Aliases, twin.Item = o.Plain+copySuffix, nil, &item
		if twin.Name = twin.Plain; o.Hashed {
			twin.Name += "-" + o.Hash
		}
		r.copies[o] = &twin
	}
	return r.copies[o]
}

func (r rewriter) comesTooLate(o *lineage.Named, u *user) bool {
	return o.IsGenerated() && o.Fate == lineage.Fresh && len(u.slot(r.Order).early) > 0 && !precedes(o.Item, u.Resource, r.Order)
}

// schedule sees that each object exists before its users, and adds the hooks' copies
// to the graph. It comes last, when the objects have their final content.
func (r rewriter) schedule() {
	for _, o := range r.graph.objects {
		if !o.IsGenerated() || o.Fate != lineage.Fresh {
			continue
		}
		if twin := r.copies[o]; twin != nil {
			r.finishCopy(twin)
		}
		users := r.graph.usersOf[o]
		hooks := input.Filter(users, func(u *user) bool { return r.comesTooLate(o, u) })
		inWaves := input.Filter(users, func(u *user) bool { return u.slot(r.Order).inWaves })
		switch own := timingOf(o.Item).slot(r.Order); {
		case len(hooks) > 0 && r.Order == host.ByHelm:
			// Made a hook under its own name, it would be deleted as having left the release.
			r.log.Errorf(o.At, "the hook %s runs before %s exists, and it can't be given a copy; remove the fields seal and hashing from the config, "+
				"or give the hook a generator of its own with the annotation %s", hooks[0].Name, o, helmHook)
		case len(hooks) > 0:
			makeEarly(o.Item, r.firstRank(hooks), r.Order)
		case len(inWaves) > 0 && !own.isHook && r.firstRank(inWaves) < own.rank:
			o.Item.SetAnnotation(argoWave, strconv.Itoa(r.firstRank(inWaves)))
		case len(users) == 0 && o.Hashed && r.host.HidesHooks:
			r.log.Infof(o.At, "nothing here uses %s; if a hook does, it won't find it, since Helm 3 shows a post-renderer no hooks", o)
		}
	}
}

// mayBeHook reports whether a resource is a hook, or a later run may find that it is.
func (r rewriter) mayBeHook(u *user) bool {
	if r.Order == host.Undecided {
		return u.slot(host.ByArgoCDWithHelmHooks).isHook
	}
	return u.slot(r.Order).isHook
}

func (r rewriter) firstRank(users []*user) int {
	ranks := make([]int, len(users))
	for i, u := range users {
		ranks[i] = u.slot(r.Order).rank
	}
	return slices.Min(ranks)
}

// finishCopy gives a copy a manifest of its own.
func (r rewriter) finishCopy(twin *lineage.Named) {
	hooks, res := r.graph.usersOf[twin], twin.Item
	if len(hooks) == 0 {
		return
	}
	if err := naming.CheckName(twin.Name); err != nil {
		r.log.Errorf(twin.At, "a hook needs the copy %s, but %v", twin, err)
	}
	res.Doc, res.Made, res.Line = node.Copy(res.Doc), true, 0
	res.Rename(twin.Name)
	for key := range node.StringMap(res.Field("metadata", "annotations")) {
		if manifest.IsHostAnnotation(key) || key == naming.AnnotationDistributeSelector {
			res.RemoveAnnotation(key)
		}
	}
	makeEarly(res, r.firstRank(hooks), r.Order)
	r.graph.objects = append(slices.Clip(r.graph.objects), twin)
	r.graph.users, r.graph.Added = append(r.graph.users, &user{Resource: res}), append(r.graph.Added, res)
}
