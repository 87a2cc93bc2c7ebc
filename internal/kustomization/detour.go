package kustomization

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/system"
)

// A detour is a made-up subfolder of a kustomization. Its own kustomization has
// the entries of one list of plugins as its resources, and one hook as its
// transformer. So the hook sees every plugin's config, wherever it comes from,
// after it was patched and before kustomize acts on it.
//
// Apart from its made-up files, a detour shows the files of its parent, since
// kustomize lets a kustomization read only what is below it.
type detour struct {
	path  string
	files map[string][]byte
}

const (
	detourPrefix = ".mintage-plugins-"
	inlinePrefix = ".mintage-inline-"
)

// withoutDetours turns made-up paths in a text into the real ones.
func withoutDetours(text string) string {
	madeUp := regexp.QuoteMeta(detourPrefix) + `\d+([/\\]\.\.)?[/\\]?|` + regexp.QuoteMeta(inlinePrefix) + `\d+-`
	return regexp.MustCompile(madeUp).ReplaceAllString(text, "")
}

// detouredDisk is the disk as kustomize gets to see it: each kustomization
// lists its plugins by way of detours.
type detouredDisk struct {
	filesys.FileSystem
	// review returns the config of the hook for a detour. The outermost
	// kustomization's transformers are the last list of a build.
	review func(isLast bool) string
	// refuse, if set, is told of a kustomization that lists something remote.
	refuse func(error) error

	detours []*detour
	// entered is the folder whose kustomization kustomize is about to read. A
	// file of that name may also be a generator's data, which must stay as it is.
	entered string
	// outermost is the first kustomization that was read.
	outermost *types.Kustomization
	// read are the files that kustomize has read.
	read []string
	// clones are the checkouts of remote bases, which kustomize has removed again.
	clones []string
}

func (d *detouredDisk) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	way, name := d.detourOf(path)
	switch {
	case way == nil:
		folder, file, err := d.FileSystem.CleanedAbs(path)
		if err == nil && file == "" {
			d.entered = folder.String()
		}
		return folder, file, err
	case name == "" || way.files[name] != nil:
		return filesys.ConfirmedDir(way.path), name, nil
	}
	parent := filepath.Dir(way.path)
	folder, file, err := d.FileSystem.CleanedAbs(filepath.Join(parent, name))
	if err == nil && folder.HasPrefix(filesys.ConfirmedDir(parent)) {
		return filesys.ConfirmedDir(way.path), name, nil
	}
	return folder, file, err
}

func (d *detouredDisk) ReadFile(path string) ([]byte, error) {
	if way, name := d.detourOf(path); way != nil {
		if content, ok := way.files[name]; ok {
			return content, nil
		}
		if manifest.IsKustomizationName(name) {
			return nil, fs.ErrNotExist // the parent's would count as a second one
		}
		path = filepath.Join(filepath.Dir(way.path), name)
	}
	content, err := d.FileSystem.ReadFile(path)
	if err != nil {
		return nil, err
	}
	d.read = append(d.read, path)
	if folder := d.entered; folder != "" {
		d.entered = ""
		return d.addDetours(folder, filepath.Base(path), content)
	}
	return content, nil
}

func (d *detouredDisk) RemoveAll(path string) error {
	d.clones = append(d.clones, path)
	return d.FileSystem.RemoveAll(path)
}

// detourOf returns the detour that a path is in, and the rest of the path.
func (d *detouredDisk) detourOf(path string) (*detour, string) {
	if !strings.Contains(path, detourPrefix) {
		return nil, ""
	}
	for _, way := range d.detours {
		if path == way.path {
			return way, ""
		}
		if name, ok := strings.CutPrefix(path, way.path+string(filepath.Separator)); ok {
			return way, name
		}
	}
	return nil, ""
}

// addDetours rewrites a kustomization's lists of plugins.
func (d *detouredDisk) addDetours(folder, file string, content []byte) ([]byte, error) {
	var k types.Kustomization
	if k.Unmarshal(content) != nil || k.CheckEmpty() != nil {
		return content, nil // kustomize says what is wrong with it
	}
	if d.refuse != nil {
		if err := d.checkLocal(folder, k); err != nil {
			return nil, d.refuse(err)
		}
	}
	isOutermost := d.outermost == nil
	if isOutermost {
		d.outermost = &k
	} else if len(k.Generators)+len(k.Transformers)+len(k.Validators) == 0 {
		return content, nil
	}
	for _, list := range []*[]string{&k.Generators, &k.Transformers, &k.Validators} {
		if isLast := isOutermost && list == &k.Transformers; isLast || len(*list) > 0 {
			way, err := d.newDetour(folder, file, *list, d.review(isLast))
			if err != nil {
				return nil, err
			}
			*list = []string{filepath.Base(way.path)}
		}
	}
	return json.Marshal(k)
}

func (d *detouredDisk) newDetour(folder, file string, entries []string, hookConfig string) (way *detour, err error) {
	way = &detour{path: filepath.Join(folder, detourPrefix+strconv.Itoa(len(d.detours))), files: map[string][]byte{}}
	d.detours = append(d.detours, way)

	var inline, paths []string // kustomize runs inline configs first
	parser := resmap.NewFactory(provider.NewDefaultDepProvider().GetResourceFactory())
	for i, entry := range entries {
		if _, err := parser.NewResMapFromBytes([]byte(entry)); err != nil {
			paths = append(paths, d.fromDetour(folder, entry))
			continue
		}
		name := inlinePrefix + strconv.Itoa(i) + "-" + file
		inline, way.files[name] = append(inline, name), []byte(entry)
	}
	way.files[konfig.DefaultKustomizationFileName()], err = json.Marshal(types.Kustomization{
		Resources: append(inline, paths...), Transformers: []string{hookConfig},
	})
	return way, err
}

// fromDetour returns an entry of a folder's kustomization as its detour has to write it.
func (d *detouredDisk) fromDetour(folder, entry string) string {
	path := entry
	if !filepath.IsAbs(entry) {
		path = filepath.Join(folder, entry)
	}
	below, inside := system.Below(folder, path)
	switch {
	case inside && d.Exists(path) && !d.IsDir(path):
		return below
	case !filepath.IsAbs(entry) && (d.IsDir(path) || !filepath.IsLocal(entry)):
		return "../" + entry
	}
	return entry // an address, or a mistake
}
