package input

import (
	"cmp"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// DefaultNamespace is what an unset namespace stands for.
const DefaultNamespace = "default"

// Effective spells out an unset namespace.
func Effective(namespace string) string { return cmp.Or(namespace, DefaultNamespace) }

// DataFields are the fields in which a ConfigMap or Secret has keys.
var DataFields = []string{"data", "binaryData", "stringData"}

// Role is what a resource is to the run.
type Role int

// The roles.
const (
	RoleManifest Role = iota // meant for a cluster
	RoleConfig
	RoleStore
	RoleKptfile
	RoleLocal // any other local config, or a file that a generator reads
)

// Resource is an item of the input or the output.
type Resource struct {
	report.Resource
	Doc  *yaml.Node
	Role Role
	// File is the path from the folder of the package being rendered, if known.
	File string
	// Line is 0 unless it counts lines of that file.
	Line int
	// Pkg is the folder of its own kpt package, from the same place.
	Pkg string
	// Outside says that it is no part of the package, as with --config.
	Outside bool

	// Implied is the namespace that the user gave for resources which write none.
	Implied string

	// Made says that a generator of this run wrote Doc.
	Made bool
	// Removed says that the run leaves it out of the output.
	Removed bool
}

// NewResource reads what an item says of itself.
func NewResource(doc *yaml.Node) *Resource {
	res := &Resource{Resource: host.IDOf(doc), Doc: doc, File: host.FileOf(doc), Pkg: "."}
	switch local := res.Annotation("config.kubernetes.io/local-config"); {
	case store.IsResource(doc):
		res.Role = RoleStore
	case spec.IsConfig(doc):
		res.Role = RoleConfig
	case res.Kind == "Kptfile" && res.Group() == "kpt.dev":
		res.Role = RoleKptfile
	case local != "" && local != "false":
		res.Role = RoleLocal
	}
	return res
}

// Home returns the namespace that the resource will be in.
func (res *Resource) Home() string { return cmp.Or(res.Namespace, res.Implied, DefaultNamespace) }

// At returns where the resource is.
func (res *Resource) At() report.Place {
	return report.Place{Resource: res.Resource, File: res.File, Line: res.Line}
}

// AtField returns the place of a field path, which has no line of its own.
func (res *Resource) AtField(field string) report.Place {
	return report.Place{Resource: res.Resource, File: res.File, Field: field}
}

// Group returns the API group, which is "" for the core group.
func (res *Resource) Group() string {
	if group, _, ok := strings.Cut(res.APIVersion, "/"); ok {
		return group
	}
	return ""
}

// Dir returns the folder of the resource's file.
func (res *Resource) Dir() string { return path.Dir(res.File) }

// Field returns the node at a path, or nil.
func (res *Resource) Field(path ...string) *yaml.Node { return node.Get(res.Doc, path...) }

// Annotation returns an annotation's value, or "".
func (res *Resource) Annotation(key string) string {
	return node.Text(res.Doc, "metadata", "annotations", key)
}

// ListAnnotation returns the items of a comma-separated annotation.
func (res *Resource) ListAnnotation(key string) []string {
	if list := res.Annotation(key); list != "" {
		return strings.Split(list, ",")
	}
	return nil
}

// SetAnnotation adds or replaces an annotation.
func (res *Resource) SetAnnotation(key, value string) {
	node.SetText(res.Doc, value, "metadata", "annotations", key)
}

// RemoveAnnotation removes an annotation if it is there.
func (res *Resource) RemoveAnnotation(key string) {
	node.Delete(res.Doc, "metadata", "annotations", key)
}

// Rename sets the resource's name.
func (res *Resource) Rename(name string) {
	node.SetText(res.Doc, name, "metadata", "name")
	res.Name = name
}

// IsLive reports whether the resource is bound for a cluster.
func (res *Resource) IsLive() bool { return res.Role == RoleManifest && !res.Removed }

// Keys returns the set of keys of an object that holds data.
func (res *Resource) Keys() map[string]bool {
	keys := map[string]bool{}
	add := func(path ...string) {
		for key := range node.Fields(res.Field(path...)) {
			keys[key] = true
		}
	}
	add("spec", "encryptedData")
	for _, field := range DataFields {
		add(field)
	}
	return keys
}

// IsSealed reports whether the resource's data is ciphertext.
func (res *Resource) IsSealed() bool {
	return res.Field("sops") != nil || naming.IsSealedSecret(res.Doc)
}

// WasEdited reports whether an object's data is no longer what a run has named.
func (res *Resource) WasEdited() bool {
	hash := cmp.Or(res.Annotation(naming.AnnotationCiphertext), res.Annotation(naming.AnnotationHash))
	return hash != "" && hash != naming.ContentOf(res.Doc).Hash()
}

// HoldsData reports whether the resource is a ConfigMap, a Secret, or a
// SealedSecret that a config has made.
func (res *Resource) HoldsData() bool {
	if res.Kind == naming.SealedSecret {
		return res.APIVersion == naming.SealedSecretAPIVersion && IsConfigOwner(ownerOf(res))
	}
	return res.APIVersion == "v1" && (res.Kind == naming.ConfigMap || res.Kind == naming.Secret)
}

// HoldsDummies reports whether a run without real values wrote the resource.
func (res *Resource) HoldsDummies() bool {
	for _, field := range DataFields {
		for _, value := range node.Fields(res.Field(field)) {
			if value.Value == DummyValue && (field == "binaryData" || res.Kind == naming.Secret) {
				return true
			}
		}
	}
	return false
}

// AwaitsHostHash reports whether kustomize is going to hash the resource's name.
func (res *Resource) AwaitsHostHash() bool { return res.Annotation(host.NeedsHashSuffix) == "enabled" }

// WithoutRecordedHash returns the name less the suffix that an earlier run gave it.
func (res *Resource) WithoutRecordedHash() (plain string, ok bool) {
	hash := res.Annotation(naming.AnnotationHash)
	if hash == "" {
		return res.Name, false
	}
	return strings.CutSuffix(res.Name, "-"+hash)
}
