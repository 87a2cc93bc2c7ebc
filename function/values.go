package function

import (
	"context"

	"mintage.dev/mintage/generators"
)

// resolveValues turns each generator's sources into keys and bytes.
func (r *run) resolveValues() {
	jobs := make([]generators.Generator, len(r.generators))
	for i, g := range r.generators {
		jobs[i] = g.located()
	}
	resolver := generators.NewResolver(jobs, generators.World{
		Sys: r.job.Sys, Files: r.files, Store: r.tx, Frozen: r.settings.frozen, KeysOnly: !r.mode.usesStore(), Memory: &r.memory,
	}, r.log)

	r.values = make(map[*generator][]generators.Value, len(jobs))
	r.reuseSealed()
	// Minting may replace a value that a reused Secret was sealed with.
	for again := true; again; again = r.dropStaleSealed() {
		var wanted []int
		for i, g := range r.generators {
			_, done := r.values[g]
			if !done && r.reused[g] == nil && (r.mode.usesStore() || !r.mode.withholds(g)) {
				wanted = append(wanted, i)
			}
		}
		for i, values := range resolver.Resolve(context.Background(), wanted) {
			r.values[r.generators[wanted[i]]] = values
		}
	}
	r.warnOfUncheckedKeys()
	r.partial = r.log.Failed() || r.tx.Repeating() || r.tx.Err() != nil
}
