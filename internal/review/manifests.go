package review

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
)

// Source is one side of a comparison.
type Source struct {
	Items []*yaml.RNode
	// Namespace is that of the resources that write none.
	Namespace string
	// Table finds references.
	Table *refs.Table
	// Cluster says that the items are a selection from a cluster. They may be
	// anyone's, and may leave whole kinds out.
	Cluster bool
	// Sealed tells what is known of each sealed value, by its ciphertext.
	Sealed map[string]build.SealedValue
	// Fresh are the objects that hold values which the run changes.
	Fresh []Fresh
}

// Fresh is an object with the keys whose values a run changes.
type Fresh struct {
	Kind, Namespace, FullName string
	// Keys are sorted.
	Keys []string
	// IsNew says that the store holds nothing of the object yet.
	IsNew bool
	// MayBeNew says that it holds only what a person can give before a first render.
	MayBeNew bool
}

// Manifests is a Source, indexed by plain name.
type Manifests struct {
	Source
	// objects holds the generations of each ConfigMap and Secret.
	objects   map[ID][]*resource
	resources map[resourceKey][]*resource
	all       []*resource
	nameless  []*resource // these are in no other field
	kinds     map[string]bool
	uses      map[ID][]use // made on first need
}

// ReadBoth reads a baseline, which may be nil, and the output of a run. What the
// baseline doesn't say of itself is taken from the run.
func ReadBoth(baseline *Source, next Source) (before, after *Manifests) {
	if baseline == nil {
		return nil, Read(next)
	}
	old := *baseline
	if next.Namespace == "" && old.Cluster {
		next.Namespace = soleNamespace(old.Items)
	}
	old.Namespace, old.Table = next.Namespace, cmp.Or(old.Table, next.Table)
	return Read(old), Read(next)
}

// soleNamespace returns the namespace that kubectl was in when it printed items,
// and so will apply to, or "" if they are of several.
func soleNamespace(items []*yaml.RNode) (sole string) {
	for _, item := range items {
		namespace := node.Text(item.YNode(), "metadata", "namespace")
		if sole = cmp.Or(sole, namespace); namespace != "" && namespace != sole {
			return ""
		}
	}
	return sole
}

// Read indexes the resources that are meant for a cluster. It keeps their nodes.
func Read(source Source) *Manifests {
	m := &Manifests{Source: source, objects: map[ID][]*resource{}, resources: map[resourceKey][]*resource{}, kinds: map[string]bool{}}
	namespace, fresh := cmp.Or(source.Namespace, "default"), map[ID]Fresh{}
	for _, f := range source.Fresh {
		fresh[ID{f.Kind, cmp.Or(f.Namespace, namespace), f.FullName}] = f
	}
	for _, item := range source.Items {
		r := newResource(item.YNode(), namespace)
		r.fresh = fresh[ID{r.Kind, r.Namespace, r.fullName}]
		if local := r.annotation("config.kubernetes.io/local-config"); local != "" && local != "false" {
			continue
		}
		if r.fullName == "" && source.Cluster {
			m.nameless = append(m.nameless, r)
			continue
		}
		if r.holdsData() {
			m.objects[r.ID] = append(m.objects[r.ID], r)
		} else if len(node.Items(r.doc, "metadata", "ownerReferences")) > 0 && source.Cluster {
			continue // a Pod or ReplicaSet, which may be of an earlier revision
		}
		m.all = append(m.all, r)
		m.resources[r.key()] = append(m.resources[r.key()], r)
		m.kinds[r.Kind] = true
	}
	return m
}

// leavesOut reports whether the absence of a kind says nothing.
func (m *Manifests) leavesOut(kind string) bool { return m.Cluster && !m.kinds[kind] }

// suffixes matches what may be the suffix of a generated name.
var suffixes = regexp.MustCompile(`-[gh2k456789mbcdtf]{10}`)

// nameLike matches a run of the characters that names have.
var nameLike = regexp.MustCompile(`[a-z0-9.-]+`)

// WithoutDigests returns a function that takes out of a text the suffixes of the
// Secrets and Jobs in some manifests, any of which may be nil. It also takes those
// of their other generations, which a cluster's ConfigMap may still name.
func WithoutDigests(sides ...*Manifests) func(string) string {
	digests, names := map[string]bool{}, map[string]bool{}
	for _, m := range sides {
		if m == nil {
			continue
		}
		for _, r := range m.all {
			if r.Kind != naming.ConfigMap && r.suffix != "" {
				digests[r.suffix], names[r.Name] = true, true
			}
		}
	}
	return func(text string) string {
		return nameLike.ReplaceAllStringFunc(text, func(word string) string {
			if at := suffixes.FindStringIndex(word); at != nil && names[word[:at[0]]] {
				word = word[:at[0]] + word[at[1]:]
			}
			return suffixes.ReplaceAllStringFunc(word, func(suffix string) string {
				if digests[suffix] {
					return ""
				}
				return suffix
			})
		})
	}
}

// WithoutSuffixes is for a text about manifests that are not at hand. It takes
// out all that looks like a suffix.
func WithoutSuffixes(text string) string { return suffixes.ReplaceAllString(text, "") }

// resource is one manifest. A SealedSecret goes by the Secret that it stands for.
type resource struct {
	ID
	group string
	doc   *yaml.Node
	// fullName is Name with the suffix, which is "" or starts with a dash.
	fullName, suffix string
	fresh            Fresh
	found            *refs.Found // made on first need
}

type resourceKey struct {
	group string
	ID
}

func newResource(doc *yaml.Node, namespace string) *resource {
	r := &resource{doc: doc, fullName: node.Text(doc, "metadata", "name")}
	r.ID = ID{node.Text(doc, "kind"), cmp.Or(node.Text(doc, "metadata", "namespace"), namespace), r.fullName}
	if group, _, ok := strings.Cut(node.Text(doc, "apiVersion"), "/"); ok {
		r.group = group
	}
	if r.isSealedSecret() {
		r.group, r.Kind = "", naming.Secret
	}

	// A kustomization may have put more after the suffix that is on record.
	if hash := r.annotation(naming.AnnotationHash); hash != "" {
		if start, end, ok := strings.Cut(r.fullName, "-"+hash); ok {
			r.Name, r.suffix = start+end, "-"+hash
			return r
		}
	}
	if plain, hash, ok := naming.Split(r.fullName); ok && r.holdsData() {
		r.Name, r.suffix = plain, "-"+hash
	}
	return r
}

func (r *resource) isFresh(key string) bool {
	_, found := slices.BinarySearch(r.fresh.Keys, key)
	return found
}

func (r *resource) key() resourceKey { return resourceKey{r.group, r.ID} }

func (r *resource) annotation(key string) string {
	return node.Text(r.doc, "metadata", "annotations", key)
}

func (r *resource) holdsData() bool {
	return r.group == "" && (r.Kind == naming.ConfigMap || r.Kind == naming.Secret)
}

func (r *resource) isSealedSecret() bool { return naming.IsSealedSecret(r.doc) }

// created sorts as a time, since the API server writes all in one form.
func (r *resource) created() string { return node.Text(r.doc, "metadata", "creationTimestamp") }

func (m *Manifests) find(r *resource) *refs.Found {
	if r.found == nil {
		found := m.Table.Find(r.doc)
		r.found = &found
	}
	return r.found
}
