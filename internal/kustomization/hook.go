package kustomization

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	_ "unsafe" // for go:linkname

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// builtinPlugins is kustomize's table of the plugins that it runs in process.
// Its API has no way to add one, and the way that it does offer, a program to
// start, could not share a store's uncommitted values with the rest of a build.
// If a release of kustomize moves the table, every test of this package fails.
//
//go:linkname builtinPlugins sigs.k8s.io/kustomize/api/internal/plugins/builtinhelpers.GeneratorFactories
var builtinPlugins map[int]func() resmap.GeneratorPlugin

// unknownKind is the row that kustomize consults for a kind that it doesn't know.
const unknownKind = 0

const hookKind = "MintageHook"

// kustomizeInUse is held for a whole build. Both the table and kustomize's
// OpenAPI schema are global.
var kustomizeInUse sync.Mutex

// A hook is Go code that kustomize calls as a generator or a transformer. The
// folder is that of the kustomization which lists it.
type hook struct {
	generate  func(folder string) (resmap.ResMap, error)
	transform func(folder string, resources resmap.ResMap) error
}

// hooks are the hooks of one build.
type hooks struct{ byName map[string]hook }

// install makes kustomize call these hooks, until uninstall is called.
func (h *hooks) install() (uninstall func()) {
	kustomizeInUse.Lock()
	h.byName = map[string]hook{}
	builtinPlugins[unknownKind] = func() resmap.GeneratorPlugin { return &hookPlugin{hooks: h} }
	return func() {
		delete(builtinPlugins, unknownKind)
		kustomizeInUse.Unlock()
	}
}

// add returns the plugin config by which a kustomization calls a hook.
func (h *hooks) add(code hook) *yaml.RNode {
	name := "hook-" + strconv.Itoa(len(h.byName))
	h.byName[name] = code
	return yaml.MustParse(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}}", konfig.BuiltinPluginApiVersion, hookKind, name))
}

// forgetHooks takes the hooks out of the history that buildMetadata asks for.
func forgetHooks(resources resmap.ResMap) error {
	isHook := func(o *resource.Origin) bool { return o != nil && o.ConfiguredBy.Kind == hookKind }
	for _, res := range resources.Resources() {
		origin, _ := res.GetOrigin() // kustomize has read both before
		history, _ := res.GetTransformations()
		err := res.ClearTransformations()
		if isHook(origin) {
			err = errors.Join(err, res.SetOrigin(nil))
		}
		for _, step := range slices.DeleteFunc(history, isHook) {
			err = errors.Join(err, res.AddTransformation(step))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// hookPlugin is a hook in the form of kustomize's plugins.
type hookPlugin struct {
	hooks  *hooks
	hook   hook
	folder string
}

func (p *hookPlugin) Config(helpers *resmap.PluginHelpers, config []byte) error {
	doc, err := yaml.Parse(string(config))
	if err != nil {
		return err
	}
	code, ok := p.hooks.byName[doc.GetName()]
	if !ok || doc.GetKind() != hookKind {
		return fmt.Errorf("kustomize has no builtin plugin called %s", doc.GetKind())
	}
	p.hook, p.folder = code, helpers.Loader().Root()
	return nil
}

func (p *hookPlugin) Generate() (resmap.ResMap, error) { return p.hook.generate(p.folder) }

func (p *hookPlugin) Transform(resources resmap.ResMap) error {
	if p.hook.transform == nil {
		return errors.New("a generator's config is listed as a transformer")
	}
	return p.hook.transform(p.folder, resources)
}
