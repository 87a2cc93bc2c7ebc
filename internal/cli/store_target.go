package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/vault/address"
)

// newStoreFile is where "init --package" puts a Store.
const newStoreFile = "mintage-store.yaml"

// storeTarget is the store that a command works on.
type storeTarget struct {
	options store.Options
	create  bool // a folder that doesn't exist

	// The rest is for a Store resource.
	dir      string
	files    *manifest.Package
	resource *yaml.Node
}

func (t *storeTarget) open() *store.Store {
	switch {
	case t.resource != nil:
		return store.InPackage(t.resource, store.PackageOf(kptfilesAbove(t.dir)...), t.options)
	case t.create:
		return store.NewAt(t.options)
	default:
		return store.At(t.options)
	}
}

func (t *storeTarget) save() error {
	if t.resource == nil {
		return nil
	}
	return t.files.Save(t.files.Items, func(item *yaml.RNode) bool { return item.YNode() == t.resource })
}

// storeFinder finds the store that the flags --store, --root and --identity lead to.
type storeFinder struct {
	app                  *app
	path, root, identity string
	// render holds --var, for the commands that must read the configs as a render does.
	render job.Job
	// inherited is the store in Vault that the configs of a base or a subfolder name.
	inherited store.Configured
}

func (f *storeFinder) options() store.Options {
	sys := f.app.sys
	return store.Options{Sys: sys, Dir: f.path, Root: sys.Abs(f.givenRoot()), IdentityFile: f.identity, Companions: generators.Companions, InUsersFolder: true}
}

func (f *storeFinder) givenRoot() string { return cmp.Or(f.root, f.app.sys.Getenv("MINTAGE_ROOT")) }

func (f *storeFinder) configs() configFinder {
	return configFinder{f.app, f.givenRoot(), f.render.Vars}
}

// searchUpward makes the root the nearest folder that has a store, unless the user
// has named a store or a root.
func (f *storeFinder) searchUpward() {
	o := f.options()
	if _, chosenBy := store.Locate(o); chosenBy != "" || f.givenRoot() != "" || f.inherited.Name != "" {
		return
	}
	for start := o.Root; ; o.Root = filepath.Dir(o.Root) {
		found, _ := store.Locate(o)
		target, err := findStoreFile(o, o.Root)
		if target != nil {
			found = target.dir
		}
		configured, configErr := f.configuredVault(o.Root)
		found, err = cmp.Or(configured.Name, found), cmp.Or(configErr, err)
		switch {
		case target != nil || err != nil || configured.Name != "" || !store.Folder(o).IsAbsent():
			if f.root = o.Root; o.Root != start {
				fmt.Fprintf(f.app.stderr, "Using the store in %s.\n", found)
			}
			return
		case o.Root == filepath.Dir(o.Root):
			return
		}
	}
}

// find returns the Store resource that the options lead to, or else the folder.
func (f *storeFinder) find(o store.Options) (*storeTarget, error) {
	if _, chosenBy := store.Locate(o); chosenBy != "--store" && chosenBy != "MINTAGE_STORE" {
		var err error
		if o.Configured, err = f.configuredVault(o.Root); err != nil {
			return nil, err
		} else if o.Configured.Name == "" {
			o.Configured = f.inherited
		}
	}
	path, chosenBy := store.Locate(o)
	if address.IsStore(path) {
		return &storeTarget{options: o}, nil
	}
	if chosenBy == "" {
		path = o.Root
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		target, err := loadStoreFile(o, path)
		if target == nil && err == nil {
			err = fmt.Errorf("%s holds no resource of kind Store; name a store's folder, or the file that "+
				"\"mintage store init --package\" wrote", path)
		}
		return target, err
	}
	target, err := findStoreFile(o, path)
	if target == nil && err == nil {
		target = &storeTarget{options: o}
	}
	return target, err
}

// findStoreFile looks for a Store among the files directly in a folder.
func findStoreFile(o store.Options, dir string) (*storeTarget, error) {
	files, _ := os.ReadDir(dir) // the store itself explains a folder that can't be read
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		if !manifest.HasExtension(path) || strings.HasPrefix(file.Name(), "Secret.") {
			continue
		}
		content, _ := os.ReadFile(path)
		if text := string(content); mentionsConfig(text) && strings.Contains(text, "Store") {
			if target, err := loadStoreFile(o, path); target != nil || err != nil {
				return target, err
			}
		}
	}
	return nil, nil
}

// loadStoreFile returns nil if the file holds no Store.
func loadStoreFile(o store.Options, path string) (*storeTarget, error) {
	var log report.Log
	target := &storeTarget{options: o, dir: filepath.Dir(path)}
	target.files = manifest.Load(target.dir, path, &log)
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
func newStoreIn(o store.Options, dir, file string) (*storeTarget, error) {
	if target, err := findStoreFile(o, dir); target != nil || err != nil {
		return target, err
	}
	var log report.Log
	target := &storeTarget{options: o, dir: dir, files: manifest.Load(dir, dir, &log), resource: store.NewResource()}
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

// configuredRecipients returns what the configs beside a Store ask for.
func (f *storeFinder) configuredRecipients(target *storeTarget) []string {
	if target.resource == nil {
		return nil
	}
	var unheard report.Log // a broken config is for a render to report
	for _, config := range f.configs().configsUnder(target.dir, &unheard) {
		if config.Settings.Store == spec.StorePackage && len(config.Settings.Recipients) > 0 && filepath.Dir(config.At.File) == "." {
			return config.Settings.Recipients
		}
	}
	return nil
}
