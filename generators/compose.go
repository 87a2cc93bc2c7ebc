package generators

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"mintage.dev/mintage/internal/compose"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/text"
)

func init() { implement(composeEntry) }

func composeEntry(c *spec.Compose) entry {
	return entry{
		outside: c.File != "",
		resolve: single(func(t *task) (value, error) {
			v, err := resolveCompose(t, c)
			if err != nil && c.File != "" {
				err = fmt.Errorf("%s: %w", c.File, err)
			}
			return v, err
		}),
		morePaths: func(dir string, files *Files) []string {
			template, err := templateOf(c, dir, files)
			if err != nil {
				return nil
			}
			template = template.WithTexts(c.Vars, contentsIn(dir, files))
			paths, _ := template.Calls("file")
			globs, _ := template.Calls("glob")
			return append(paths, globs...)
		},
		moreReads: func(ctx context.Context, g Generator, files *Files) ([]store.ID, error) {
			return readsOf(ctx, c, g, files)
		},
	}
}

// readsOf returns the values that a template names, and those whose names it computes.
func readsOf(ctx context.Context, c *spec.Compose, g Generator, files *Files) (ids []store.ID, err error) {
	template, err := templateOf(c, g.Dir, files)
	if err != nil {
		return nil, err
	}
	names, _ := template.WithTexts(c.Vars, contentsIn(g.Dir, files)).Calls("secret")
	// A dry run, which may well fail for want of the real values.
	_, _ = template.Run(ctx, compose.Inputs{
		Vars:   c.Vars,
		Secret: func(name string) ([]byte, error) { names = append(names, name); return nil, nil },
		File:   func(path string) ([]byte, error) { return files.Read(g.Dir, path) },
		Glob:   func(pattern string) ([]string, error) { return files.expand(g.Dir, pattern) },
	})
	for _, name := range names {
		if ref, err := g.ValueRef(name); err == nil {
			ids = append(ids, targetOf(ref))
		}
	}
	return ids, nil
}

// contentsIn returns a function that reads the files of a path or a glob, as far as it can.
func contentsIn(dir string, files *Files) func(pattern string) []string {
	return func(pattern string) (contents []string) {
		paths, _ := files.expand(dir, pattern)
		for _, path := range paths {
			content, _ := files.Read(dir, path)
			contents = append(contents, string(content))
		}
		return contents
	}
}

// VarNames returns the words by which the generator's templates may ask for a variable.
func VarNames(g Generator, files *Files) (names []string) {
	for i := range g.Compose {
		if template, err := templateOf(&g.Compose[i], g.Dir, files); err == nil {
			names = append(names, template.Names(g.Compose[i].Vars)...)
		}
	}
	return names
}

func templateOf(c *spec.Compose, dir string, files *Files) (*compose.Template, error) {
	if c.File == "" {
		return compose.Parse(c.Text)
	}
	content, err := files.Read(dir, c.File)
	if err != nil {
		return nil, err
	}
	decoded, err := text.Decode(content)
	if err != nil {
		return nil, err
	}
	return compose.Parse(text.UnixLines(decoded))
}

var errSecretInConfigMap = errors.New("the template calls secret, and secret material doesn't belong in a ConfigMap; move this to a Secret's generator")

func resolveCompose(t *task, c *spec.Compose) (value, error) {
	template, err := templateOf(c, t.owner.Dir, t.Files)
	if err != nil {
		return value{}, err
	}
	if _, ok := template.Calls("secret"); ok && t.owner.Kind != spec.KindSecret {
		return value{}, errSecretInConfigMap
	}
	var reads value // only what madeFrom notes
	output, err := template.Run(t.owner.resolver.ctx, compose.Inputs{
		Vars: c.Vars,
		Secret: func(name string) ([]byte, error) {
			if t.owner.Kind != spec.KindSecret { // in the text of tpl
				return nil, errSecretInConfigMap
			}
			ref, err := t.owner.ValueRef(name)
			if err != nil {
				return nil, err
			}
			ref.At = t.At
			v, err := t.need(ref)
			// The config's digest doesn't cover a value whose name is computed.
			v.Outside = v.Outside || !slices.Contains(c.Secrets, ref)
			reads = reads.madeFrom(v)
			return v.Bytes, err
		},
		File: func(path string) ([]byte, error) {
			reads.Outside = true
			return t.read(path)
		},
		Glob: func(pattern string) ([]string, error) {
			reads.Outside = true
			return t.Files.expand(t.owner.Dir, pattern)
		},
	})
	return plain(output).madeFrom(reads), err
}
