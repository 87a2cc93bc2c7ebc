package spec

import (
	"cmp"
	"maps"
)

// options are Options as written, where false differs from not said.
type options struct {
	labels, annotations map[string]string

	disableNameSuffixHash, immutable, restartOnChange, keepOnPrune, deepMerge *bool
}

func optionsShape() shape[options] { return objectOf(optionFields()...).named("options") }

func optionFields() []field[options] {
	flag := pointer(boolean())
	return []field[options]{
		optional("labels", labels(), func(o *options) *map[string]string { return &o.labels },
			"Labels for the generated object. They don't change its hash."),
		optional("annotations", annotations(), func(o *options) *map[string]string { return &o.annotations },
			"Annotations for the generated object. They don't change its hash."),
		optional("disableNameSuffixHash", flag, func(o *options) **bool { return &o.disableNameSuffixHash },
			"With true, the object keeps its plain name, with no hash of its content."),
		optional("immutable", flag, func(o *options) **bool { return &o.immutable },
			"With true, the API server refuses changes to the object's data. Give a master key both this and a plain name, so that a value from the wrong store is refused."),
		optional("restartOnChange", flag, func(o *options) **bool { return &o.restartOnChange },
			`With true, Pods restart when an object with a plain name changes. Each pod template that uses the
object gets its hash, in the annotation 'configmap-hash.mintage.dev/NAME' or
'secret-hash.mintage.dev/NAME'.`),
		optional("keepOnPrune", flag, func(o *options) **bool { return &o.keepOnPrune },
			`With true, the object gets the annotations that stop kpt, Argo CD, Flux and Helm 4 from deleting it when a
newer generation arrives, since running Pods and rollbacks still need it. 'kubectl mintage gc'
removes it later, and 'gc --orphans' removes what deleting the whole app leaves behind. 'kubectl apply --prune'
ignores these annotations. Leave 'retainProvenance' off, or each sync puts back the annotations that
gc has removed.`),
		optional("deepMerge", flag, func(o *options) **bool { return &o.deepMerge },
			`With true and 'behavior: merge', a key that ends in .yaml, .yml, .json or .properties is merged
field by field. Mappings merge, lists are replaced, and null deletes a field. A .properties file may
be Latin-1, and the result keeps the encoding of the base.`),
	}
}

// over returns o, with the defaults for whatever it doesn't say.
func (o options) over(defaults options) Options {
	isOn := func(own, fallback *bool) bool {
		said := cmp.Or(own, fallback)
		return said != nil && *said
	}
	return Options{
		Labels:                union(defaults.labels, o.labels),
		Annotations:           union(defaults.annotations, o.annotations),
		DisableNameSuffixHash: cmp.Or(o.disableNameSuffixHash, defaults.disableNameSuffixHash),
		Immutable:             cmp.Or(o.immutable, defaults.immutable),
		RestartOnChange:       isOn(o.restartOnChange, defaults.restartOnChange),
		KeepOnPrune:           isOn(o.keepOnPrune, defaults.keepOnPrune),
		DeepMerge:             isOn(o.deepMerge, defaults.deepMerge),
	}
}

func union(under, over map[string]string) map[string]string {
	if len(under)+len(over) == 0 {
		return nil
	}
	both := make(map[string]string, len(under)+len(over))
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}
