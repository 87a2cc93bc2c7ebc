package lineage

import (
	"path"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

// write puts an object into a resource, which is new or holds its predecessor.
func (nm Namer) write(o *build.Object, res *input.Resource, log *report.Log) {
	for key, value := range node.Fields(res.Field("metadata", "annotations")) {
		if manifest.IsHostAnnotation(key) || nm.RetainProvenance && naming.IsProvenance(key) {
			o.Annotations[key] = value.Value
		}
	}
	doc := o.Document()
	if res.Doc != nil {
		keepComments(doc, res.Doc)
		keepHostsSpelling(doc, res.Doc)
	}
	res.Doc, res.Made, res.Line = doc, true, 0
	res.APIVersion, res.Kind, res.Namespace, res.Implied = node.Text(doc, "apiVersion"), node.Text(doc, "kind"), o.Namespace, o.Implied

	if nm.Host.WritesBack && o.Kind == naming.Secret && o.Sealed == nil && !o.Incomplete && !res.HoldsDummies() {
		log.Warnf(o.At, "%s is written into the package, where base64 hides nothing; "+
			"add seal: {recipients: [age1…]} to the config before you commit it", o)
	}
}

// keepComments carries over the comments on a resource's top-level keys, among
// them the one by which kpt merges.
func keepComments(doc, old *yaml.Node) {
	doc.HeadComment = old.HeadComment
	for i := 0; i < len(doc.Content); i += 2 {
		for j := 0; j < len(old.Content); j += 2 {
			if key, was := doc.Content[i], old.Content[j]; key.Value == was.Value {
				key.HeadComment, key.LineComment = was.HeadComment, was.LineComment
			}
		}
	}
}

// keepHostsSpelling leaves the quotes that kpt gave its own annotations.
func keepHostsSpelling(doc, old *yaml.Node) {
	for key, was := range node.Fields(node.Get(old, "metadata", "annotations")) {
		if value := node.Get(doc, "metadata", "annotations", key); value != nil && manifest.IsHostAnnotation(key) {
			value.Style = was.Style
		}
	}
}

// fileNamer gives new objects files of their own.
type fileNamer struct {
	host  host.Traits
	taken map[string]bool
}

func newFileNamer(resources []*input.Resource, h host.Traits) fileNamer {
	files := fileNamer{host: h, taken: map[string]bool{}}
	if h.WritesBack {
		for _, res := range resources {
			files.taken[strings.ToLower(res.File)] = true
		}
	}
	return files
}

// newResource returns an empty resource for an object, and notes its file on the object.
func (f fileNamer) newResource(o *build.Object) *input.Resource {
	res := &input.Resource{Pkg: o.Pkg}
	if f.host.WritesBack {
		res.File = f.newFile(o)
		o.Annotations[kioutil.PathAnnotation] = res.File
	}
	if f.host.NeedsIndexes {
		o.Annotations[host.LegacyPath] = res.File
		o.Annotations[kioutil.IndexAnnotation], o.Annotations[host.LegacyIndex] = "0", "0"
	}
	return res
}

// newFile returns a path beside the object's config. Kubernetes names have no
// underscores, so the parts can't run together.
func (f fileNamer) newFile(o *build.Object) string {
	const longestStem = 200
	stem := strings.ToLower(o.Kind) + "_" + o.Plain
	if o.CopyOf != nil || o.Makers[0].Namespace != "" {
		stem += "_" + o.Namespace
	}
	if len(stem) > longestStem {
		stem = stem[:longestStem] + "_" + naming.Suffix([]byte(stem))
	}
	if config := o.Makers[0].Config.Source; !config.Outside {
		stem = path.Join(config.Dir(), stem)
	}
	file := stem + ".yaml"
	for n := 2; f.taken[strings.ToLower(file)]; n++ {
		file = stem + "_" + strconv.Itoa(n) + ".yaml"
	}
	f.taken[strings.ToLower(file)] = true
	return file
}
