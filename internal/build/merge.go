package build

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/deepmerge"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
)

// applyOverlays carries out the generators whose behavior is merge or replace. It
// returns the created objects, and those that the overlays add to them.
func (b Builder) applyOverlays(overlays []*input.Generator, existing []*input.Existing, created []*Object) []*Object {
	objects := append(basesAmong(existing), created...)
	bases := input.Catalog[*Object]{}
	bases.Add(objects...)

	// kustomize may yet find a base that it didn't send. It sends a transformer
	// everything, and merges nothing after it.
	hostMayMerge := b.Host.SendsOnlyConfig || b.HostHashes && !b.Host.IsMidBuild
	for _, g := range overlays {
		switch found := findBases(g, bases); {
		case len(found) == 0 && hostMayMerge:
			half := b.leaveMergeToHost(g)
			objects = append(objects, half)
			bases.Add(half)
		case g.Treatment.LeavesOut() && (len(found) != 1 || !found[0].Withheld):
		case len(found) == 0:
			b.Log.Errorf(g.At.Child("behavior"), "there is no %s %s to %s; %s", g.Kind, g.Name, g.Behavior, b.adviceWithoutBase(g))
		case len(found) > 1:
			b.Log.Errorf(g.At.Child("behavior"), "%s and %s both go by this name, so it is unclear which to change; give the generator a namespace, or write the name with its prefix", found[0], found[1])
		default:
			b.overlay(g, found[0])
		}
	}
	return input.Filter(objects, func(o *Object) bool { return len(o.Makers) > 0 })
}

func (b Builder) adviceWithoutBase(g *input.Generator) string {
	advice := "check the name and namespace"
	if len(g.Pin) == 0 {
		advice += ", or drop behavior to create it"
	}
	if b.Host.HidesHooks {
		advice += "; if it is a hook, use Helm 4, since Helm 3 shows a post-renderer no hooks"
	}
	return advice
}

func basesAmong(existing []*input.Existing) (objects []*Object) {
	for _, e := range existing {
		if !e.Earlier {
			objects = append(objects, &Object{Identity: e.Identity, Base: e})
		}
	}
	return objects
}

func findBases(g *input.Generator, bases input.Catalog[*Object]) []*Object {
	at := input.Address{Kind: g.Kind, Namespace: input.Effective(cmp.Or(g.Destination, g.Implied)), Name: g.Name}
	found := bases[at]
	if len(found) == 0 {
		// The base may have been given a namespace since it was written.
		found = input.Filter(bases[at.Anywhere()], func(o *Object) bool {
			return g.Destination == "" || o.Namespace == "" ||
				o.Base != nil && slices.Contains(o.Base.Item.ListAnnotation(host.PreviousNamespaces), g.Destination)
		})
	}
	return input.Prefer(found, func(o *Object) bool { return o.Pkg == g.Config.Source.Pkg })
}

func (b Builder) overlay(g *input.Generator, o *Object) {
	if len(o.Makers) == 0 && !b.readBase(g, o) {
		return
	}
	if o.Sealed != nil && o.Sealed != b.Values.Sealed[g] {
		b.Log.Errorf(g.At.Child("behavior"), "%s is sealed, and there is no identity to read its values; name the file of your private key with --identity or MINTAGE_AGE_KEY_FILE", o)
		return
	}
	if o.HostMerges {
		checkHostCanMerge(g, b.Log)
	}
	if g.Behavior == spec.BehaviorReplace {
		o.Content, o.Immutable = emptyContent(g.Kind), nil
		if o.HostMerges {
			o.Annotations[naming.AnnotationBehavior] = g.Behavior
		}
	}
	b.apply(g, o)
}

// readBase fills an object from its base, and reports whether g may add to it.
func (b Builder) readBase(g *input.Generator, o *Object) bool {
	switch at, item := g.At.Child("behavior"), o.Base.Item; {
	case b.Host.WritesBack && !input.IsConfigOwner(o.Owner):
		b.Log.Errorf(at, "%s in %s is hand-written, and a %s in place could never be undone; "+
			"generate that object too, or edit its file instead", o, item.File, g.Behavior)
		return false
	case b.Host.WritesBack && g.Treatment == input.Dummies && !item.HoldsDummies():
		return false
	case item.IsSealed() && g.Behavior == spec.BehaviorMerge:
		b.Log.Errorf(at, "%s is sealed, so its values can't be merged; seal in the overlay instead", o)
		return false
	}

	doc := o.Base.Item.Doc
	o.At, o.Owner = g.At, cmp.Or(o.Owner, g.Config.Owner)
	c := naming.ContentOf(doc)
	o.Content = naming.Content{Kind: c.Kind, Type: c.Type, Data: c.Data, BinaryData: c.BinaryData, StringData: c.StringData}
	o.Labels, o.Annotations = metadataMap(doc, "labels"), metadataMap(doc, "annotations")
	if immutable := node.Text(doc, "immutable"); immutable != "" {
		o.Immutable = new(strings.EqualFold(immutable, "true"))
	}
	return true
}

// metadataMap returns a resource's labels or annotations, and never nil.
func metadataMap(doc *yaml.Node, field string) map[string]string {
	m := map[string]string{}
	maps.Copy(m, node.StringMap(node.Get(doc, "metadata", field)))
	return m
}

// leaveMergeToHost makes the generator's own half, for kustomize to merge.
func (b Builder) leaveMergeToHost(g *input.Generator) *Object {
	checkHostCanMerge(g, b.Log)
	o := b.create(g)
	o.HostMerges, o.Annotations[naming.AnnotationBehavior] = true, g.Behavior
	return o
}

func checkHostCanMerge(g *input.Generator, log *report.Log) {
	const instead = `under "generators:" the merge is kustomize's own, which can't %s; list this config under "transformers:"`
	if g.Options.DeepMerge && g.Behavior == spec.BehaviorMerge {
		log.Errorf(g.At.Child("options").Child("deepMerge"), instead, "merge deeply")
	}
	if g.Kind == naming.Secret && g.Config.Settings.Seal != nil {
		log.Errorf(g.Config.At.Child("seal"), instead, "merge sealed Secrets")
	}
}

// deepMerged returns a value merged field by field onto the one it replaces.
func deepMerged(o *Object, value generators.Value, log *report.Log) []byte {
	old, ok := ValueOf(o.Content, value.Key)
	if !ok {
		return value.Bytes
	}
	merged, err := deepmerge.Merge(value.Key, old, value.Bytes)
	if err != nil {
		log.Errorf(value.At, "%s can't be merged deeply: %v", value.Key, err)
	}
	return merged
}
