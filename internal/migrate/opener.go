package migrate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/sops"
	"mintage.dev/mintage/internal/system"
)

// opener decrypts a repository's SOPS files.
type opener struct {
	sops sops.Opener
	// name returns a path as the user knows it.
	name func(path string) string
}

// opened is a SOPS file and what it holds.
type opened struct {
	*sops.File
	path  string
	plain []byte
}

// open decrypts a file whose values can go into a store.
func (o *opener) open(ctx context.Context, path string) (opened, error) {
	if !system.Contains(o.sops.Root, system.WithoutLinks(path)) {
		return opened{}, fmt.Errorf("%s is outside the repository", o.name(path))
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return opened{}, fmt.Errorf("%s can't be read: %w", o.name(path), errors.Unwrap(err))
	}
	return o.decrypt(ctx, path, content)
}

func (o *opener) decrypt(ctx context.Context, path string, content []byte) (opened, error) {
	file, err := sops.Parse(path, content)
	switch {
	case err != nil:
		return opened{}, fmt.Errorf("%s: %w", o.name(path), err)
	case file == nil:
		return opened{}, fmt.Errorf("%s is not encrypted", o.name(path))
	case len(file.AgeRecipients()) == 0:
		return opened{}, fmt.Errorf(`%s has no age recipient to encrypt a store to; add one with "sops rotate --in-place --add-age KEY %s"`, o.name(path), shell.Word(o.name(path)))
	case file.NeedsSeveralKeys():
		return opened{}, fmt.Errorf("%s takes several keys together to open, and a store would let any one of them read its values", o.name(path))
	}
	result := o.sops.Open(ctx, sops.Request{File: file, Dir: filepath.Dir(path)})[0]
	if result.Err != nil {
		return opened{}, fmt.Errorf("%s: %w", o.name(path), result.Err)
	}
	return opened{file, path, result.Plain}, nil
}

// manifests returns the resources in an opened file.
func (f opened) manifests() ([]*yaml.Node, error) {
	docs, err := manifest.Documents(f.plain)
	if err != nil || len(docs) == 0 {
		return nil, errors.New("it holds no manifests") // the parser's words might quote a value
	}
	return docs, nil
}
