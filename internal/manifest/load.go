// Package manifest reads and writes Kubernetes resources: as a ResourceList for
// kpt and kustomize, as a stream for kubectl, and as the files of a package.
package manifest

import (
	"io"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest/syntax"
	"mintage.dev/mintage/internal/parallel"
	"mintage.dev/mintage/internal/report"
)

// Package is the resources of a folder, a file or a stream.
type Package struct {
	// Items from files carry kpt's path and index annotations.
	Items []*yaml.RNode
	// Broken has an error for each file that doesn't parse, and a warning for
	// each document that is nearly a resource. They are not logged, since such
	// a file may turn out to be a generator's source.
	Broken []report.Problem
	// Kustomizations are the documents that are meant for kustomize.
	Kustomizations []Kustomization

	tree  *tree            // nil for a stream
	files map[string]*file // those that hold items, by path
}

// Kustomization is a document for kustomize, which is no item.
type Kustomization struct {
	File string
	Doc  *yaml.Node
}

// file is one input.
type file struct {
	path  string   // as the user sees it: relative to the root, with slashes
	real  string   // where it is, links resolved
	links []string // the links that lead to it
	data  []byte
	items []*yaml.Node // by index
}

// Loader says which files of a folder are read. No store's files ever are.
type Loader struct {
	// Store is the folder of the store in use, which need not have Mintage's marks.
	Store string
	// ForAnyHost also reads what only some hosts do: the files that .krmignore hides,
	// and in a kpt package those whose names begin with a dot.
	ForAnyHost bool
	// KeepDotted reads files and folders whose names begin with a dot, as kpt does.
	KeepDotted bool
}

// Load is the Load of the zero Loader.
func Load(root, path string, log *report.Log) *Package { return Loader{}.Load(root, path, log) }

// Load reads the resources at path, a folder or a file. Both root and path are
// absolute or relative to the working directory. It never returns nil.
func (l Loader) Load(root, path string, log *report.Log) *Package {
	p := &Package{files: map[string]*file{}}
	var err error
	if p.tree, err = openTree(root, path); err != nil {
		log.Add(problem(path, err))
		return p
	}
	files := p.tree.find(l, log)
	if err := readFiles(files, log); err != nil {
		log.Add(problem(path, err))
		return p
	}
	if err := p.add(files); err != nil {
		log.Add(problem(path, err))
		return &Package{}
	}
	for _, f := range files {
		if len(f.items) > 0 {
			p.files[f.path] = f
		}
		parallel.Small(len(f.items), func(i int) { setLocation(f.items[i], f.path, i) })
	}
	return p
}

// LoadStream reads the resources of a stream, which messages call name. All
// its problems are logged. It never returns nil.
func LoadStream(name string, r io.Reader, log *report.Log) *Package {
	return LoadFrom(name, func() ([]byte, error) { return ReadAll(r) }, log)
}

// LoadFrom is LoadStream for the bytes that a function returns.
func LoadFrom(name string, read func() ([]byte, error), log *report.Log) *Package {
	p := &Package{}
	data, err := read()
	if err == nil {
		err = p.add([]*file{{path: name, data: data}})
	}
	if err != nil {
		log.Add(problem(name, err))
		return &Package{}
	}
	log.Add(p.Broken...)
	p.Broken = nil
	for _, item := range p.Items {
		// What another tool left of its own files says nothing about this stream.
		item.SetYNode(withoutAnnotations(item.YNode(), isLocation))
	}
	return p
}

// add parses files and takes their resources.
func (p *Package) add(files []*file) error {
	size := 0
	for _, f := range files {
		size += len(f.data)
	}
	budget := budgetFor(size)
	// Going group by group, too many resources are refused before all are parsed.
	for group := range slices.Chunk(files, 256) {
		docs, errs := make([][]syntax.Document, len(group)), make([]error, len(group))
		_ = parallel.Each(len(group), func(i int) error {
			if !group[i].isForeignJSON() {
				docs[i], errs[i] = parse(group[i].data)
			}
			return nil // one broken file doesn't stop the others
		})
		for i, f := range group {
			if errs[i] == nil {
				errs[i] = budget.spend(docs[i])
			}
			if errs[i] == nil {
				errs[i] = p.take(f, docs[i])
			}
			if errs[i] != nil {
				p.Broken = append(p.Broken, problem(f.path, errs[i]))
			}
		}
		if len(p.Items) > syntax.MaxResources {
			return syntax.TooManyResources()
		}
	}
	return nil
}

func (p *Package) take(f *file, docs []syntax.Document) error {
	members := membersOf(docs)
	for _, m := range members {
		if err := checkMetadata(m.node); err != nil && m.isItemOf(f.path) {
			return err
		}
	}
	var before member
	for _, m := range members {
		switch {
		case m.isItemOf(f.path):
			item := m.asItem()
			f.items = append(f.items, item)
			p.Items = append(p.Items, yaml.NewRNode(item))
		case m.isKustomization(f.path):
			p.Kustomizations = append(p.Kustomizations, Kustomization{f.path, m.node})
		default:
			if doubt := m.doubt(before, len(members) > 1); doubt != "" {
				at := report.Place{File: f.path, Line: m.node.Line}
				p.Broken = append(p.Broken, report.Problem{Severity: report.Warning, At: at, Message: doubt})
			}
		}
		before = m
	}
	return nil
}

func membersOf(docs []syntax.Document) []member {
	var members []member
	for _, doc := range docs {
		if doc.Root != nil {
			members = append(members, rootMember(doc.Root).unwrapped()...)
		}
	}
	return members
}
