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
	checkName, nameDoc := naming.CheckNamePart, "The generated object's name, before its hash suffix."
	if kind == KindMintage {
		checkName, nameDoc = notEmpty, "The config's own name."
	}
	meta := objectOf(
		required("name", text(checkName), func(m *metadata) *string { return &m.name }, nameDoc),
		optional("namespace", namespace(), func(m *metadata) *string { return &m.namespace },
			"The namespace of what is generated."),
		optional("labels", labels(), func(m *metadata) *map[string]string { return &m.labels },
			"A single generator passes these on to its object."),
		optional("annotations", annotations(), func(m *metadata) *map[string]string { return &m.annotations },
			"A single generator passes these on to its object, except those of kpt and kustomize."),
	)
	discard := func(*document) *string { return new(string) }
	return []field[document]{
		required("apiVersion", oneOf(apiVersion), discard, "The version of the config's format."),
		required("kind", oneOf(kind), discard, "Mintage holds many generators; each other kind is one."),
		required("metadata", meta, func(d *document) *metadata { return &d.metadata }, "The name and namespace."),
	}
}

func mintageBody() object[document] {
	drafts := func(d *document) *[]draft { return &d.drafts }
	o := object[document]{
		fields: []field[document]{
			optional("generatorOptions", optionsShape(), func(d *document) *options { return &d.defaults },
				"Defaults for the options of every generator here."),
			optional("configMapGenerator", listOf(listedGenerator(KindConfigMap)), drafts, "The ConfigMaps to generate."),
			optional("secretGenerator", listOf(listedGenerator(KindSecret)), drafts, "The Secrets to generate."),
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
