package recovery

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// makerOf returns the generator that made a live Secret, or nil. The Secret names its
// config, and may have got a prefix, a suffix and a namespace since.
func makerOf(secret *yaml.Node, configs []*spec.Config) (maker *spec.Generator) {
	owner := node.Text(secret, "metadata", "annotations", naming.AnnotationGenerator)
	plain, namespace := naming.Plain(nameOf(secret)), input.Effective(node.Text(secret, "metadata", "namespace"))
	fit := func(g *spec.Generator) int {
		if input.Effective(g.Namespace) == namespace {
			return 2*len(g.Name) + 1
		}
		return 2 * len(g.Name)
	}
	for _, c := range configs {
		if input.OwnerName(c.Kind, c.Namespace, c.Name) != owner {
			continue
		}
		for _, g := range c.Generators {
			if g.Kind == spec.KindSecret && strings.Contains(plain, g.Name) && hasKeyOf(secret, g) && (maker == nil || fit(g) > fit(maker)) {
				maker = g
			}
		}
	}
	return maker
}

func hasKeyOf(secret *yaml.Node, g *spec.Generator) bool {
	return slices.ContainsFunc(g.All(), func(source spec.Source) bool {
		return slices.ContainsFunc(source.Footprint().Gives, func(o spec.Output) bool { return node.Get(secret, "data", o.Key) != nil })
	})
}

// Complete compares imported values with the configs. It adds the values that a
// Secret holds only as a copy, by secretRef, and returns the entries that no Secret
// holds, such as a CA's key and the omitted keys.
func Complete(values []store.Given, configs []*spec.Config) (all []store.Given, neverHeld []store.ID) {
	given, secrets := map[store.ID]store.Given{}, map[store.ID]bool{}
	for _, value := range values {
		given[value.Normal()], secrets[store.ID{Name: value.Name, Namespace: value.Namespace}.Normal()] = value, true
	}
	var hidden []store.ID
	copies := map[store.ID]store.Given{}
	for _, c := range configs {
		for _, g := range c.Generators {
			if g.Kind != spec.KindSecret || !secrets[entryOf(g, "")] {
				continue
			}
			for _, ref := range g.SecretRef {
				if value, ok := given[entryOf(g, ref.Key)]; ok && !ref.Previous {
					value.ID = store.ID{Name: ref.Secret.Name, Namespace: ref.Secret.Namespace, Key: ref.SecretKey}.Normal()
					copies[value.ID] = value
				}
			}
			hidden = append(hidden, hiddenEntries(g, given)...)
		}
	}
	for _, id := range hidden {
		if _, ok := given[id]; ok {
			continue
		}
		if value, ok := copies[id]; ok {
			values = append(values, value)
		} else {
			neverHeld = append(neverHeld, id)
		}
		given[id] = store.Given{} // so that it is listed once
	}
	return values, neverHeld
}

// WithoutComputed takes out the values that the configs make anew at every run. A copy
// in the store would stay behind when their inputs change, and a leaf's ca.crt would pass for a CA.
func WithoutComputed(values []store.Given, configs []*spec.Config) (kept []store.Given, computed []store.ID) {
	isComputed, isStored := map[store.ID]bool{}, map[store.ID]bool{}
	for _, c := range configs {
		for _, g := range input.Filter(c.Generators, func(g *spec.Generator) bool { return g.Kind == spec.KindSecret }) {
			for _, source := range g.All() {
				f := source.Footprint()
				for _, key := range f.Stores {
					isStored[entryOf(g, key)] = true
				}
				if f.Computed {
					for _, output := range f.Gives {
						isComputed[entryOf(g, output.Key)] = true
					}
				}
			}
		}
	}
	for _, value := range values {
		if id := value.Normal(); isComputed[id] && !isStored[id] {
			computed = append(computed, id)
		} else {
			kept = append(kept, value)
		}
	}
	return kept, computed
}

// hiddenEntries returns a generator's entries that its Secret leaves out.
func hiddenEntries(g *spec.Generator, given map[store.ID]store.Given) (ids []store.ID) {
	for _, source := range g.All() {
		f := source.Footprint()
		// An imported value may stand for all the entries that it would be made from, as an htpasswd line does.
		standsForAll := func(o spec.Output) bool {
			_, ok := given[entryOf(g, o.Key)]
			return ok && o.StoredAs != o.Key && slices.Contains(f.Stores, o.Key)
		}
		if slices.ContainsFunc(f.Gives, standsForAll) {
			continue
		}
		for _, key := range f.Stores {
			if !f.HasKey(key) || g.Omits(key) {
				ids = append(ids, entryOf(g, key))
			}
		}
	}
	return ids
}

func entryOf(g *spec.Generator, key string) store.ID {
	return generators.IDOf(g, key).Normal()
}
