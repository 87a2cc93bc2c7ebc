package migrate

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/system"
	"mintage.dev/mintage/internal/text"
)

// maxFileSize is far more than a Secret can hold. Larger files are not looked into.
const maxFileSize = 8 << 20

// folder is a folder with a kustomization.
type folder struct {
	dir, file string
	// kustomization is empty if kustomize can't read the file.
	kustomization types.Kustomization
	bases, users  []*folder
	// isFlux says that Flux builds it, alone or as a base.
	isFlux bool
}

// survey is what a repository holds.
type survey struct {
	top     string
	folders []*folder
	// encrypted are the files that sops has encrypted and Mintage did not write.
	encrypted []string
	// fluxPaths are the folders that Flux is told to build.
	fluxPaths []string
	// files are the kustomizations, and the files that may be manifests.
	files []string
}

// surveyOf looks through a whole repository, since a kustomization anywhere in it
// may build the ones that are to move. A Flux path starts from top, or from dir.
func surveyOf(top, dir string) (*survey, error) {
	s := &survey{top: top}
	worthReading := regexp.MustCompile(`\.(ya?ml|json|env|ini)$|\b(sops|enc|encrypted)\b`)
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != top && slices.Contains([]string{".git", ".mintage", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir():
		case manifest.IsKustomizationName(entry.Name()):
			return s.addFolder(path)
		case entry.Type().IsRegular() && worthReading.MatchString(entry.Name()):
			return s.addFile(path, dir)
		}
		return nil
	})
	s.connect()
	return s, err
}

func (s *survey) addFolder(file string) error {
	content, err := os.ReadFile(file)
	f := &folder{dir: filepath.Dir(file), file: file}
	if f.kustomization.Unmarshal(content) == nil {
		f.kustomization.FixKustomization()
	}
	s.folders, s.files = append(s.folders, f), append(s.files, file)
	return err
}

func (s *survey) addFile(path, dir string) error {
	if info, err := os.Stat(path); err != nil || info.Size() > maxFileSize {
		return err
	}
	s.files = append(s.files, path)
	content, err := os.ReadFile(path)
	if bytes.Contains(content, []byte("ENC[AES256_GCM,data:")) && !bytes.Contains(content, []byte(naming.AnnotationGenerator)) {
		s.encrypted = append(s.encrypted, path)
	}
	if bytes.Contains(content, []byte("fluxcd.")) {
		docs, _ := manifest.Documents(content) // a template is not Flux's to read either
		for _, doc := range docs {
			for _, built := range fluxPathsOf(doc) {
				s.addFluxPath(built, dir)
			}
		}
	}
	return err
}

// shows reports whether anyone who has the repository can read a text in it.
func (s *survey) shows(wanted string) bool {
	return slices.ContainsFunc(s.files, func(path string) bool {
		content, _ := os.ReadFile(path) // what can't be read shows nothing
		decoded, _ := text.Decode(content)
		return strings.Contains(decoded, wanted)
	})
}

// fluxPathsOf returns the folders that one of Flux's resources builds.
func fluxPathsOf(doc *yaml.Node) []string {
	group, _, _ := strings.Cut(node.Text(doc, "apiVersion"), "/")
	switch group + " " + node.Text(doc, "kind") {
	case "kustomize.toolkit.fluxcd.io Kustomization":
		if node.Get(doc, "spec", "sourceRef") == nil && node.Get(doc, "spec", "path") == nil {
			return nil // a patch for one
		}
		paths := []string{cmp.Or(node.Text(doc, "spec", "path"), ".")}
		for _, component := range node.Items(doc, "spec", "components") {
			paths = append(paths, filepath.Join(paths[0], component.Value))
		}
		return paths
	case "fluxcd.controlplane.io FluxInstance":
		if path := node.Get(doc, "spec", "sync", "path"); path != nil {
			return []string{path.Value}
		}
	}
	return nil
}

// addFluxPath takes a variable in a path for any name.
func (s *survey) addFluxPath(path, dir string) {
	pattern := regexp.MustCompile(`\$\{[^}]*\}`).ReplaceAllString(path, "*")
	for _, from := range []string{s.top, dir} {
		matches, _ := fs.Glob(os.DirFS(from), filepath.ToSlash(filepath.Join(".", pattern)))
		for _, match := range matches {
			s.fluxPaths = append(s.fluxPaths, filepath.Join(from, match))
		}
		if len(matches) > 0 {
			return
		}
	}
}

// connect works out which kustomization builds which, and which of them Flux builds.
func (s *survey) connect() {
	byDir := map[string]*folder{}
	for _, f := range s.folders {
		byDir[f.dir] = f
	}
	for _, f := range s.folders {
		k := f.kustomization
		for _, entry := range slices.Concat(k.Resources, k.Components, k.Generators, k.Transformers, k.Validators) {
			if dir, err := filepath.EvalSymlinks(f.path(entry)); err == nil && byDir[dir] != nil {
				f.bases, byDir[dir].users = append(f.bases, byDir[dir]), append(byDir[dir].users, f)
			}
		}
	}
	for _, path := range s.fluxPaths {
		for _, f := range s.folders {
			// Where a path has no kustomization, Flux takes all that is below it.
			if f.dir == path || byDir[path] == nil && system.Contains(path, f.dir) {
				for _, built := range f.reach(func(f *folder) []*folder { return f.bases }) {
					built.isFlux = true
				}
			}
		}
	}
}

// generatorFiles returns the paths of the files of the generator lists.
func (f *folder) generatorFiles() (paths []string) {
	var sources []string
	for _, g := range f.kustomization.ConfigMapGenerator {
		sources = slices.Concat(sources, g.FileSources, g.EnvSources)
	}
	for _, g := range f.kustomization.SecretGenerator {
		sources = slices.Concat(sources, g.FileSources, g.EnvSources)
	}
	for _, source := range sources {
		paths = append(paths, f.path(withoutKey(source)))
	}
	return paths
}

func (f *folder) path(entry string) string {
	if filepath.IsAbs(entry) {
		return entry
	}
	return filepath.Join(f.dir, entry)
}

// builders returns the folder and all that build it, sorted.
func (f *folder) builders() []*folder { return f.reach(func(f *folder) []*folder { return f.users }) }

// environments returns the outermost kustomizations that build the folder.
func (f *folder) environments() []*folder {
	return slices.DeleteFunc(f.builders(), func(b *folder) bool { return len(b.users) > 0 })
}

func (f *folder) reach(next func(*folder) []*folder) []*folder {
	seen := map[*folder]bool{f: true}
	for queue := []*folder{f}; len(queue) > 0; queue = queue[1:] {
		for _, n := range next(queue[0]) {
			if !seen[n] {
				seen[n], queue = true, append(queue, n)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(seen), func(a, b *folder) int { return strings.Compare(a.dir, b.dir) })
}
