package spec

import (
	"cmp"
	"slices"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
)

const secretInConfigMap = "secret material doesn't belong in a ConfigMap; move this to a Secret's generator"

// draft is a generator as it is written, before defaults.
type draft struct {
	Generator
	options   options
	immutable *bool
	validate  *bool
	// complete says that everything in it could be read.
	complete bool
}

// listedGenerator is an entry of configMapGenerator or secretGenerator.
func listedGenerator(kind string) shape[draft] {
	o := generatorBody(kind)
	o.fields = append([]field[draft]{
		required("name", text(naming.CheckNamePart), func(g *draft) *string { return &g.Name },
			"The object's name, before its hash suffix."),
		optional("namespace", namespace(), func(g *draft) *string { return &g.Namespace },
			"The object's namespace. Default: the config's."),
	}, o.fields...)
	for _, name := range namesOf(varsFields()) {
		o.elsewhere[name] = "unknown field here; put it at the top of the config"
	}
	for _, name := range namesOf(settingsFields()) {
		o.elsewhere[name] = "unknown field here; it is a setting of the run, so put it at the top of the config"
	}
	return shape[draft]{
		read: func(v value, g *draft) {
			before := v.errors
			o.read(v, g)
			g.Kind, g.At, g.complete = kind, v.at, v.errors == before
		},
		describe: o.describe,
	}
}

// generatorBody is what a listed and a single generator have in common.
func generatorBody(kind string) object[draft] {
	sources := func(g *draft) *Sources { return &g.Sources }
	o := object[draft]{
		fields: slices.Concat(commonFields(), embedded(sourceFields(bothKinds), sources)),
		elsewhere: map[string]string{
			"data":       "unknown field; put text under literals, and base64 under b64",
			"stringData": `unknown field; did you mean "literals"?`,
		},
	}
	for _, name := range namesOf(optionFields()) {
		o.elsewhere[name] = "unknown field here; put it under options"
	}
	if kind == KindSecret {
		o.fields = slices.Concat(o.fields, secretFields(), embedded(sourceFields(secretsOnly), sources))
		return o
	}
	for _, name := range namesOf(sourceFields(secretsOnly)) {
		o.elsewhere[name] = secretInConfigMap
	}
	for _, name := range namesOf(secretFields()) {
		o.elsewhere[name] = "only a Secret has this field; remove it"
	}
	o.fields = append(o.fields,
		optional("env", oldEnvOnly(), sources, "One .env file: kustomize's older spelling of envs."))
	return o
}

func commonFields() []field[draft] {
	return []field[draft]{
		optional("options", optionsShape(), func(g *draft) *options { return &g.options },
			"Labels, annotations and switches for the generated object."),
		optional("immutable", pointer(boolean()), func(g *draft) **bool { return &g.immutable }, immutableDoc),
		optional("behavior", orBlank(behavior()),
			func(g *draft) *string { return &g.Behavior },
			"Create the object (the default), or merge into or replace one of that name."),
		optional("distribute", pointer(distribute()), func(g *draft) **Distribute { return &g.Distribute },
			"Copies of the object in other namespaces. A Secret is copied only at render time, and only to the namespaces listed."),
		optional("envFormat", oneOf(EnvFormatAuto, EnvFormatDotenv, EnvFormatRaw),
			func(g *draft) *string { return &g.EnvFormat },
			"How envs are read: dotenv, raw as kustomize does, or auto (the default), which is dotenv with a warning where they differ."),
		optional("decrypt", pointer(boolean()), func(g *draft) **bool { return &g.Decrypt },
			"With true, a Secret's generator opens the SOPS files among its files, file and envs by running sops. With false they stay ciphertext. "+
				"Without the field, a SOPS file is a warning under files and file, and an error under envs."),
	}
}

// behavior also takes "add", which kustomize ignores and many manifests have.
func behavior() shape[string] {
	known := oneOf(BehaviorCreate, BehaviorMerge, BehaviorReplace)
	s := oneOf(BehaviorCreate, BehaviorMerge, BehaviorReplace, "add")
	s.read = func(v value, into *string) {
		if !v.is(yaml.ScalarNode) || v.node.Value != "add" {
			known.read(v, into)
			return
		}
		v.log.Warnf(v.at, "there is no behavior add, so it counts as create, as in kustomize; write create, or merge to add keys to another object")
	}
	return s
}

func secretFields() []field[draft] {
	return []field[draft]{
		optional("type", orBlank(text(anything)), func(g *draft) *string { return &g.Type },
			"The Secret's type. Default: Opaque."),
		optional("validate", pointer(boolean()), func(g *draft) **bool { return &g.validate },
			"Check that the Secret has what the API server requires of its type. Default: true."),
		optional("maxAge", duration(), func(g *draft) *time.Duration { return &g.MaxAge },
			"How old the generator's stored values may get, such as 90d. 'mintage audit' lists older ones as due, and 'mintage mint --due' rotates them. No render does."),
		optional("rotate", entriesOf(rotation()), func(g *draft) *[]Rotation { return &g.Rotate },
			"KEY: token. A new token mints that key anew, once."),
		optional("omit", listOf(listedKey()), func(g *draft) *[]Entry { return &g.Omit },
			"A list of this generator's keys that are left out of the Secret. They are still minted and stored, and other entries can read them."),
	}
}

// oldEnvOnly is a ConfigMap's "env", which may name a file but no variables.
func oldEnvOnly() shape[Sources] {
	file := oldEnv()
	return shape[Sources]{
		read: func(v value, s *Sources) {
			if v.is(yaml.MappingNode) {
				v.errorf(secretInConfigMap)
			} else {
				file.read(v, s)
			}
		},
		describe: file.describe,
	}
}

// finish applies the defaults and checks what spans fields.
func (g *draft) finish(d *decoder, defaults options) *Generator {
	if g.immutable != nil && g.options.immutable != nil && *g.immutable != *g.options.immutable {
		d.errorAt(g.At.Child("immutable"), "options.immutable says the opposite; remove one of them")
	}
	g.options.immutable = cmp.Or(g.immutable, g.options.immutable)
	if g.Distribute != nil {
		g.finishDistribute(d)
	}
	if g.Decrypts() && g.Kind != KindSecret {
		d.errorAt(g.At.Child("decrypt"), secretInConfigMap)
	}
	g.Options = g.options.over(defaults)
	g.Behavior = cmp.Or(g.Behavior, BehaviorCreate)
	g.EnvFormat = cmp.Or(g.EnvFormat, EnvFormatAuto)
	g.SkipValidation = g.validate != nil && !*g.validate
	g.eachRef(func(r *Ref) {
		r.Name, r.Namespace = cmp.Or(r.Name, g.Name), cmp.Or(r.Namespace, g.Namespace)
	})
	for _, source := range g.All() {
		g.Type = cmp.Or(g.Type, source.Footprint().Type)
	}
	g.VarsFiles = d.vars.files
	g.checkKeys(d)
	if g.complete {
		g.checkRotations(d)
	}
	return &g.Generator
}
