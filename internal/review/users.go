package review

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
)

// use is a resource's mention of one generation of an object.
type use struct {
	user     *resource
	fullName string
	// rolls says that new data in the object restarts the user.
	rolls bool
}

// usesOf returns who names any generation of an object.
func (m *Manifests) usesOf(id ID) []use {
	if m.uses == nil {
		m.indexUses()
	}
	return m.uses[id]
}

// Holder is a ConfigMap or Secret.
type Holder struct {
	ID
	// Users are the resources that name it.
	Users []ID
	// IsFixed says that it is immutable and has a plain name, so that its data can never change.
	IsFixed bool
}

// HoldersByAnnotation returns the objects that have each annotation.
func (m *Manifests) HoldersByAnnotation() map[string][]Holder {
	holders := map[string][]Holder{}
	for _, r := range m.all {
		if !r.holdsData() {
			continue
		}
		h := Holder{ID: r.ID, IsFixed: r.isFixed()}
		for _, u := range m.usesOf(r.ID) {
			h.Users = append(h.Users, u.user.ID)
		}
		for key := range node.Fields(node.Get(r.doc, "metadata", "annotations")) {
			holders[key] = append(holders[key], h)
		}
	}
	return holders
}

func (r *resource) isFixed() bool {
	return node.IsTrue(secretTemplate(r), "immutable") && r.suffix == "" && r.annotation(naming.AnnotationNeedsHash) != "true"
}

// FixedWithNewValues returns the Secrets whose data can never change, and in
// which the run replaces a value.
func (m *Manifests) FixedWithNewValues() (ids []ID) {
	for _, r := range m.all {
		if len(r.fresh.Keys) > 0 && !r.fresh.IsNew && !r.fresh.MayBeNew && r.Kind == naming.Secret && r.isFixed() {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func (m *Manifests) indexUses() {
	index := useIndex{byName: map[ID]*resource{}, bySuffix: map[string][]*resource{}}
	for _, r := range m.all {
		if !r.holdsData() {
			continue
		}
		index.byName[ID{r.Kind, r.Namespace, r.fullName}] = r
		index.byName[ID{r.Kind, "", r.fullName}] = r
		if r.suffix != "" {
			index.bySuffix[r.suffix] = append(index.bySuffix[r.suffix], r)
		}
	}
	m.uses = map[ID][]use{}
	for _, user := range m.all {
		for target, rolls := range index.targetsOf(user, m.find(user)) {
			m.uses[target.ID] = append(m.uses[target.ID], use{user, target.fullName, rolls && user.rollsOnChange()})
		}
	}
}

// useIndex finds objects by their full names. The namespace "" stands for any.
type useIndex struct {
	byName   map[ID]*resource
	bySuffix map[string][]*resource
}

// targetsOf returns the objects that a resource uses, and for each whether its
// pod template changes with the object's data.
func (x useIndex) targetsOf(user *resource, found *refs.Found) map[*resource]bool {
	targets := map[*resource]bool{}
	for _, ref := range found.Refs {
		if ref.Output || ref.ReadOnly {
			continue
		}
		at := ID{Kind: ref.Kind, Name: ref.Name}
		if ref.Scope == refs.Same || ref.Scope == refs.Named {
			at.Namespace = cmp.Or(ref.Namespace, user.Namespace)
		}
		target := x.byName[at]
		if target == nil { // someone else provides it
			target = &resource{ID: at, fullName: ref.Name}
		}
		template, isInTemplate := ref.Template()
		targets[target] = targets[target] || isInTemplate && hasRestartMark(template.Annotations(user.doc), target)
	}
	// A full name is unmistakable, so this also finds filled placeholders.
	for _, template := range found.Templates {
		eachScalar(template.Node(user.doc), func(text string) {
			if len(text) <= naming.SuffixLength || !strings.Contains(text, "-") {
				return
			}
			for _, suffix := range suffixes.FindAllString(text, -1) {
				for _, target := range x.bySuffix[suffix] {
					if target.Namespace == user.Namespace && strings.Contains(text, target.fullName) {
						targets[target] = true
					}
				}
			}
		})
	}
	return targets
}

func hasRestartMark(annotations map[string]string, target *resource) bool {
	for key, hash := range annotations {
		if naming.IsRestart(key) && hash == target.annotation(naming.AnnotationHash) {
			return true
		}
	}
	return false
}

func eachScalar(n *yaml.Node, visit func(text string)) {
	if n = node.Resolve(n); n.Kind == yaml.ScalarNode {
		visit(n.Value)
	}
	for _, child := range n.Content {
		eachScalar(child, visit)
	}
}
