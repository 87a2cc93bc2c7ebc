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
			`The object's name, before its hash suffix. The store finds the generator's values by this name and
the namespace, so after a rename run 'mintage store move'.`),
		optional("namespace", namespace(), func(g *draft) *string { return &g.Namespace },
			"The object's namespace. The default is the config's. With neither, the object takes the namespace of the resources that use it."),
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
		optional("env", oldEnvOnly(), sources, "The path of one .env file. This is kustomize's older spelling of envs."))
	return o
}

func commonFields() []field[draft] {
	return []field[draft]{
		optional("options", optionsShape(), func(g *draft) *options { return &g.options },
			"The labels, annotations and switches of the generated object."),
		optional("immutable", pointer(boolean()), func(g *draft) **bool { return &g.immutable },
			"This is the same as 'options.immutable'."),
		optional("behavior", orBlank(behavior()),
			func(g *draft) *string { return &g.Behavior },
			`With 'create' (the default), the generator makes a new object, and another object of that name is an
error. The other two change an object of the same plain name, generated or hand-written, and fail if
there is none.

'merge' sets the generator's keys and keeps the rest: other keys, stringData, type, immutable,
labels, and whether the name is hashed. 'replace' takes the place of the data, type and immutable,
and keeps labels and annotations.

A merge onto a sealed Secret of another run is refused, so seal in the overlay. In place and under
kpt, a merge onto a hand-written object is refused, because it could never be undone.`),
		optional("distribute", pointer(distribute()), func(g *draft) **Distribute { return &g.Distribute },
			`Puts copies of the object into other namespaces. Give 'namespaces', 'selector' or both. Each copy is
a generated object of its own, and the references in its namespace are rewritten. A Secret is copied
only at render time and only to listed namespaces, and if it is sealed, so is each copy.`),
		optional("envFormat", oneOf(EnvFormatAuto, EnvFormatDotenv, EnvFormatRaw),
			func(g *draft) *string { return &g.EnvFormat },
			`How the files under 'envs' are read. 'dotenv' understands quotes, comments and export. 'auto' (the
default) does the same, and warns about each key to which kustomize would give another value.

'raw' reads as kustomize does: the value is the rest of the line after the equals sign, with its
quotes, spaces and comments. A key without an equals sign is empty, and lines end in LF or CRLF.`),
		optional("decrypt", pointer(boolean()), func(g *draft) **bool { return &g.Decrypt },
			`With true, a Secret's generator opens the SOPS files among its 'files', 'file' and 'envs'. It runs
the sops on your PATH, which finds keys as it always does and is also offered --identity. A file
that names a key service beyond age and PGP, such as a cloud KMS, opens only after 'mintage allow'.

The content tells a file's format, whatever its name. Under 'envs', an encrypted YAML or JSON
mapping of plain values works too.

With false, a SOPS file stays ciphertext. Without the field, a SOPS file is a warning under 'files'
and 'file', and an error under 'envs'.`),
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
			"The Secret's type. The default is 'Opaque'."),
		optional("validate", pointer(boolean()), func(g *draft) **bool { return &g.validate },
			`With false, Mintage does not check that the Secret has what the API server requires of its type. By
default it checks these types under 'kubernetes.io/':

  tls                    the keys tls.crt and tls.key
  basic-auth             the key username or password
  dockerconfigjson       a JSON object in the key .dockerconfigjson
  dockercfg              a JSON object in the key .dockercfg
  ssh-auth               a value in the key ssh-privatekey
  service-account-token  the annotation kubernetes.io/service-account.name`),
		optional("maxAge", duration(), func(g *draft) *time.Duration { return &g.MaxAge },
			"How old the generator's stored values may get, such as 90d. 'mintage audit' lists older ones as due, and 'mintage mint --due' rotates them. A render never rotates a value for its age."),
		optional("rotate", entriesOf(rotation()), func(g *draft) *[]Rotation { return &g.Rotate },
			rotateDoc),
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
	g.VarsFiles = d.vars.files
	footprints := g.footprints()
	for _, f := range footprints {
		g.Type = cmp.Or(g.Type, f.Type)
		for _, input := range f.Reads {
			r := input.Secret
			r.Name, r.Namespace = cmp.Or(r.Name, g.Name), cmp.Or(r.Namespace, g.Namespace)
		}
	}
	checkKeys(d, footprints)
	if g.complete {
		g.checkRotations(d)
		g.checkPins(d)
	}
	return &g.Generator
}
