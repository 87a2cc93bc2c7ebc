package review

import (
	"cmp"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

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
	Sealed map[string]Sealed
	// Fresh holds the data that comes from values which the run changes.
	Fresh map[Datum]Freshness
}

// Sealed is what a run knows of a ciphertext.
type Sealed struct {
	// Plaintext is nil if the run could not read it.
	Plaintext []byte
	// Revision, if known, is the same for all ciphertexts of one value.
	Revision string
}

// Datum is a key of an object with its bytes. Those of a minted value are
// unique, so they find it again under whatever name kustomize gives the object.
type Datum struct{ Key, Bytes string }

// Freshness says whether a datum's object is known to have been made before.
type Freshness int

// The degrees of freshness.
const (
	// First says that the store holds nothing of the object yet.
	First Freshness = iota + 1
	// Later says that it does.
	Later
)

// Manifests is a Source, indexed by plain name.
type Manifests struct {
	Source
	// objects holds the generations of each ConfigMap and Secret.
	objects   map[ID][]*resource
	resources map[resourceKey][]*resource
	all       []*resource
	kinds     map[string]bool
	uses      map[ID][]use // made on first need
}

// Read indexes the resources that are meant for a cluster. It keeps their nodes.
func Read(source Source) *Manifests {
	m := &Manifests{Source: source, objects: map[ID][]*resource{}, resources: map[resourceKey][]*resource{}, kinds: map[string]bool{}}
	for _, item := range source.Items {
		r := newResource(item.YNode(), cmp.Or(source.Namespace, "default"))
		if local := r.annotation("config.kubernetes.io/local-config"); local != "" && local != "false" {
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

// WithoutDigests returns a function that takes out of a text the suffixes of the
// Secrets and Jobs in some manifests, any of which may be nil.
func WithoutDigests(sides ...*Manifests) func(string) string {
	digests := map[string]bool{}
	for _, m := range sides {
		if m == nil {
			continue
		}
		for _, r := range m.all {
			if r.Kind != naming.ConfigMap && r.suffix != "" {
				digests[r.suffix] = true
			}
		}
	}
	return func(text string) string {
		return suffixes.ReplaceAllStringFunc(text, func(suffix string) string {
			if digests[suffix] {
				return ""
			}
			return suffix
		})
	}
}

// resource is one manifest. A SealedSecret goes by the Secret that it stands for.
type resource struct {
	ID
	group string
	doc   *yaml.Node
	// fullName is Name with the suffix, which is "" or starts with a dash.
	fullName, suffix string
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

func (r *resource) key() resourceKey { return resourceKey{r.group, r.ID} }

func (r *resource) annotation(key string) string {
	return node.Text(r.doc, "metadata", "annotations", key)
}

func (r *resource) holdsData() bool {
	return r.group == "" && (r.Kind == naming.ConfigMap || r.Kind == naming.Secret)
}

func (r *resource) isSealedSecret() bool {
	return node.Text(r.doc, "kind") == "SealedSecret" && strings.HasPrefix(node.Text(r.doc, "apiVersion"), "bitnami.com/")
}

// created sorts as a time, since the API server writes all in one form.
func (r *resource) created() string { return node.Text(r.doc, "metadata", "creationTimestamp") }

func (m *Manifests) find(r *resource) *refs.Found {
	if r.found == nil {
		found := m.Table.Find(r.doc)
		r.found = &found
	}
	return r.found
}
