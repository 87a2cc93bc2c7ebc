package gc

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"mintage.dev/mintage/internal/cluster/census"
)

// decide applies the rules to one generation. blind says that some kind could not be listed.
//
// Any holder keeps it, even one that this pass deletes. A chain therefore goes
// one link a pass, and no interruption can leave a name dangling.
func (o *Options) decide(g *census.Generation, now time.Time, blind bool) (Action, string) {
	if users := o.users(g); len(users) > 0 {
		if g.UnusedSince != "" {
			return Unmark, namedBy(users, g)
		}
		return Keep, namedBy(users, g)
	}
	switch {
	case g.Exempt != "":
		return Keep, g.Exempt
	case o.spared(g):
		return Keep, "newest generation of " + g.Plain
	case blind:
		return Keep, "a kind that can't be listed may name it"
	}

	unused := "unused"
	if len(g.Holders) > 0 {
		unused = "beyond --history, " + namedBy(g.Holders, g) + "; unused"
	}
	since, err := time.Parse(time.RFC3339, g.UnusedSince)
	switch elapsed := now.Sub(since); {
	case o.Grace == 0:
		return Delete, unused
	case err != nil:
		return Mark, unused + "; goes after " + duration.HumanDuration(o.Grace)
	case elapsed < o.Grace:
		return Keep, unused + "; goes in " + duration.HumanDuration(since.Add(o.Grace).Sub(now).Round(time.Second))
	default:
		return Delete, unused + " for " + duration.HumanDuration(elapsed)
	}
}

// users returns the holders that count: all but the revisions beyond History.
func (o *Options) users(g *census.Generation) []*census.Holder {
	if o.History == nil {
		return g.Holders
	}
	return slices.DeleteFunc(slices.Clone(g.Holders), func(h *census.Holder) bool {
		return h.Revision.Old() && h.Revision.Back > *o.History
	})
}

// spared reports whether a generation stays because its workload may be yet to come.
func (o *Options) spared(g *census.Generation) bool { return g.Newest && !o.Orphans }

func namedBy(holders []*census.Holder, g *census.Generation) string {
	return "named by " + census.Summary(census.Principal(holders), g.Namespace)
}
