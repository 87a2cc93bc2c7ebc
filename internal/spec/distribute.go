package spec

import (
	"cmp"

	"mintage.dev/mintage/internal/naming"
)

func distribute() shape[Distribute] {
	checkSelector := func(s string) error {
		_, err := parseSelector(s)
		return err
	}
	return objectOf(
		optional("name", text(naming.CheckName), func(d *Distribute) *string { return &d.Name },
			"The name of the copies. The default is the generator's name."),
		optional("namespaces", setOf(text(naming.CheckNamespace)), func(d *Distribute) *[]string { return &d.Namespaces },
			"The namespaces that get a copy."),
		optional("keys", setOf(text(naming.CheckKey)), func(d *Distribute) *[]string { return &d.Keys },
			"The keys to copy. The default is all of them. The copy of a Secret is Opaque if it lacks a key that the type requires."),
		optional("selector", text(checkSelector), func(d *Distribute) *string { return &d.Selector },
			`For a ConfigMap, a label selector in kubectl's syntax. Each Namespace object in the input that
matches it gets a copy. 'kubernetes.io/metadata.name' matches every namespace of a cluster.`),
		optional("live", boolean(), func(d *Distribute) *bool { return &d.Live },
			`With true, the controller applies the selector in the cluster, to future namespaces too, and the
name stays plain. Listed namespaces still get rendered copies, which the controller leaves alone.`),
	).then(func(v value, d *Distribute) {
		d.At = v.at
		switch {
		case d.Live && d.Selector == "":
			v.peek("live").errorf("the controller finds namespaces by their labels; add a selector")
		case d.Selector == "" && len(d.Namespaces) == 0:
			v.errorf("it names no namespace; give namespaces, a selector, or both")
		}
	}).named("distribute")
}

func (g *draft) finishDistribute(d *decoder) {
	g.Distribute.Name = cmp.Or(g.Distribute.Name, g.Name)
	if g.Kind == KindSecret && g.Distribute.Selector != "" {
		d.errorAt(g.Distribute.At.Child("selector"), "a Secret is never distributed live or by labels, since whoever can label a namespace could then read it; list the namespaces")
	}
	if !g.Distribute.Live {
		return
	}
	if plain := g.options.disableNameSuffixHash; plain != nil && !*plain {
		d.errorAt(g.At.Child("distribute").Child("live"), "this implies a plain name; remove disableNameSuffixHash: false")
	}
	g.options.disableNameSuffixHash = new(true)
}
