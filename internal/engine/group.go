package engine

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/inject"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store"
)

// changedKeys starts the annotations by which an object takes its changed keys to
// the later runs of a group, whatever it is renamed to on the way.
const changedKeys = "internal.config.kubernetes.io/mintage-changed-keys-"

// A Group is several runs that make one plan, as those of one kustomize build do.
// Each run sees what the earlier ones have minted, and nothing is stored until
// that plan is committed.
type Group struct {
	Stores *store.Batch
	parts  parts
	// first is the index of the first part since Repeat.
	first int
}

// parts are the plans of a Group's runs so far.
type parts []*Plan

func (earlier parts) nextMemory() *generators.Memory {
	if len(earlier) == 0 {
		return new(generators.Memory)
	}
	return earlier[len(earlier)-1].memory.Next()
}

func (earlier parts) cas() (all []inject.CA) {
	for _, part := range earlier {
		all = append(all, part.cas...)
	}
	return all
}

// valuesIn returns what the runs have changed in a store. A later run finds it
// stored, and yet its objects change with it.
func (earlier parts) valuesIn(s *store.Store) (changes []store.Change) {
	for _, part := range earlier {
		if len(part.Values) > 0 && part.store.Name() == s.Name() {
			changes = append(changes, part.Values...)
		}
	}
	return changes
}

// Render runs a job. It returns its part of the plan, or nil after logging an error.
func (g *Group) Render(ctx context.Context, j job.Job, log *report.Log) *Plan {
	j.Batch = g.Stores
	plan := render(ctx, j, g.parts, log)
	if plan == nil {
		return nil
	}
	defer plan.Close()
	if err := plan.commitStore(ctx); err != nil {
		log.Errorf(report.Place{}, "%v", err)
		return nil
	}
	for _, change := range plan.Objects {
		change.item.SetAnnotation(changedKeys+strconv.Itoa(len(g.parts)), strconv.Itoa(int(change.Age))+":"+strings.Join(change.Keys, ","))
	}
	g.parts = append(g.parts, plan)
	return plan
}

// Outdated returns a value that a run has changed after an earlier run had used it.
// The runs' output then holds both the old value and the new one.
func (g *Group) Outdated() (store.ID, bool) {
	runs := g.parts[g.first:]
	for i, run := range runs {
		for _, change := range runs[i+1:].valuesIn(run.store) {
			if run.renames.usage.IsOutdatedBy(change) {
				return change.Normal(), true
			}
		}
	}
	return store.ID{}, false
}

// HasRead returns a value that a run has taken from the store without declaring it,
// and that a plan from outside the group replaces.
func (g *Group) HasRead(later *Plan) (store.ID, bool) {
	for _, run := range g.parts {
		for _, change := range (parts{later}).valuesIn(run.store) {
			if usage := run.renames.usage; usage.IsOutdatedBy(change) && !usage.HasChosen(change.ID) {
				return change.Normal(), true
			}
		}
	}
	return store.ID{}, false
}

// Repeat prepares for all the runs to come again, and see what they have changed.
func (g *Group) Repeat() {
	for _, part := range g.parts {
		part.Declared, part.cas = nil, nil
	}
	g.first = len(g.parts)
}

// Check reports what can be known only once all the runs have ended.
func (g *Group) Check(log *report.Log) {
	usages := make([]store.Usage, len(g.parts))
	for i, part := range g.parts {
		usages[i] = part.renames.usage
	}
	var suspects []*Plan
	for _, part := range g.parts {
		if part.renames.warn(log, usages...) {
			suspects = append(suspects, part)
		}
	}
	for _, part := range suspects {
		part.failIfStrict(log)
	}
}

// Plan returns the plan of all the runs, whose output in the end became items.
// The last run must have seen every object. Closing the plan closes the stores.
func (g *Group) Plan(items []*yaml.RNode, log *report.Log) *Plan {
	last := g.parts[len(g.parts)-1]
	plan := &Plan{Items: items, Objects: last.Objects, References: last.References, Parts: g.parts, batch: g.Stores, memory: last.memory, log: log}
	plan.Sealed = map[string]build.SealedValue{}
	for _, part := range g.parts {
		plan.Values, plan.minted = append(plan.Values, part.Values...), append(plan.minted, part.minted...)
		plan.Read, plan.Declared = append(plan.Read, part.Read...), append(plan.Declared, part.Declared...)
		plan.Upkeep, plan.usedVars = append(plan.Upkeep, part.Upkeep...), append(plan.usedVars, part.usedVars...)
		maps.Copy(plan.Sealed, part.Sealed)
	}
	for _, item := range items {
		for key := range node.StringMap(node.Get(item.YNode(), "metadata", "annotations")) {
			if strings.HasPrefix(key, changedKeys) {
				node.Delete(item.YNode(), "metadata", "annotations", key)
			}
		}
	}
	return plan
}

// changedEarlier returns the keys of an object that earlier runs of a group have
// changed, and whether it was new to all of them.
func changedEarlier(doc *yaml.Node) (keys []string, age Age) {
	for key, value := range node.Fields(node.Get(doc, "metadata", "annotations")) {
		if strings.HasPrefix(key, changedKeys) {
			number, list, _ := strings.Cut(value.Value, ":")
			earlier, _ := strconv.Atoi(number)
			keys, age = slices.Concat(keys, strings.Split(list, ",")), max(age, Age(earlier))
		}
	}
	return keys, age
}
