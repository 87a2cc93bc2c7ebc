package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/sorted"
)

// freshText stands in a diff for a value that a preview has only made up.
const freshText = "(a value from the store)\n"

// sealField stands among an object's fields for who can open it.
const sealField = "seal"

// objectsWithNewValues lists the objects that hold a value which the run changes
// or seals for other keys.
func objectsWithNewValues(after *Manifests) []Object {
	var objects []Object
	for _, r := range after.all {
		o := Object{ID: r.ID, Action: Change, MayBeNew: r.fresh.MayBeNew, Keys: append([]string{}, r.fresh.Keys...)}
		if r.Kind == naming.Secret && isResealed(nil, dataOf(r, after), false) {
			o.Fields = []string{sealField}
		}
		if len(o.Keys)+len(o.Fields) == 0 {
			continue
		}
		if r.fresh.IsNew {
			o.Action = Create
		}
		objects = append(objects, o)
	}
	return objects
}

// comparison pairs the objects of two sides.
type comparison struct {
	before, after  *Manifests
	withoutDigests func(string) string
}

func changedObjects(before, after *Manifests) []Object {
	c := comparison{before, after, WithoutDigests(before, after)}
	var objects []Object
	for _, id := range slices.SortedFunc(maps.Keys(after.objects), compareIDs) {
		for _, r := range after.objects[id] {
			if o := c.compare(c.predecessor(id, r), r); o.Action == Create || len(o.Keys)+len(o.Fields) > 0 {
				objects = append(objects, o)
			}
		}
	}
	owners := ownersIn(after)
	for id := range before.objects {
		if after.objects[id] != nil {
			continue
		}
		if old := c.predecessor(id, nil); !before.Cluster || owners[ownerOf(old)] || c.isLeftBehind(old) {
			objects = append(objects, c.compare(old, nil))
		}
	}
	return objects
}

// predecessor returns the generation that another replaces, or nil. A cluster
// holds several, and the one that the run's workloads use is the present one, even if
// the successor is there already, as it is before a revert.
func (c comparison) predecessor(id ID, successor *resource) *resource {
	generations := c.before.objects[id]
	if len(generations) < 2 {
		return cmp.Or(generations...)
	}
	// Others may go on using an old one, as a Job of an earlier name does.
	used, usedByOurs := map[string]bool{}, map[string]bool{}
	for _, u := range c.before.usesOf(id) {
		isOurs := slices.ContainsFunc(c.after.resources[u.user.key()], func(r *resource) bool { return r.fullName == u.user.fullName })
		used[u.fullName], usedByOurs[u.fullName] = true, usedByOurs[u.fullName] || isOurs
	}
	rank := func(r *resource) int {
		isSame := successor != nil && r.fullName == successor.fullName
		return bits(usedByOurs[r.fullName] && !isSame, used[r.fullName] && isSame, used[r.fullName], isSame,
			successor != nil && r.isSealedSecret() == successor.isSealedSecret())
	}
	return slices.MaxFunc(generations, func(a, b *resource) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.created(), b.created()), cmp.Compare(a.fullName, b.fullName))
	})
}

// bits ranks by several conditions, the weightiest first.
func bits(conditions ...bool) (rank int) {
	for _, holds := range conditions {
		if rank *= 2; holds {
			rank++
		}
	}
	return rank
}

// owner is a config as the objects of one namespace name it. Another environment
// in the same cluster has configs of the same names.
type owner struct{ config, namespace string }

func ownerOf(r *resource) owner {
	return owner{r.annotation(naming.AnnotationGenerator), r.Namespace}
}

func ownersIn(m *Manifests) map[owner]bool {
	owners := map[owner]bool{}
	for _, r := range m.all {
		if o := ownerOf(r); strings.Contains(o.config, "/") {
			owners[o] = true
		}
	}
	return owners
}

// isLeftBehind reports whether a cluster's object was generated for a workload
// of the run that no longer names it.
func (c comparison) isLeftBehind(old *resource) bool {
	if old.suffix == "" && ownerOf(old).config == "" || len(c.after.usesOf(old.ID)) > 0 {
		return false
	}
	return slices.ContainsFunc(c.before.usesOf(old.ID), func(u use) bool { return c.after.resources[u.user.key()] != nil })
}

