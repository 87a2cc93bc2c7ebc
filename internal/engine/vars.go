package engine

import (
	"maps"
	"slices"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/report"
)

// usedVars returns the variables of --var that a config of the run declares or uses.
func usedVars(j job.Job, in *input.Input) (names []string) {
	if len(j.Vars) == 0 {
		return nil
	}
	for _, c := range in.Configs {
		names = append(names, c.VarNames...)
	}
	for _, g := range in.Generators {
		names = append(names, generators.VarNames(g.Located(), in.Files)...)
	}
	return slices.DeleteFunc(names, func(name string) bool { _, isGiven := j.Vars[name]; return !isGiven })
}

// CheckVars reports the variables of --var that no config knows. A mistyped name would
// leave the variable that was meant at its default.
func (p *Plan) CheckVars(given map[string]string, log *report.Log) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(p.usedVars, name) {
			log.Errorf(report.Place{}, "--var sets %q, but no config declares or uses that variable; check its spelling, or add it to a config's vars", name)
		}
	}
}
