// Package build is the stage that makes objects of generators and their values.
// It merges, checks and distributes them, and gives them a namespace. It edits
// no resource, so a run may repeat it.
package build

import (
	"cmp"
	"encoding/base64"
	"maps"
	"strings"
	"unicode/utf8"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store"
)

// RestartOnChange is the annotation that carries the option of that name, so that
// a later run which sees the object's users can honour it.
const RestartOnChange = "mintage.dev/restart-on-change"

// Values are what the generators' sources gave.
type Values struct {
	Of map[*input.Generator][]generators.Value
	// Sealed holds the ciphertext that stands in for values which can't be read.
	Sealed map[*input.Generator]Ciphertext
	// KnownCAs holds the ca.crt of the CAs among those.
	KnownCAs map[store.ID][]byte
	// Failed says that some values are missing, and that the reason is reported.
	Failed bool
}

// Builder makes objects.
type Builder struct {
	Host host.Traits
	// HostHashes says that whatever runs after Mintage names the objects.
	HostHashes bool
	Values     Values
	Log        *report.Log
}

// Objects makes an object of each generator, or merges the generator onto one.
func (b Builder) Objects(all []*input.Generator, existing []*input.Existing) []*Object {
	var objects []*Object
	for _, g := range all {
		if !g.IsOverlay() {
			objects = append(objects, b.create(g))
		}
	}
	if overlays := input.Filter(all, (*input.Generator).IsOverlay); len(overlays) > 0 {
		objects = b.applyOverlays(overlays, existing, objects)
	}
	for _, o := range objects {
		if o.Sealed == nil && !o.Incomplete {
			checkContent(o, b.Log)
		}
	}
	return objects
}

func (b Builder) create(g *input.Generator) *Object {
	o := &Object{
		Identity: input.Identity{
			Kind: g.Kind, Plain: g.Name, Namespace: g.Destination, Implied: g.Implied, At: g.At,
			Pkg: g.Config.Source.Pkg, Owner: g.Config.Owner, Hashed: !g.Lok8s, Unstamped: g.Lok8s,
		},
		Content: emptyContent(g.Kind), Labels: map[string]string{}, Annotations: map[string]string{},
		Withheld: g.Treatment.LeavesOut(),
	}
	b.apply(g, o)
	return o
}

// emptyContent is what kustomize generates from nothing, which decides the hash.
func emptyContent(kind string) naming.Content {
	if kind == naming.Secret {
		return naming.Content{Kind: kind, Type: "Opaque", Data: map[string]string{}}
	}
	return naming.Content{Kind: kind}
}

// apply gives an object a generator's values and options.
func (b Builder) apply(g *input.Generator, o *Object) {
	o.Makers, o.Incomplete = append(o.Makers, Maker{g, b.Values.Of[g]}), b.Values.Failed
	o.Content.Type = cmp.Or(g.Type, o.Content.Type)
	o.Immutable = cmp.Or(g.Options.Immutable, o.Immutable)
	if plain := g.Options.DisableNameSuffixHash; plain != nil && !g.Lok8s {
		o.Hashed = !*plain
	}

	maps.Copy(o.Labels, g.Options.Labels)
	if g.Options.KeepOnPrune {
		for _, mark := range naming.KeepOnPrune() {
			o.Annotations[mark.Key] = mark.Value
		}
		if b.Host.KeepsByPolicy {
			o.Annotations["helm.sh/resource-policy"] = "keep"
		}
		if b.Host.CannotKeep != "" {
			b.Log.Warnf(g.Config.At, "%s", b.Host.CannotKeep)
		}
	}
	if g.Options.RestartOnChange && !g.Lok8s {
		o.Annotations[RestartOnChange] = "true"
	}
	if len(g.Pin) > 0 {
		o.Annotations[Pinned] = "true"
	}
	for key, value := range g.Options.Annotations {
		// keepOnPrune's Argo CD options go beside the user's own.
		if mark := o.Annotations[key]; g.Options.KeepOnPrune && isArgoOptions(key) && !strings.Contains(value, mark) {
			value += "," + mark
		}
		o.Annotations[key] = value
	}

	if sealed := b.Values.Sealed[g]; sealed != nil {
		o.Sealed = sealed
		return
	}
	for _, value := range b.Values.Of[g] {
		if g.Options.DeepMerge && !isDummy(g, value) {
			value.Bytes = deepMerged(o, value, b.Log)
		}
		put(&o.Content, g, value)
	}
}

func isArgoOptions(key string) bool {
	return strings.HasPrefix(key, "argocd.argoproj.io/") && strings.HasSuffix(key, "-options")
}

func isDummy(g *input.Generator, value generators.Value) bool {
	return g.Treatment == input.Dummies && (g.Kind == naming.Secret || len(value.Stored) > 0)
}

// put sets a key, which then is in one field only.
func put(c *naming.Content, g *input.Generator, value generators.Value) {
	for _, field := range []*map[string]string{&c.Data, &c.BinaryData, &c.StringData} {
		if _, ok := (*field)[value.Key]; ok {
			if delete(*field, value.Key); len(*field) == 0 {
				*field = nil
			}
		}
	}

	field, text, dummy := &c.Data, string(value.Bytes), isDummy(g, value)
	if g.Kind == naming.ConfigMap && (dummy || !utf8.Valid(value.Bytes)) {
		field = &c.BinaryData
	}
	switch {
	case dummy:
		text = input.DummyValue
	case g.Lok8s:
		text = base64.StdEncoding.EncodeToString(value.Bytes)
	case g.Kind == naming.Secret || field == &c.BinaryData:
		text = naming.Base64(value.Bytes)
	}
	if *field == nil {
		*field = map[string]string{}
	}
	(*field)[value.Key] = text
}
