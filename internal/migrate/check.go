package migrate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/kustomization"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/store"
)

// checker builds kustomizations before and after a move, with their Secrets opened.
type checker struct {
	Options
	opener *opener
	// stores holds the new stores, and what configs that were there before would mint.
	stores *store.Batch
	// plain are the decrypted manifests, by their paths.
	plain  map[string][]byte
	before map[*folder]built
}

type built struct {
	items []*yaml.RNode
	err   error
}

// canCheck says why a change to a folder could not be checked, if so. A base or a
// component need not build alone, but all that is deployed from it must.
func (c *checker) canCheck(ctx context.Context, f *folder) error {
	environments := f.environments()
	if len(environments) == 0 {
		return errors.New("it is part of a cycle of kustomizations")
	}
	for _, environment := range environments {
		if err := c.buildBefore(ctx, environment).err; err != nil {
			return fmt.Errorf("the result could not be checked, since %s doesn't build: %w", c.opener.name(environment.dir), err)
		}
	}
	return nil
}

func (c *checker) buildBefore(ctx context.Context, f *folder) built {
	if _, ok := c.before[f]; !ok {
		c.before[f] = c.build(ctx, f, c.plain, false)
	}
	return c.before[f]
}

// compare logs how a folder would build differently with the new files. It
// returns false if the folder doesn't build today, and so can't be compared.
func (c *checker) compare(ctx context.Context, f *folder, files map[string][]byte, log *report.Log) bool {
	before := c.buildBefore(ctx, f)
	if before.err != nil {
		return false
	}
	overlay := maps.Clone(c.plain)
	maps.Copy(overlay, files)
	after, at := c.build(ctx, f, overlay, false), report.Place{File: c.opener.name(f.dir)}
	if after.err != nil {
		log.Errorf(at, "it would no longer build: %v", after.err)
		return true
	}
	for _, difference := range differences(before.items, after.items) {
		log.Errorf(at, "%s", difference)
	}
	if len(f.users) == 0 && !f.isFlux && !log.Failed() {
		c.compareFinished(ctx, f, overlay, log)
	}
	return true
}

// compareFinished logs how "mintage render -k" would change what is deployed, since
// it also rewrites the references that kustomize doesn't know.
func (c *checker) compareFinished(ctx context.Context, f *folder, files map[string][]byte, log *report.Log) {
	before, at := c.buildBefore(ctx, f), report.Place{File: c.opener.name(f.dir)}
	if slices.ContainsFunc(before.items, func(item *yaml.RNode) bool { return item.GetLabels()[naming.LabelGenerated] != "" }) {
		before = c.build(ctx, f, c.plain, true) // it has moved in part, and may be built so already
	}
	after := c.build(ctx, f, files, true)
	if err := cmp.Or(before.err, after.err); err != nil {
		log.Warnf(at, `only "kustomize build" was checked, since "mintage render -k DIR" fails here: %v`, err)
		return
	}
	for _, difference := range differences(before.items, after.items) {
		log.Errorf(at, `under "mintage render -k DIR", which follows references that kustomize leaves, %s; `+
			`if that names the generated object, first have kustomize rewrite it too, with a nameReference under configurations`, difference)
	}
}

func (c *checker) build(ctx context.Context, f *folder, files map[string][]byte, finish bool) built {
	options := c.Kustomize
	options.LocalOnly = !c.Fetch
	options.LoadAnywhere = options.LoadAnywhere || f.isFlux // as Flux builds
	draft := kustomization.Draft{
		Disk: draftDisk{filesys.MakeFsOnDisk(), files}, Stores: c.stores, Finish: finish,
		StandIn: func(config *yaml.RNode) kustomization.Generator { return c.standIn(ctx, config) },
	}
	var log report.Log
	items := kustomization.Try(ctx, c.Flags, f.dir, options, draft, &log)
	return built{items, firstError(&log)}
}

// standIn does the work of ksops or SopsSecretGenerator. A config whose files stay
// closed makes nothing, both before and after, unless it may merge onto another object.
func (c *checker) standIn(ctx context.Context, config *yaml.RNode) kustomization.Generator {
	if !isPluginConfig(config.YNode()) {
		return nil
	}
	return func(dir string) (items []*yaml.RNode, _ error) {
		run := pluginRun{opener: c.opener, dir: dir}
		for _, doc := range run.generate(ctx, config.YNode()) {
			items = append(items, yaml.NewRNode(doc))
		}
		switch {
		case run.err == nil:
			return items, nil
		case mayMerge(&source{folder: &folder{dir: dir}, field: generatorsField, entry: config.MustString()}):
			return nil, run.err
		}
		return nil, ctx.Err()
	}
}

// mayMerge reports whether a plugin's config or one of its files has a behavior.
// sops leaves the name of that field readable.
func mayMerge(s *source) bool {
	return strings.Contains(s.entry, "behavior") || slices.ContainsFunc(s.paths(), func(path string) bool {
		content, _ := os.ReadFile(path) // what is missing merges onto nothing
		return bytes.Contains(content, []byte(naming.AnnotationBehavior))
	})
}

// firstError returns the first line of a log's first error, or nil.
func firstError(log *report.Log) error {
	for _, problem := range log.Problems() {
		if problem.Severity == report.Error {
			line, _, _ := strings.Cut(problem.Message, "\n")
			return errors.New(strings.TrimPrefix(problem.At.Field+": "+line, ": "))
		}
	}
	return nil
}
