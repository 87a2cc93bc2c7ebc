package migrate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
)

// The lists of a kustomization that may name encrypted Secrets.
const (
	resourcesField  = "resources"
	generatorsField = "generators"
)

// A source is one entry of a kustomization that gives encrypted Secrets. It moves
// whole or not at all.
type source struct {
	folder       *folder
	field, entry string
	// files are the encrypted files that it reads.
	files      []opened
	recipients []string
	secrets    []*secret
	moved      bool
}

// path returns the source's own file, which for an inline one is the kustomization.
func (s *source) path() string {
	if kustomization.IsInline(s.entry) {
		return s.folder.file
	}
	return s.folder.path(s.entry)
}

// paths returns the files that the source consists of, whether or not they open.
func (s *source) paths() (paths []string) {
	if !kustomization.IsInline(s.entry) {
		paths = append(paths, s.path())
	}
	if s.field == resourcesField {
		return paths
	}
	for _, config := range s.configs() {
		for _, lister := range append(slices.Clone(node.Items(config, "secretFrom")), config) {
			for _, file := range slices.Concat(node.Items(lister, "files"), node.Items(lister, "binaryFiles"), node.Items(lister, "envs")) {
				paths = append(paths, s.folder.path(withoutKey(file.Value)))
			}
		}
	}
	return paths
}

// withoutKey returns the path of a source that is written KEY=PATH or PATH.
func withoutKey(source string) string { return source[strings.Index(source, "=")+1:] }

// sourcesOf returns a folder's entries that give encrypted Secrets, unread.
func sourcesOf(f *folder, encrypted []string) (sources []*source) {
	for _, entry := range f.kustomization.Resources {
		if slices.Contains(encrypted, f.path(entry)) {
			sources = append(sources, &source{folder: f, field: resourcesField, entry: entry})
		}
	}
	for _, entry := range f.kustomization.Generators {
		s := &source{folder: f, field: generatorsField, entry: entry}
		if configs, err := s.parse(); err != nil || slices.ContainsFunc(configs, isPluginConfig) {
			sources = append(sources, s)
		}
	}
	return sources
}

// configs returns the documents of an entry under "generators:", if it parses.
func (s *source) configs() []*yaml.Node {
	docs, _ := s.parse()
	return docs
}

// parse leaves a file that can't be read for the build to report.
func (s *source) parse() ([]*yaml.Node, error) {
	content := []byte(s.entry)
	if !kustomization.IsInline(s.entry) {
		content, _ = os.ReadFile(s.path())
	}
	return manifest.Documents(content)
}

// read decrypts a source, or says why it can't move.
func (s *source) read(ctx context.Context, o *opener, isReadable func(text string) bool) error {
	docs, err := s.manifests(ctx, o)
	if err != nil {
		return err
	}
	for _, f := range s.files {
		if s.recipients == nil {
			s.recipients = f.AgeRecipients()
		} else if !slices.Equal(s.recipients, f.AgeRecipients()) {
			return fmt.Errorf("%s and %s have different recipients, who would then read each other's values; give each a config of its own",
				o.name(s.files[0].path), o.name(f.path))
		}
	}
	if len(s.files) == 0 {
		return errors.New("it names no files")
	}
	for _, doc := range docs {
		secret, err := secretOf(doc, s.field == generatorsField)
		if err == nil {
			err = s.checkDisclosure(doc, isReadable)
		}
		if err != nil {
			return err
		}
		for key, value := range node.StringMap(node.Get(doc, "stringData")) {
			if s.folder.isFlux && strings.Contains(value, "${") {
				return fmt.Errorf("the key %s of %s may have a variable for Flux to fill in, which it can't do once the value is in base64", key, secret)
			}
		}
		s.secrets = append(s.secrets, secret)
	}
	return nil
}

func (s *source) manifests(ctx context.Context, o *opener) (docs []*yaml.Node, err error) {
	if s.field == resourcesField {
		f, err := o.open(ctx, s.path())
		if err != nil {
			return nil, err
		}
		s.files = []opened{f}
		return f.manifests()
	}
	configs, err := s.parse()
	if err != nil {
		return nil, err
	}
	if s.folder.isFlux {
		return nil, errors.New("it is a plugin's config in a folder that Flux builds, and Flux runs no plugins")
	}
	run := pluginRun{opener: o, dir: s.folder.dir}
	for _, config := range configs {
		if !isPluginConfig(config) {
			return nil, errors.New("it also holds another generator's config; give that a file of its own")
		}
		docs = append(docs, run.generate(ctx, config)...)
	}
	s.files = run.files
	return docs, run.err
}
