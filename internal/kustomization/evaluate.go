package kustomization

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/spec"
)

// Is reports whether a folder holds a kustomization.
func Is(folder string) bool { return host.KustomizationIn(folder) != "" }

// A call is one run of Mintage that a build asks for.
type call struct {
	// folder is that of the kustomization which lists the config.
	folder string
	// config is nil for the run that finishes the build.
	config *yaml.RNode
	// function is what the config's annotation says, or nil.
	function *runtimeutil.FunctionSpec
	// generates says that the run gets no items, and returns only new ones.
	generates bool
	items     []*yaml.RNode
	// further are configs that run as well.
	further []*yaml.RNode
	// isLast says that the run ends the build.
	isLast bool
}

// evaluation is one build of a kustomization, with Mintage's part left to run.
type evaluation struct {
	options Options
	run     func(call) ([]*yaml.RNode, error)
	// further are configs from outside the kustomization, for the last run.
	further []*yaml.RNode
	// draft, if set, is built in place of the files on disk.
	draft *Draft

	hooks hooks
	disk  detouredDisk
	// configs are the configs that plugin lists have named so far.
	configs []*yaml.RNode
	// failure is a hook's error, which is clearer without kustomize's wrappings.
	failure error
}

// build returns the objects that "kustomize build" would print.
func (e *evaluation) build(folder string) (items []*yaml.RNode, err error) {
	defer e.hooks.install()()
	defer func() {
		if fault := recover(); fault != nil { // kustomize panics on some malformed resources
			items, err = nil, explain(fmt.Errorf("kustomize failed: %v", fault))
		}
	}()
	e.disk = detouredDisk{FileSystem: filesys.MakeFsOnDisk(), review: e.reviewHook}
	if e.options.LocalOnly {
		e.disk.refuse = e.fail
	}
	if e.draft != nil {
		e.disk.FileSystem = e.draft.Disk
	}

	resources, err := krusty.MakeKustomizer(e.options.forKrusty()).Run(&e.disk, folder)
	switch {
	case e.failure != nil:
		return nil, e.failure
	case err != nil:
		return nil, explain(err)
	}
	if len(e.disk.outermost.BuildMetadata) > 0 {
		if err := forgetHooks(resources); err != nil {
			return nil, err
		}
	}
	return asPrinted(resources.Resources())
}

// fail remembers the error of a hook.
func (e *evaluation) fail(err error) error {
	if e.failure == nil {
		e.failure = err
	}
	return err
}

// reviewHook returns the hook that goes through one list of plugins. It puts a
// hook in place of each of Mintage's configs.
func (e *evaluation) reviewHook(isLast bool) string {
	return e.hooks.add(hook{transform: func(_ string, list resmap.ResMap) error {
		endsWithMintage := false
		for i, config := range list.Resources() {
			var err error
			if endsWithMintage, err = e.review(config, isLast && i == list.Size()-1); err != nil {
				return e.fail(err)
			}
		}
		if !isLast || endsWithMintage || e.draft != nil && !e.draft.Finish {
			return nil
		}
		return list.Append(&resource.Resource{RNode: *e.hooks.add(hook{transform: e.finish})})
	}}).MustString()
}

func (e *evaluation) review(config *resource.Resource, isLast bool) (isMintage bool, err error) {
	if origin, _ := config.GetOrigin(); origin != nil {
		origin.Path = withoutDetours(origin.Path)
		if err := config.SetOrigin(origin); err != nil {
			return false, err
		}
	}
	if config.GetApiVersion() == konfig.BuiltinPluginApiVersion {
		return false, nil
	}
	if e.draft != nil {
		if generate := e.draft.StandIn(config.Copy()); generate != nil {
			config.RNode = *e.hooks.add(hook{generate: e.generatorHook(generate, nil)})
			return false, nil
		}
	}
	function, err := runtimeutil.GetFunctionSpec(&config.RNode)
	if err != nil {
		return false, fmt.Errorf("%s %s: %w", config.GetKind(), config.GetName(), err)
	}
	if !spec.IsConfig(config.YNode()) && (config.GetKind() != naming.ConfigMap || !namesMintage(function)) {
		return false, e.options.permit(config, function)
	}

	origin, err := resource.OriginFromCustomPlugin(config)
	if err != nil {
		return false, err
	}
	c := call{function: function, isLast: isLast}
	if c.config, err = reprint(config); err != nil {
		return false, err
	}
	if isLast {
		c.further = e.further
	}
	e.configs = append(e.configs, c.config)
	config.RNode = *e.hooks.add(e.hookFor(c, origin))
	return true, nil
}

// namesMintage reports whether a function's program or image goes by Mintage's name.
func namesMintage(function *runtimeutil.FunctionSpec) bool {
	return function != nil && strings.Contains(path.Base(function.Container.Image)+filepath.Base(function.Exec.Path), "mintage")
}

// hookFor returns the hook that runs a config. The origin is nil unless the
// kustomization asks for buildMetadata.
func (e *evaluation) hookFor(c call, origin *resource.Origin) hook {
	return hook{
		generate: e.generatorHook(func(folder string) ([]*yaml.RNode, error) {
			c.folder, c.generates = folder, true
			return e.run(c)
		}, origin),
		transform: func(folder string, resources resmap.ResMap) error {
			c.folder = folder
			if err := e.transform(c, resources); err != nil || origin == nil {
				return err
			}
			return resources.AddTransformerAnnotation(origin)
		},
	}
}

func (e *evaluation) generatorHook(generate Generator, origin *resource.Origin) func(string) (resmap.ResMap, error) {
	return func(folder string) (resmap.ResMap, error) {
		items, err := generate(folder)
		if err != nil {
			return nil, e.fail(err)
		}
		made, err := asGenerated(items)
		if err != nil {
			return nil, err
		}
		return made, made.AddOriginAnnotation(origin)
	}
}

func (e *evaluation) transform(c call, resources resmap.ResMap) (err error) {
	if c.items, err = lend(resources); err != nil {
		return err
	}
	items, err := e.run(c)
	if err != nil {
		return e.fail(err)
	}
	return takeBack(resources, items)
}

// finish is the transformer that ends a build whose own last one is not Mintage.
func (e *evaluation) finish(folder string, resources resmap.ResMap) error {
	for _, res := range resources.Resources() {
		// A config may be listed as a resource too, and must not run twice.
		if spec.IsConfig(res.YNode()) && slices.ContainsFunc(e.configs, func(ran *yaml.RNode) bool {
			return ran.GetKind() == res.GetKind() && ran.GetName() == res.OrgId().Name
		}) {
			if err := resources.Remove(res.CurId()); err != nil {
				return err
			}
		}
	}
	return e.transform(call{folder: folder, isLast: true, further: append(linkSettings(e.configs), e.further...)}, resources)
}
