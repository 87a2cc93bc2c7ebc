package discover

import (
	"fmt"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// newStoreFile is where "init --package" puts a Store.
const newStoreFile = "mintage-store.yaml"

// Target is the store that a command works on.
type Target struct {
	Options store.Options
	create  bool // a folder that doesn't exist

	// PackageDir is the folder of a Store resource, or "". The rest is for that too.
	PackageDir string
	files      *manifest.Package
	resource   *yaml.Node
}

// Open returns the store.
func (t *Target) Open() *store.Store {
	switch {
	case t.resource != nil:
		return store.InPackage(t.resource, store.PackageOf(kptfilesAbove(t.PackageDir)...), t.Options)
	case t.create:
		return store.NewAt(t.Options)
	default:
		return store.At(t.Options)
	}
}

// Save writes a Store resource back into its file, after a commit.
func (t *Target) Save() error {
	if t.resource == nil {
		return nil
	}
	return t.files.Save(t.files.Items, func(item *yaml.RNode) bool { return item.YNode() == t.resource })
}

// findStoreFile looks for a Store among the files directly in a folder.
func findStoreFile(o store.Options, dir string) (*Target, error) {
	for _, path := range filesMentioning(dir, spec.APIVersion, "Store") {
		if manifest.HasExtension(path) && !strings.HasPrefix(filepath.Base(path), "Secret.") {
			if target, err := loadStoreFile(o, path); target != nil || err != nil {
				return target, err
			}
		}
	}
	return nil, nil
}

// loadStoreFile returns nil if the file holds no Store.
func loadStoreFile(o store.Options, path string) (*Target, error) {
	var log report.Log
	target := &Target{Options: o, PackageDir: filepath.Dir(path)}
	target.files = manifest.Load(target.PackageDir, path, &log)
	log.Add(target.files.Broken...)
	if log.Failed() {
		return nil, log.Err()
	}
	for _, item := range target.files.Items {
		if !store.IsResource(item.YNode()) {
			continue
		}
		if target.resource != nil {
			return nil, fmt.Errorf("%s holds two resources of kind Store; keep one", path)
		}
		target.resource = item.YNode()
	}
	if target.resource == nil {
		return nil, nil
	}
	return target, nil
}

// newStoreIn returns a package's Store, which is new, and in a file of that name, unless it has one.
func newStoreIn(o store.Options, dir, file string) (*Target, error) {
	if target, err := findStoreFile(o, dir); target != nil || err != nil {
		return target, err
	}
	var log report.Log
	target := &Target{Options: o, PackageDir: dir, files: manifest.Load(dir, dir, &log), resource: store.NewResource()}
	node.SetText(target.resource, file, "metadata", "annotations", kioutil.PathAnnotation)
	target.files.Items = append(target.files.Items, yaml.NewRNode(target.resource))
	return target, log.Err()
}

// kptfilesAbove returns the Kptfiles in a folder and above it, nearest first.
func kptfilesAbove(dir string) []*yaml.Node {
	var kptfiles []*yaml.Node
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if kptfile, err := yaml.ReadFile(filepath.Join(dir, "Kptfile")); err == nil {
			kptfiles = append(kptfiles, kptfile.YNode())
		}
	}
	return kptfiles
}
