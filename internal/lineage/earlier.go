package lineage

import (
	"slices"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
)

// line identifies the generations of one object.
type line struct {
	input.Address
	pkg string
}

func (n *Named) line() line { return line{n.Address(), n.Pkg} }

// supersede decides each object's fate. A made object takes the place of its
// earlier generations, and those with no successor are removed.
func (nm Namer) supersede(objects []*build.Object, existing []*input.Existing) []*Named {
	merged := map[*input.Existing]*Named{}
	var all, made, earlier []*Named
	for _, o := range objects {
		n := &Named{Identity: o.Identity, Fate: Fresh, Object: o}
		if o.Withheld {
			n.Fate = Withheld
		}
		if o.Base != nil {
			n.Item, merged[o.Base] = o.Base.Item, n
			nm.Guard.check(o, nm.Guard.asLastWritten(o.Base.Item), nm.Log)
		} else {
			made = append(made, n)
		}
	}
	unclaimed := map[line][]*Named{}
	for _, e := range existing {
		n := merged[e]
		if n == nil {
			n = &Named{Identity: e.Identity, Name: e.Item.Name, Hash: e.Hash, ByHost: e.ByHost, Item: e.Item}
			if e.NeedsName {
				n.Fate = Fresh
			}
			if e.Earlier || e.Orphan {
				unclaimed[n.line()] = append(unclaimed[n.line()], n)
			}
			if e.Earlier {
				earlier = append(earlier, n)
			}
		}
		all = append(all, n)
	}

	// An object with no predecessor may have moved here from another namespace.
	movers := map[line][]*Named{}
	for _, n := range made {
		if predecessors := unclaimed[n.line()]; len(predecessors) > 0 {
			delete(unclaimed, n.line())
			nm.succeed(n, predecessors)
		} else if len(earlier) > 0 {
			at := line{n.Address().Anywhere(), n.Pkg}
			movers[at] = append(movers[at], n)
		}
	}
	for _, old := range earlier {
		if unclaimed[old.line()] == nil {
			continue
		}
		at := line{old.Address().Anywhere(), old.Pkg}
		if heirs := movers[at]; len(heirs) > 0 && heirs[0].Object.CopyOf == nil {
			movers[at] = heirs[1:]
			nm.succeed(heirs[0], []*Named{old})
		} else {
			nm.retire(old)
		}
		if old.Fate != Kept {
			old.Fate = Gone
		}
	}
	return slices.DeleteFunc(append(all, made...), func(n *Named) bool { return n.Fate == superseded })
}

// succeed gives n the first predecessor's file, and removes the others. In place,
// an object without real values gives way to predecessors that have them.
func (nm Namer) succeed(n *Named, predecessors []*Named) {
	hasRealValues := func(old *Named) bool { return !old.Item.HoldsDummies() }
	if nm.Host.WritesBack && !n.Object.IsReal() && (n.Fate == Withheld || slices.ContainsFunc(predecessors, hasRealValues)) {
		for _, old := range predecessors {
			old.Fate = Kept
		}
		n.Fate = superseded
		return
	}
	for _, old := range predecessors {
		nm.Guard.check(n.Object, old.Item, nm.Log)
		if old.Fate = superseded; n.Item == nil && n.Fate == Fresh {
			n.Item = old.Item
		} else {
			old.Item.Removed = true
		}
	}
}

// retire removes an object that its config no longer yields.
func (nm Namer) retire(old *Named) {
	if nm.Host.WritesBack && nm.KeepSecrets && old.Kind == naming.Secret {
		old.Fate = Kept
		return
	}
	old.Item.Removed = true
	// A hand-written object may have begun as a copy of a generated one.
	if old.Item.WasEdited() {
		nm.Log.Errorf(old.At, "this object is marked as made by %s, which doesn't yield it any more, and its data was edited since, so Mintage won't remove it; "+
			"remove its mintage.dev label and annotations to keep it as your own, or delete it", old.Owner)
		return
	}
	nm.Log.Warnf(old.At, "%s no longer yields this object, so it is removed, and its references return to the name %s", old.Owner, old.Plain)
}
