package kustomization

import (
	"fmt"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
)

// Options are the flags of "kustomize build". Mintage's own configs need none.
type Options struct {
	// AlphaPlugins lets other functions and plugins run.
	AlphaPlugins bool
	Functions    types.FnPluginLoadingOptions
	Helm         types.HelmConfig
	// LoadAnywhere lets a kustomization read files outside its folder.
	LoadAnywhere bool
	// LocalOnly makes an error of remote bases and files.
	LocalOnly bool
}

func (o Options) forKrusty() *krusty.Options {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // as "kustomize build"
	options.PluginConfig.FnpLoadingOptions, options.PluginConfig.HelmConfig = o.Functions, o.Helm
	if o.AlphaPlugins {
		options.PluginConfig.PluginRestrictions = types.PluginRestrictionsNone
	}
	if o.LoadAnywhere {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	return options
}

// permit fails unless kustomize will run another program's config. Left to
// itself, kustomize skips a function that it may not or cannot run.
func (o Options) permit(config *resource.Resource, function *runtimeutil.FunctionSpec) error {
	name := config.GetKind() + " " + config.GetName()
	isContainer := function != nil && function.Container.Image != ""
	switch {
	case function != nil && !isContainer && function.Exec.Path == "":
		return fmt.Errorf("%s names neither a program nor an image; correct its annotation %s", name, runtimeutil.FunctionAnnotationKey)
	case function != nil && !isContainer && (!o.AlphaPlugins || !o.Functions.EnableExec):
		return fmt.Errorf("%s runs the program %s; if you trust it, add --enable-alpha-plugins --enable-exec", name, function.Exec.Path)
	case !o.AlphaPlugins:
		return fmt.Errorf("%s is for another function or plugin; if you trust it, add --enable-alpha-plugins", name)
	}
	return nil
}
