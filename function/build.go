package function

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/naming"
)

const opaque = "Opaque"

// buildAndMerge makes an object of each generator, or merges it onto one.
func (r *run) buildAndMerge() {
	for _, input := range r.inputs {
		r.objects = append(r.objects, new(*input))
	}
	var overlays []*generator
	for _, g := range r.generators {
		if g.isOverlay() {
			overlays = append(overlays, g)
		} else {
			r.objects = append(r.objects, r.create(g))
		}
	}
	if len(overlays) > 0 {
		bases := newCatalog(r.objects, func(o *object) bool { return o.state != earlier })
		for _, g := range overlays {
			r.overlay(g, bases)
		}
	}
	for _, o := range r.objects {
		if len(o.makers) > 0 && o.sealed == nil && !r.partial {
			r.checkContent(o)
		}
	}
	r.distribute()
}

func (r *run) create(g *generator) *object {
	o := &object{
		kind: g.Kind, plain: g.Name, namespace: g.namespace, state: made, hashed: !g.Lok8s,
		at: g.At, pkg: g.config.source.pkg, owner: g.config.owner, unstamped: g.Lok8s,
		content: emptyContent(g.Kind), labels: map[string]string{}, annotations: map[string]string{},
	}
	if r.mode.withholds(g) {
		o.state = withheld
	}
	r.apply(g, o)
	return o
}

// emptyContent is what kustomize generates from nothing, which decides the hash.
func emptyContent(kind string) naming.Content {
	if kind == naming.Secret {
		return naming.Content{Kind: kind, Type: opaque, Data: map[string]string{}}
	}
	return naming.Content{Kind: kind}
}

// apply gives an object a generator's values and whatever else it says.
func (r *run) apply(g *generator, o *object) {
	o.makers = append(o.makers, g)
	o.content.Type = cmp.Or(g.Type, o.content.Type)
	o.immutable = cmp.Or(g.Options.Immutable, o.immutable)
	if plain := g.Options.DisableNameSuffixHash; plain != nil && !g.Lok8s {
		o.hashed = !*plain
	}

	maps.Copy(o.labels, g.Options.Labels)
	if g.Options.KeepOnPrune {
		for _, mark := range naming.KeepOnPrune() {
			o.annotations[mark.Key] = mark.Value
		}
	}
	if g.Options.RestartOnChange && !g.Lok8s {
		o.annotations[restartOnChangeAnnotation] = "true"
	}
	for key, value := range g.Options.Annotations {
		o.annotations[key] = withOptions(key, value, o.annotations[key], g.Options.KeepOnPrune)
	}

	if record := r.reused[g]; record != nil {
		o.sealed = record
		return
	}
	for _, value := range r.values[g] {
		if g.Options.DeepMerge && !r.isFake(g, value) {
			value.Bytes = r.deepMerged(o, value)
		}
		r.put(g, o, value)
	}
}

// withOptions keeps a mark of keepOnPrune beside the user's own Argo CD options.
func withOptions(key, own, mark string, keepOnPrune bool) string {
	if keepOnPrune && strings.HasPrefix(key, "argocd.argoproj.io/") && strings.HasSuffix(key, "-options") && !strings.Contains(own, mark) {
		return own + "," + mark
	}
	return own
}

func (r *run) isFake(g *generator, value generators.Value) bool {
	return r.mode.fakes(g) && (g.Kind == naming.Secret || len(value.Stored) > 0)
}

// put sets a key, which then is in one field only.
func (r *run) put(g *generator, o *object, value generators.Value) {
	c := &o.content
	for _, field := range []*map[string]string{&c.Data, &c.BinaryData, &c.StringData} {
		if _, ok := (*field)[value.Key]; ok {
			if delete(*field, value.Key); len(*field) == 0 {
				*field = nil
			}
		}
	}

	field, text, fake := &c.Data, string(value.Bytes), r.isFake(g, value)
	if o.kind == naming.ConfigMap && (fake || !utf8.Valid(value.Bytes)) {
		field = &c.BinaryData
	}
	switch {
	case fake:
		text = placeholderValue
	case g.Lok8s:
		text = base64.StdEncoding.EncodeToString(value.Bytes)
	case o.kind == naming.Secret || field == &c.BinaryData:
		text = naming.Base64(value.Bytes)
	}
	if *field == nil {
		*field = map[string]string{}
	}
	(*field)[value.Key] = text
}

// valueOf returns a key's bytes as the API server would store them.
func valueOf(c naming.Content, key string) ([]byte, bool) {
	if text, ok := c.StringData[key]; ok {
		return []byte(text), true
	}
	text, ok := c.Data[key]
	if ok && c.Kind == naming.ConfigMap {
		return []byte(text), true
	}
	if !ok {
		text, ok = c.BinaryData[key]
	}
	decoded, _ := base64.StdEncoding.DecodeString(text) // a placeholder counts as empty
	return decoded, ok
}

func keysOf(c naming.Content) []string {
	return sortedSet(slices.Concat(slices.Collect(maps.Keys(c.Data)), slices.Collect(maps.Keys(c.BinaryData)), slices.Collect(maps.Keys(c.StringData))))
}
