package audit

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/spec"
)

// TokenEdits are rotate tokens that have been put into configs, which are yet to be saved.
type TokenEdits struct {
	// packages are by the file or folder that they were read from.
	packages map[string]*manifest.Package
	// Files are those that change, from their roots.
	Files []string
}

// EditTokens finds the config of each rotation, and gives it the token.
func EditTokens(rotations []Rotation) (*TokenEdits, error) {
	edits := &TokenEdits{packages: map[string]*manifest.Package{}}
	var errs []error
	for _, r := range rotations {
		if err := edits.add(r); err != nil {
			errs = append(errs, fmt.Errorf("%s is due, and %w", r.ID, err))
		}
	}
	edits.Files = sorted.Set(edits.Files)
	return edits, errors.Join(errs...)
}

func (edits *TokenEdits) add(r Rotation) error {
	// kustomize doesn't tell a config's file. One outside the kustomization's folder
	// may serve other environments too, so it is not looked for.
	config := r.entry.Config
	root, start := r.entry.Root, filepath.Join(r.entry.Root, config.Source.File)
	if config.Source.File != "" {
		root = filepath.Dir(start)
	}
	if edits.packages[start] == nil {
		edits.packages[start] = manifest.Load(root, start, &report.Log{}) // what is broken holds no config of the run
	}
	var found []*yaml.Node
	for _, item := range edits.packages[start].Items {
		doc := item.YNode()
		if spec.IsConfig(doc) && item.GetKind() == config.Kind && item.GetName() == config.Name && item.GetNamespace() == config.Namespace {
			found = append(found, doc)
		}
	}
	byHand := fmt.Sprintf("add rotate: {%s: %q} to its generator", r.Key, r.Token)
	if len(found) != 1 {
		return fmt.Errorf("its config is not in one file of its own under %s; %s", root, byHand)
	}
	generator := generatorIn(found[0], r.entry.At.Field)
	switch {
	case generator == nil || node.HasAlias(generator):
		return fmt.Errorf("its generator shares fields through a YAML alias; %s", byHand)
	case strings.Contains(node.Text(generator, "rotate", r.Key), "{{"):
		return errors.New("its rotate token comes from a variable; give that a new value")
	}
	node.SetText(generator, r.Token, "rotate", r.Key)
	edits.Files = append(edits.Files, filepath.Join(root, host.FileOf(found[0])))
	return nil
}

// generatorIn returns the mapping at a field such as secretGenerator[2], or at "" the config.
func generatorIn(config *yaml.Node, field string) *yaml.Node {
	if field == "" {
		return config
	}
	for i, generator := range node.Items(config, "secretGenerator") {
		if (report.Place{}).Child("secretGenerator").Index(i).Field == field {
			return generator
		}
	}
	return nil
}

// Save writes the files, with the least change. None changes unless all can be prepared.
func (edits *TokenEdits) Save() error {
	var prepared []*manifest.Changes
	for _, pkg := range edits.packages {
		changes, err := pkg.Prepare(pkg.Items, nil)
		if err != nil {
			return err
		}
		defer changes.Discard()
		prepared = append(prepared, changes)
	}
	for _, changes := range prepared {
		if err := changes.Write(); err != nil {
			return err
		}
	}
	return nil
}
