package lineage

import (
	"slices"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
)

func checkName(n *Named, h host.Traits, log *report.Log) {
	plain, whole, check := naming.FilledIn(n.Plain), naming.FilledIn(n.Name), naming.CheckName
	if h.SendsOnlyConfig || h.IsMidBuild && n.Object == nil {
		check = naming.CheckNamePart // kustomize may yet add a prefix or a suffix
	}
	if n.Hashed && len(plain) > naming.MaxPlainName {
		log.Errorf(n.namePlace(), "the name has %d characters, and with its suffix the API server allows %d; shorten it", len(plain), naming.MaxPlainName)
	} else if err := check(whole); err != nil {
		log.Errorf(n.namePlace(), "%v", err)
	}
}

// namePlace returns where the object's name is written.
func (n *Named) namePlace() report.Place {
	if n.At.Field == "" {
		return n.At.Child("metadata").Child("name")
	}
	return n.At.Child("name")
}

// refuseRivals fails if a generator makes an object of a plain name that another
// has. References could not tell them apart, though their suffixes might differ.
func refuseRivals(all []*Named, log *report.Log) {
	same := make(map[input.Address][]*Named, len(all))
	for _, n := range all {
		if !n.InOutput() || n.hostMerges() {
			continue
		}
		at := n.Address()
		switch i := slices.IndexFunc(same[at], n.isRivalOf); {
		case i < 0:
			same[at] = append(same[at], n)
		case n.isMade():
			refuse(n, same[at][i], log)
		default:
			refuse(same[at][i], n, log)
		}
	}
}

func (n *Named) isRivalOf(other *Named) bool {
	// Nested packages may each generate their own.
	return (n.isMade() || other.isMade()) && (n.Pkg == other.Pkg || !n.IsGenerated() || !other.IsGenerated())
}

// refuseDuplicates fails if this run gave an object the final name of another.
func refuseDuplicates(all []*Named, log *report.Log) {
	seen := make(map[input.Address]*Named, len(all))
	for _, n := range all {
		if !n.InOutput() || n.hostMerges() {
			continue
		}
		at := n.Address()
		at.Name = n.Name
		switch other := seen[at]; {
		case other == nil:
			seen[at] = n
		case n.Fate == Fresh:
			refuse(n, other, log)
		case other.Fate == Fresh:
			refuse(other, n, log)
		}
	}
}

func refuse(n, other *Named, log *report.Log) {
	log.Errorf(n.namePlace(), "there are two objects called %s, and the other is %s; rename one, or set behavior: merge or replace", n, other.At)
	n.Fate = Withheld // so that it causes no further errors
}
