package function

import (
	"os"
	"path/filepath"
	"slices"

	"mintage.dev/mintage/generators"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
)

// config is a config that this run carries out.
type config struct {
	*spec.Config
	source *resource
	// owner is the config's name in the objects that it makes.
	owner string
	// arguments says that it was given as key-value arguments, which no file holds.
	arguments bool
}

// generator is an entry of a config.
type generator struct {
	*spec.Generator
	Dir    string
	config *config
	// namespace is where its object goes. The store knows it by the one written.
	namespace string
}

// decode reads the items, the configs and the environment.
func (r *run) decode() {
	r.readItems()
	r.mode = readMode(r.job.Sys, r.log)
	r.files = generators.OpenFiles(r.job.RootDir(), r.missingFileHint())

	for _, res := range r.chooseConfigs() {
		r.addConfig(res)
	}
	r.refuseNamesakes()
	r.settle()
	r.setAsideSources()
}

// chooseConfigs returns the configs to run, each once.
func (r *run) chooseConfigs() []*resource {
	var chosen []*resource
	wanted := func(res *resource) bool { return r.host.IsRender() || res.pkg == "." }

	if own := r.functionConfig(); own != nil {
		chosen = append(chosen, own)
		wanted = func(res *resource) bool {
			return own.Kind == spec.KindMintage && res.Kind != spec.KindMintage && res.pkg == "."
		}
	}
	for _, res := range r.resources {
		if res.role == roleConfig && wanted(res) {
			chosen = append(chosen, res)
		}
	}
	for _, res := range r.extraResources() {
		if res.role == roleConfig {
			chosen = append(chosen, res)
		}
	}
	return chosen
}

// functionConfig returns the function's config, or nil if it has none.
func (r *run) functionConfig() *resource {
	if r.job.FunctionConfig.IsNilOrEmpty() {
		return nil
	}
	own := newResource(r.job.FunctionConfig.YNode())
	own.file = ""
	if isArguments(own) && len(node.StringMap(node.Get(own.doc, "data"))) == 0 {
		return nil
	}
	i := slices.IndexFunc(r.resources, func(res *resource) bool { return res.pkg == "." && res.Resource == own.Resource })
	switch {
	case i < 0:
	case r.kptFolder != "":
		// Earlier steps of the pipeline may have edited it, and the next render
		// will read what they left.
		return r.resources[i]
	default:
		own.file = r.resources[i].file
	}
	return own
}

// isArguments reports whether a function config is kpt's key-value arguments.
func isArguments(res *resource) bool { return res.holdsData() && res.Kind == naming.ConfigMap }

func (r *run) extraResources() []*resource {
	var extra []*resource
	for _, item := range r.job.Configs {
		res := newResource(item.YNode())
		res.outside = true
		if res.file != "" {
			res.line = res.doc.Line
		}
		extra = append(extra, res)
	}
	return extra
}

func (r *run) addConfig(res *resource) {
	c := &config{source: res, arguments: isArguments(res)}
	written := res.asWritten()
	at := report.Place{File: res.file, Line: res.line}
	switch {
	case c.arguments:
		c.Config = spec.FromArguments(written, at, r.log)
	case res.role == roleConfig:
		c.Config = spec.Decode(written, at, r.log)
	default:
		r.log.Errorf(res.at(), "this is no config of Mintage's; use apiVersion %s with kind %s, %s or %s",
			spec.APIVersion, spec.KindMintage, spec.KindSecretGenerator, spec.KindConfigMapGenerator)
	}
	if c.Config == nil {
		return
	}
	c.owner = ownerName(c.Kind, c.Namespace, c.Name)
	r.configs = append(r.configs, c)

	dir := r.sourceDir(res)
	for _, g := range c.Generators {
		namespace := g.Namespace
		if written != res.doc && effective(namespace) == effective(c.Namespace) {
			namespace = res.Namespace // kustomize has moved the config, and its users with it
		}
		r.generators = append(r.generators, &generator{Generator: g, Dir: dir, config: c, namespace: namespace})
	}
	if r.host.IsKustomize() && !c.Lok8s {
		for _, at := range c.UnquotedNumbers {
			r.log.Warnf(at, "kustomize rewrites unquoted numbers (0755 becomes 493, and 1.10 becomes 1.1); put the value in quotes")
		}
	}
}

// sourceDir returns the folder that a config's paths start from.
func (r *run) sourceDir(res *resource) string {
	if r.host.IsRender() {
		return res.dir()
	}
	// A host's paths start from the package, which need not be the root.
	root, file := r.job.RootDir(), filepath.FromSlash(res.file)
	if r.kptFolder != "" && !r.job.Sys.InImage() {
		if below, err := filepath.Rel(root, r.kptFolder); err == nil && filepath.IsLocal(below) {
			file = filepath.Join(below, file)
		}
	}
	if _, err := os.Stat(filepath.Join(root, file)); err != nil {
		return "."
	}
	if res.file == "" {
		return filepath.ToSlash(filepath.Clean(file))
	}
	return filepath.ToSlash(filepath.Dir(file))
}

// refuseNamesakes fails if two configs of a package have one name. Whenever one
// ran alone, it would take the other's objects for its own, and remove them.
func (r *run) refuseNamesakes() {
	if !r.host.InPlace() {
		return
	}
	others := map[configKey][]*resource{}
	for _, res := range r.resources {
		// Single generators of one name make one object, and only kpt runs them apart.
		if res.role == roleConfig && (r.host == job.Kpt || res.Kind == spec.KindMintage) {
			key := configKey{res.pkg, ownerName(res.Kind, res.Namespace, res.Name)}
			others[key] = append(others[key], res)
		}
	}
	for _, c := range r.configs {
		key := configKey{c.source.pkg, c.owner}
		if same := others[key]; len(same) > 1 {
			delete(others, key)
			r.log.Errorf(same[1].atField("metadata.name"), "a config in %s has the same kind and name; rename one", same[0].file)
		}
	}
}

func (g *generator) located() generators.Generator {
	return generators.Generator{Generator: g.Generator, Dir: g.Dir}
}
