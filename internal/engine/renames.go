package engine

import (
	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// renameCheck finds a run's new Secrets that may be old ones under another name.
// In a Group it waits for the last run, since only then is it known what is unused.
type renameCheck struct {
	usage      store.Usage
	generators []*input.Generator
	mintHint   string
}

// warn reports whether it found any.
func (c renameCheck) warn(log *report.Log, others ...store.Usage) (found bool) {
	byName := map[store.ID]store.Rename{}
	for _, r := range c.usage.Renames(others...) {
		byName[r.To] = r
	}
	for _, g := range c.generators {
		r, ok := byName[generators.IDOf(g.Generator, "").Normal()]
		if !ok || g.Kind != spec.KindSecret {
			continue
		}
		advice := "and no other package needs the old entries, keep them with " + r.Move
		if r.Move == "" {
			advice = "import its live values, since the old ones were purged"
		}
		log.Warnf(g.At, "%s/%s gets new values, but the store has unused entries under the similar name %s/%s; "+
			"if this Secret was renamed, %s; if it is a new Secret, confirm that with %s", r.To.Name, r.To.Namespace, r.From.Name, r.From.Namespace, advice, c.mintHint)
		found = true
	}
	return found
}
