// Package lineage is the stage that gives objects their final names. Each made
// object takes the place of its earlier generations, or gets a file of its own.
package lineage

import (
	"mintage.dev/mintage/internal/build"
	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

// Fate says what the run does with an object.
type Fate int

// The fates.
const (
	// Standing keeps the name that it came with.
	Standing Fate = iota
	// Fresh gets its name from this run.
	Fresh
	// Kept is earlier output that a run without real values must not disturb.
	Kept
	// Withheld would be made, but is left out of the output.
	Withheld
	// Gone is earlier output that has no successor in its namespace.
	Gone
	// superseded gives way to another object of its plain name. Name drops these.
	superseded
)

// Named is a ConfigMap or Secret that a reference may name.
type Named struct {
	input.Identity
	Fate       Fate
	Name, Hash string
	// ByHost says that kustomize will add the suffix to Name.
	ByHost bool
	// Item is its resource. It is set if the object is in the output.
	Item *input.Resource
	// Object is what the run's generators made of it, or nil.
	Object *build.Object
}

// InOutput reports whether the object is among the run's output.
func (n *Named) InOutput() bool { return n.Fate == Standing || n.Fate == Fresh || n.Fate == Kept }

func (n *Named) isMade() bool { return n.Object != nil && n.Fate == Fresh }

func (n *Named) namesItself() bool { return n.Object != nil && n.Object.NamesItself }

func (n *Named) hostMerges() bool { return n.Object != nil && n.Object.HostMerges }

// Namer names objects.
type Namer struct {
	Host host.Traits
	// HostHashes says that whatever runs after Mintage adds the suffixes.
	HostHashes bool
	// KeepSecrets leaves earlier Secrets alone, since the run has no real ones.
	KeepSecrets bool
	// RetainProvenance carries the marks of an earlier generation over.
	RetainProvenance bool
	Guard            Guard
	Log              *report.Log
}

// Name returns every object that a reference may name, and the resources with the
// new ones added. It edits the resources that it names, replaces or removes.
func (nm Namer) Name(objects []*build.Object, existing []*input.Existing, resources []*input.Resource) ([]*Named, []*input.Resource) {
	all := nm.supersede(objects, existing)
	refuseRivals(all, nm.Log)
	files := newFileNamer(resources, nm.Host)
	for _, n := range all {
		if n.isMade() && n.Item == nil {
			n.Item = files.newResource(n.Object)
			resources = append(resources, n.Item)
		}
	}
	report.Each(nm.Log, all, func(n *Named, log *report.Log) {
		switch {
		case n.isMade():
			nm.write(n.Object, n.Item, log)
			nm.nameItem(n, log)
		case n.Fate == Fresh:
			nm.nameItem(n, log)
			build.CheckSize(n.ID(), naming.ContentOf(n.Item.Doc), nil, log)
		case !n.InOutput():
			n.Name = n.Plain
		}
	})
	refuseDuplicates(all, nm.Log)
	return all, resources
}

func (nm Namer) nameItem(n *Named, log *report.Log) {
	res := n.Item
	if o := n.Object; o != nil && o.Sealed != nil {
		n.Hash = o.Sealed.Suffix(o.Content.Type)
	}
	if n.Hash == "" {
		n.Hash = naming.ContentOf(res.Doc).Hash()
	}
	n.ByHost = n.Hashed && (nm.HostHashes && !n.namesItself() || n.hostMerges())
	if n.Name = n.Plain; n.Hashed && !n.ByHost {
		n.Name += "-" + n.Hash
	}
	checkName(n, nm.Host, log)
	res.Rename(n.Name)

	if n.Object != nil && n.Object.IsLok8s() {
		if nm.Host.WritesBack {
			res.Field("kind").LineComment = input.OwnerComment + n.Owner
		}
		return
	}
	node.SetText(res.Doc, "true", "metadata", "labels", naming.LabelGenerated)
	res.SetAnnotation(naming.AnnotationGenerator, n.Owner)
	switch {
	case n.ByHost && nm.Host.IsMidBuild:
		// kustomize reads needs-hash only from its generators.
		res.SetAnnotation(host.NeedsHashSuffix, "enabled")
	case n.ByHost:
		// A hash recorded here would be wrong after a patch or a merge.
		res.SetAnnotation(naming.AnnotationNeedsHash, "true")
	case n.hostMerges() && !naming.LooksHashed(n.Name):
		// The merge would outdate a hash. But without one, gc would take a plain
		// name that looks hashed for one that kustomize has hashed.
	default:
		res.SetAnnotation(naming.AnnotationHash, n.Hash)
		recordCiphertext(res, n.Hash)
		if !nm.Host.WritesBack && res.Annotation(naming.AnnotationNeedsHash) == "true" {
			res.RemoveAnnotation(naming.AnnotationNeedsHash)
		}
	}
}

// recordCiphertext notes the content hash of a sealed Secret, if its suffix is another.
func recordCiphertext(res *input.Resource, suffix string) {
	if res.IsSealed() {
		if hash := naming.ContentOf(res.Doc).Hash(); hash != suffix {
			res.SetAnnotation(naming.AnnotationCiphertext, hash)
			return
		}
	}
	if res.Annotation(naming.AnnotationCiphertext) != "" {
		res.RemoveAnnotation(naming.AnnotationCiphertext)
	}
}
