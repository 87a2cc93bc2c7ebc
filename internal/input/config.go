package input

import (
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/system"
)

// Config is a config that the run carries out.
type Config struct {
	*spec.Config
	Source *Resource
	// Owner is the config's name in the objects that it makes.
	Owner string
	// Dir is the folder that its paths start from.
	Dir string
	// SealDir is that of the config whose seal it follows.
	SealDir string
	// Arguments says that it was given as key-value arguments, which no file holds.
	Arguments bool
}

// configKey identifies a config among nested packages.
type configKey struct{ pkg, owner string }

func (c *Config) key() configKey { return configKey{c.Source.Pkg, c.Owner} }

func keyOf(config *Resource) configKey {
	return configKey{config.Pkg, OwnerName(config.Kind, config.Namespace, config.Name)}
}

// decodeConfigs returns the configs to run, each once.
func (p *Package) decodeConfigs(functionConfig *yaml.RNode, vars *spec.VarSources, log *report.Log) (configs []*Config) {
	add := func(res *Resource) {
		if c := p.decodeConfig(res, vars, log); c != nil {
			configs = append(configs, c)
		}
	}
	wanted := func(res *Resource) bool { return p.Host.IsMintage || res.Pkg == "." }
	if own := p.functionConfig(functionConfig, log); own != nil {
		add(own)
		wanted = func(res *Resource) bool {
			return own.Kind == spec.KindMintage && res.Kind != spec.KindMintage && res.Pkg == "."
		}
	}
	for _, res := range slices.Concat(p.Resources, p.Extra) {
		if res.Role == RoleConfig && (res.Outside || wanted(res)) {
			add(res)
		}
	}
	return configs
}

// functionConfig returns the function's config, or nil if it has none.
func (p *Package) functionConfig(sent *yaml.RNode, log *report.Log) *Resource {
	if sent.IsNilOrEmpty() {
		return nil
	}
	own := NewResource(sent.YNode())
	own.File = ""
	if isArguments(own) && len(node.StringMap(own.Field("data"))) == 0 {
		return nil
	}
	i := slices.IndexFunc(p.Resources, func(res *Resource) bool { return res.Pkg == "." && res.Resource == own.Resource })
	switch {
	case i < 0 && p.Host.RunsConfigsApart && !p.Host.RunsPipeline && own.Role == RoleConfig && host.IsFromKpt(sent) && !log.Failed():
		own.File = p.findConfigFile(own, log)
	case i < 0:
	case p.Host.RunsPipeline:
		// Earlier steps may have edited it, and the next render will read what they left.
		return p.Resources[i]
	default:
		own.File = p.Resources[i].File
	}
	return own
}

// isArguments reports whether a function config is kpt's key-value arguments.
func isArguments(res *Resource) bool { return res.HoldsData() && res.Kind == naming.ConfigMap }

func (p *Package) decodeConfig(res *Resource, vars *spec.VarSources, log *report.Log) *Config {
	c := &Config{Source: res, Dir: p.sourceDir(res), Arguments: isArguments(res)}
	switch at := (report.Place{File: res.File, Line: res.Line}); {
	case c.Arguments:
		c.Config = spec.FromArguments(asWritten(res), at, log)
	case res.Role == RoleConfig:
		c.Config = spec.DecodeWithVars(asWritten(res), at, vars, log)
	default:
		log.Errorf(res.At(), "this is no config of Mintage's; use apiVersion %s with kind %s, %s or %s",
			spec.APIVersion, spec.KindMintage, spec.KindSecretGenerator, spec.KindConfigMapGenerator)
	}
	if c.Config == nil {
		return nil
	}
	c.Owner = OwnerName(c.Kind, c.Namespace, c.Name)
	if p.Host.RewritesYAML && !c.Lok8s {
		for _, at := range c.UnquotedNumbers {
			log.Warnf(at, "kustomize rewrites unquoted numbers (0755 becomes 493, and 1.10 becomes 1.1); put the value in quotes")
		}
	}
	return c
}

// wasRenamed reports whether kustomize has given a resource a prefix or a namespace.
func wasRenamed(res *Resource) bool {
	return res.Annotation(host.PreviousNames) != "" && res.Annotation(host.PreviousNamespaces) != ""
}

// asWritten returns a config as it was before kustomize renamed it, since another
// name or namespace would change its entries in the store.
func asWritten(res *Resource) *yaml.Node {
	if !wasRenamed(res) {
		return res.Doc
	}
	doc := node.Copy(res.Doc)
	node.SetText(doc, res.ListAnnotation(host.PreviousNames)[0], "metadata", "name")
	if namespace := res.ListAnnotation(host.PreviousNamespaces)[0]; namespace == DefaultNamespace {
		node.Delete(doc, "metadata", "namespace")
	} else {
		node.SetText(doc, namespace, "metadata", "namespace")
	}
	return doc
}

// sourceDir returns the folder that a config's paths start from.
func (p *Package) sourceDir(res *Resource) string {
	if p.Host.IsMintage {
		return res.Dir()
	}
	// A host's paths start from the package, which need not be the root.
	file := filepath.FromSlash(res.File)
	if below, inside := system.Below(p.Root, p.Folder); inside {
		file = filepath.Join(below, file)
	}
	if _, err := os.Stat(filepath.Join(p.Root, file)); err != nil {
		return "."
	}
	if res.File == "" {
		return filepath.ToSlash(filepath.Clean(file))
	}
	return filepath.ToSlash(filepath.Dir(file))
}

// refuseNamesakes fails if two configs of a package have one name. Whenever one
// ran alone, it would take the other's objects for its own, and remove them.
func (p *Package) refuseNamesakes(configs []*Config, log *report.Log) {
	if !p.Host.WritesBack {
		return
	}
	namesakes := map[configKey][]*Resource{}
	for _, res := range p.Resources {
		// Single generators of one name that run together make one object.
		if res.Role == RoleConfig && (p.Host.RunsConfigsApart || res.Kind == spec.KindMintage) {
			namesakes[keyOf(res)] = append(namesakes[keyOf(res)], res)
		}
	}
	for _, c := range configs {
		if same := namesakes[c.key()]; len(same) > 1 {
			log.Errorf(same[1].AtField("metadata.name"), "a config in %s has the same kind and name; rename one", same[0].File)
		}
	}
}
