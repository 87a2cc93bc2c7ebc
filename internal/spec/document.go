package spec

import (
	"cmp"
	"maps"
	"strings"

	"mintage.dev/mintage/internal/naming"
)

// document is a config as it is written, before defaults.
type document struct {
	metadata metadata
	settings Settings
	defaults options
	drafts   []draft // a Mintage's
	single   draft   // any other kind's
}

type metadata struct {
	name, namespace     string
	labels, annotations map[string]string
}

func headerFields(apiVersion, kind string) []field[document] {
	checkName, nameDoc := naming.CheckNamePart, "The name of the generated object, before its hash suffix."
	if kind == KindMintage {
		checkName, nameDoc = notEmpty, "For the kind Mintage, the name of the config. For a single generator, the name of the generated object."
	}
	meta := objectOf(
		required("name", text(checkName), func(m *metadata) *string { return &m.name }, nameDoc),
		optional("namespace", namespace(), func(m *metadata) *string { return &m.namespace },
			"The namespace of the generated objects, unless a generator names its own."),
		optional("labels", labels(), func(m *metadata) *map[string]string { return &m.labels },
			"A single generator puts these labels on its object. The kind Mintage does not pass them on."),
		optional("annotations", annotations(), func(m *metadata) *map[string]string { return &m.annotations },
			`A single generator puts these annotations on its object, except those that speak to kpt or
kustomize, such as all under 'config.kubernetes.io/'. To give the object one of those, put it under
'options.annotations'.`),
	)
	discard := func(*document) *string { return new(string) }
	return []field[document]{
		required("apiVersion", oneOf(apiVersion), discard, "The version of the config's format, which is 'mintage.dev/v1'."),
		required("kind", oneOf(kind), discard, `A config of the kind 'Mintage' holds any number of generators. A 'SecretGenerator' or
'ConfigMapGenerator' is a single generator, and has that generator's fields at its top level.`),
		required("metadata", meta, func(d *document) *metadata { return &d.metadata }, "The config's name and namespace."),
	}
}

func mintageBody() object[document] {
	drafts := func(d *document) *[]draft { return &d.drafts }
	o := object[document]{
		fields: []field[document]{
			optional("generatorOptions", optionsShape(), func(d *document) *options { return &d.defaults },
				`The default options of every generator in this config. A generator's own options win, even a false
over a true. Labels and annotations are merged key by key.`),
			optional("configMapGenerator", listOf(listedGenerator(KindConfigMap)), drafts, "A list of generators that each make a ConfigMap. A kustomization's list can be pasted here as it is."),
			optional("secretGenerator", listOf(listedGenerator(KindSecret)), drafts, "A list of generators that each make a Secret. A kustomization's list can be pasted here as it is."),
		},
		elsewhere: map[string]string{"options": `unknown field; did you mean "generatorOptions"?`},
	}
	for _, name := range namesOf(optionFields()) {
		o.elsewhere[name] = "unknown field here; put it under generatorOptions"
	}
	return o
}

func singleBody(kind string) object[document] {
	body := generatorBody(kind)
	body.elsewhere["generatorOptions"] = `unknown field; did you mean "options"?`
	for _, name := range []string{"name", "namespace", "labels", "annotations"} {
		body.elsewhere[name] = "unknown field here; put it under metadata"
	}
	return object[document]{embedded(body.fields, func(d *document) *draft { return &d.single }), body.elsewhere}
}

// config applies the defaults, and checks each generator as a whole.
func (d *document) config(v value, kind string) *Config {
	c := &Config{
		Kind:            kind,
		Name:            d.metadata.name,
		Namespace:       d.metadata.namespace,
		Lok8s:           kind == KindSecret,
		Settings:        d.settings,
		At:              v.at,
		UnquotedNumbers: v.unquotedNumbers,
		VarNames:        v.vars.names,
	}
	if kind != KindMintage {
		d.single.Kind, d.single.Name, d.single.At = strings.TrimSuffix(kind, "Generator"), c.Name, v.at
		d.single.complete = v.errors == 0
		d.drafts = []draft{d.single}
		maps.DeleteFunc(d.metadata.annotations, func(key, _ string) bool { return isHostAnnotation(key) })
		d.defaults = options{labels: d.metadata.labels, annotations: d.metadata.annotations}
	}
	for i := range d.drafts {
		g := &d.drafts[i]
		g.Namespace, g.Lok8s = cmp.Or(g.Namespace, c.Namespace), c.Lok8s
		c.Generators = append(c.Generators, g.finish(v.decoder, d.defaults))
	}
	return c
}

// isHostAnnotation reports whether an annotation speaks to a host about the
// config itself, and so must not reach what it generates.
func isHostAnnotation(key string) bool {
	prefix, _, _ := strings.Cut(key, "/")
	switch prefix {
	case "config.kubernetes.io", "internal.config.kubernetes.io", "alpha.config.kubernetes.io",
		"config.k8s.io", "internal.config.k8s.io", "internal.kpt.dev", "kyaml.kustomize.dev":
		return true
	}
	return key == "kustomize.config.k8s.io/id" || key == "kubectl.kubernetes.io/last-applied-configuration"
}

func namespace() shape[string] {
	return orBlank(text(func(s string) error { return naming.CheckNamespace(naming.FilledIn(s)) }))
}

func labels() shape[map[string]string] {
	return textMap(
		func(key string) error { return naming.CheckLabel(key, "") },
		func(value string) error { return naming.CheckLabel("key", naming.FilledIn(value)) },
	).named("labels")
}

func annotations() shape[map[string]string] {
	checkKey := func(key string) error {
		if isHostAnnotation(key) {
			return nil // Some have two slashes, and hosts remove their own.
		}
		return naming.CheckAnnotationKey(key)
	}
	return textMap(checkKey, anything).named("annotations")
}
