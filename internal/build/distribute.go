package build

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/spec"
)

// distribution returns the distribute field of the last generator that has one, or nil.
func (o *Object) distribution() *spec.Distribute {
	for _, m := range slices.Backward(o.Makers) {
		if m.Distribute != nil && o.CopyOf == nil {
			return m.Distribute
		}
	}
	return nil
}

// Distribute returns the objects, followed by the copies that they ask for in
// other namespaces. A selector picks among the Namespaces in resources.
func Distribute(objects []*Object, resources []*input.Resource, h host.Traits, log *report.Log) []*Object {
	for _, source := range objects {
		d := source.distribution()
		if d == nil {
			continue
		}
		if source.HostMerges {
			log.Errorf(d.At, `under "generators:" the merged data is not known, because kustomize merges it later; list this config under "transformers:"`)
			continue
		}
		source.Hashed = source.Hashed && !d.Live
		content, name := distributedContent(source, d, log), cmp.Or(d.Name, source.Plain)
		for _, namespace := range destinations(d, resources, h, log) {
			if name != source.Plain || namespace != source.Home() {
				id := input.Identity{Kind: source.Kind, Plain: name, Namespace: namespace, At: d.At, Pkg: source.Pkg, Owner: source.Owner, Hashed: source.Hashed}
				objects = append(objects, source.copyAs(id, content))
			}
		}
		if d.Live {
			source.Annotations[naming.AnnotationDistributeSelector] = d.Selector
			source.Annotations[naming.AnnotationDistributeName] = name
			if len(d.Keys) > 0 {
				source.Annotations[naming.AnnotationDistributeKeys] = strings.Join(d.Keys, ",")
			}
		}
	}
	return objects
}

func (o *Object) copyAs(id input.Identity, content naming.Content) *Object {
	annotations := maps.Clone(o.Annotations)
	maps.DeleteFunc(annotations, func(key, _ string) bool { return manifest.IsHostAnnotation(key) })
	return &Object{
		Identity: id, Makers: o.Makers, Content: content, Labels: maps.Clone(o.Labels), Annotations: annotations,
		Immutable: o.Immutable, Withheld: o.Withheld, Incomplete: o.Incomplete, CopyOf: o,
	}
}

func distributedContent(source *Object, d *spec.Distribute, log *report.Log) naming.Content {
	if len(d.Keys) == 0 {
		return source.Content
	}
	for i, key := range d.Keys {
		if _, ok := ValueOf(source.Content, key); !ok && !source.Incomplete && !source.Withheld && source.Sealed == nil {
			log.Errorf(d.At.Child("keys").Index(i), "%s has no key %s; its keys are %s", source, key, strings.Join(KeysOf(source.Content), ", "))
		}
	}
	only := func(values map[string]string) map[string]string {
		chosen := maps.Clone(values)
		maps.DeleteFunc(chosen, func(key, _ string) bool { return !slices.Contains(d.Keys, key) })
		if len(chosen) == 0 {
			return nil
		}
		return chosen
	}
	whole := source.Content
	return naming.Content{Kind: whole.Kind, Type: typeWith(source, d.Keys), Data: only(whole.Data), BinaryData: only(whole.BinaryData), StringData: only(whole.StringData)}
}

// typeWith returns the type of a copy that has only these keys.
func typeWith(source *Object, keys []string) string {
	part := naming.TypedSecret{Type: source.Content.Type, Data: map[string][]byte{}, Annotations: source.Annotations}
	for _, key := range keys {
		part.Data[key] = nil
	}
	if len(part.Lacks()) > 0 {
		return emptyContent(source.Kind).Type
	}
	return part.Type
}

// CopiedKeys returns the keys that a copy was limited to, or nil.
func (o *Object) CopiedKeys() []string { return sorted.Set(o.CopyOf.distribution().Keys) }

// destinations returns the namespaces that get a copy in this render.
func destinations(d *spec.Distribute, resources []*input.Resource, h host.Traits, log *report.Log) []string {
	if d.Selector == "" || d.Live {
		return sorted.Set(d.Namespaces)
	}
	at := d.At.Child("selector")
	if h.SendsOnlyConfig {
		log.Errorf(at, `under "generators:" no Namespace can be seen, because kustomize shows a generator no resources; list this config under "transformers:", or name the namespaces`)
		return nil
	}
	var selected []string
	for _, res := range resources {
		if !res.IsLive() || res.APIVersion != "v1" || res.Kind != "Namespace" {
			continue
		}
		labels := metadataMap(res.Doc, "labels")
		labels["kubernetes.io/metadata.name"] = res.Name // as the API server adds
		if d.Matches(labels) {
			selected = append(selected, res.Name)
		}
	}
	if len(selected) == 0 {
		log.Warnf(at, "no Namespace in the input matches; add them, or set live: true to leave the selector to the controller")
	}
	return sorted.Set(append(selected, d.Namespaces...))
}
