package audit

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"mintage.dev/mintage/internal/display"
	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/review"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// entry is an entry of a source in a generator, such as one password or one certificate.
type entry struct {
	*engine.Declared
	Footprint  spec.Footprint
	source     spec.Source
	sourceName string
	// objects are what its generator became in the output.
	objects []review.Holder
	// values are its entries in the store, unless an earlier entry has the same.
	values []value
	// issuerLimit says why a certificate's CA can't give it a later end, or is "".
	issuerLimit string
	// inputs are the entries that it is made from, and dependents the reverse.
	inputs, dependents []*entry
}

type value struct {
	store.ID
	store.Status
	reason Reason
}

// place is a key of a Secret, or an entry in the store, in one environment.
type place struct {
	store string
	store.ID
}

func (e *entry) placeOf(key string) place {
	return place{e.Store.Name(), store.ID{Name: e.Name, Namespace: e.Namespace, Key: key}.Normal()}
}

func entriesOf(declared []engine.Declared, output *review.Manifests) (entries []*entry) {
	objects, providers, isStored := output.HoldersByAnnotation(), map[place][]*entry{}, map[place]bool{}
	for i := range declared {
		d := &declared[i]
		for name, source := range d.Named() {
			e := &entry{Declared: d, Footprint: source.Footprint(), source: source, sourceName: name, objects: objects[d.Mark]}
			entries = append(entries, e)
			if d.Kind != spec.KindSecret {
				continue
			}
			for _, output := range e.Footprint.Gives {
				providers[e.placeOf(output.Key)] = append(providers[e.placeOf(output.Key)], e)
			}
			for _, key := range e.Footprint.Stores {
				at := e.placeOf(key)
				if providers[at] = append(providers[at], e); !isStored[at] {
					isStored[at], e.values = true, append(e.values, value{ID: at.ID})
				}
			}
		}
	}
	for _, e := range entries {
		// An overlay may declare a value again, and is then as good as a dependent.
		reads := slices.Clone(e.Reads[e.source])
		for _, key := range e.Footprint.Stores {
			reads = append(reads, e.placeOf(key).ID)
		}
		for _, id := range reads {
			for _, input := range providers[place{e.Store.Name(), id.Normal()}] {
				if input != e {
					e.inputs, input.dependents = append(e.inputs, input), append(input.dependents, e)
				}
			}
		}
	}
	return entries
}

// reach returns an entry, and all that can be reached from it by following links.
func reach(from *entry, links func(*entry) []*entry) []*entry {
	all, seen := []*entry{from}, map[*entry]bool{from: true}
	for i := 0; i < len(all); i++ {
		for _, next := range links(all[i]) {
			if !seen[next] {
				seen[next], all = true, append(all, next)
			}
		}
	}
	return all
}

func (e *entry) withDependents() []*entry {
	return reach(e, func(e *entry) []*entry { return e.dependents })
}

func (e *entry) withInputs() []*entry { return reach(e, func(e *entry) []*entry { return e.inputs }) }

func (e *entry) users() []review.ID {
	users := []review.ID{}
	for _, holder := range e.withDependents() {
		if !holder.isOmitted() {
			for _, o := range holder.objects {
				users = append(users, o.Users...)
			}
		}
	}
	return review.SortedIDs(users)
}

func (e *entry) isOmitted() bool {
	return !slices.ContainsFunc(e.Footprint.Gives, func(o spec.Output) bool { return !e.Omits(o.Key) })
}

// rotation returns the key and the token by which the config rotates the entry.
// The token is "" if it has none yet.
func (e *entry) rotation() (key, token string) {
	for _, name := range e.Footprint.Rotates {
		if token := e.Token(name); token != "" {
			return name, token
		}
		key = cmp.Or(key, name)
	}
	return key, ""
}

// readStores fills in what the stores know of the entries' values.
func readStores(ctx context.Context, entries []*entry, sys system.System, log *report.Log) {
	var names []string
	byStore := map[string][]*entry{}
	for _, e := range entries {
		if name := e.Store.Name(); len(e.values) > 0 {
			if byStore[name] = append(byStore[name], e); len(byStore[name]) == 1 {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		var others []store.Info
		warnings, err := byStore[name][0].Store.View(ctx, func(ed *store.Editor) (err error) {
			others, err = readStore(ed, byStore[name], sys)
			return err
		})
		if err != nil {
			log.Errorf(byStore[name][0].Footprint.At, "%v", err)
		}
		for _, warning := range warnings {
			log.Warnf(report.Place{}, "%s", warning)
		}
		if len(others) > 0 {
			log.Infof(report.Place{}, "%s holds %s that no config here declares, such as %s; audit the packages that do, or see \"mintage store prune --help\"",
				name, display.Count(len(others), "more value"), others[0].ID)
		}
	}
}

// readStore returns the store's values that belong to none of the entries.
func readStore(ed *store.Editor, entries []*entry, sys system.System) (others []store.Info, err error) {
	isDeclared := map[store.ID]bool{}
	for _, e := range entries {
		for _, v := range e.values {
			isDeclared[v.ID] = true
		}
	}
	ed.Expect(slices.Collect(maps.Keys(isDeclared)))
	for _, e := range entries {
		_, token := e.rotation()
		for i := range e.values {
			v := &e.values[i]
			if v.Status, err = ed.Status(v.ID, token); err != nil {
				return nil, err
			}
		}
		if e.issuerLimit, err = e.whyIssuerCannotRenew(ed, sys); err != nil {
			return nil, err
		}
	}
	others, err = ed.List()
	return slices.DeleteFunc(others, func(info store.Info) bool { return info.Retired || isDeclared[info.ID] }), err
}