// compare describes the step from one generation to the next. Either may be nil.
func (c comparison) compare(old, next *resource) Object {
	o := Object{ID: cmp.Or(next, old).ID, Action: Change, Keys: []string{}}
	var was, now map[string]value
	if old == nil {
		o.Action = Create
	} else {
		was = dataOf(old, c.before, c.after)
	}
	if next == nil {
		o.Action = Remove
	} else {
		now = dataOf(next, c.after, c.before)
	}
	// A suffix vouches for data that can't be read.
	isSameGeneration := o.Action == Change && old.suffix != "" && old.suffix == next.suffix

	var diffs strings.Builder
	keys := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now))
	for _, key := range sorted.Set(keys) {
		before, had := was[key]
		after, has := now[key]
		if had && has {
			isEqual, isSure := before.equal(after)
			if isEqual || !isSure && isSameGeneration {
				continue
			}
			if !isSure && !next.isFresh(key) {
				o.Uncertain = append(o.Uncertain, key)
			}
		}
		o.Keys = append(o.Keys, key)
		if o.Kind == naming.ConfigMap {
			diffs.WriteString(diff(key, c.shown(old, was, key), c.shown(next, now, key)))
		}
	}
	o.Diff = diffs.String()
	if o.Action == Change {
		if o.Fields = changedFields(old, next); isResealed(was, now, len(o.Keys) > 0) || c.changesReaders(old, next) {
			o.Fields = append(o.Fields, sealField)
		}
		if len(o.Keys)+len(o.Fields) == 0 && old.fullName != next.fullName {
			o.Fields = []string{"name"}
		}
	}
	return o
}

// changesReaders reports whether the manifests show that others can read a Secret than before.
func (c comparison) changesReaders(old, next *resource) bool {
	if c.before.Cluster && !old.isSealedSecret() && node.Get(old.doc, "sops") == nil {
		return false // it may have been opened on its way in
	}
	return old.isSealedSecret() != next.isSealedSecret() || !slices.Equal(recipientsOf(old), recipientsOf(next))
}

func recipientsOf(r *resource) (recipients []string) {
	for _, key := range node.Items(r.doc, "sops", "age") {
		recipients = append(recipients, node.Text(key, "recipient"))
	}
	slices.Sort(recipients)
	return recipients
}

// shown returns a ConfigMap's value as its diff shows it, or nil if there is none.
func (c comparison) shown(r *resource, data map[string]value, key string) *string {
	switch v, ok := data[key]; {
	case !ok:
		return nil
	case r.isFresh(key):
		return new(freshText)
	default:
		return new(c.withoutDigests(v.bytes))
	}
}

// changedFields names what differs beside the data. A label or annotation that
// only the old generation has is no difference: other programs add them.
func changedFields(old, next *resource) []string {
	var fields []string
	was, now := secretTemplate(old), secretTemplate(next)
	if cmp.Or(node.Text(was, "type"), "Opaque") != cmp.Or(node.Text(now, "type"), "Opaque") {
		fields = append(fields, "type")
	}
	if node.IsTrue(was, "immutable") != node.IsTrue(now, "immutable") {
		fields = append(fields, "immutable")
	}
	for _, field := range []string{"labels", "annotations"} {
		had := node.StringMap(node.Get(was, "metadata", field))
		for key, text := range node.StringMap(node.Get(now, "metadata", field)) {
			if other, ok := had[key]; (!ok || other != text) && !isBookkeeping(key) {
				fields = append(fields, field)
				break
			}
		}
	}
	return fields
}

// secretTemplate returns the mapping that holds an object's type and metadata.
func secretTemplate(r *resource) *yaml.Node {
	if r.isSealedSecret() {
		return node.Get(r.doc, "spec", "template")
	}
	return r.doc
}

func isBookkeeping(key string) bool {
	return naming.IsProvenance(key) || manifest.IsHostAnnotation(key) || slices.Contains([]string{
		naming.LabelGenerated, naming.AnnotationGenerator, naming.AnnotationHash, naming.AnnotationCiphertext, naming.AnnotationNeedsHash,
	}, key)
}
