package spec

import (
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

const (
	group     = "mintage.dev"
	kindStore = "Store"
)

// IsConfig reports whether doc is meant as a config. That is anything in our
// group but a Store, so that a mistyped kind or version gets Decode's error.
func IsConfig(doc *yaml.Node) bool {
	apiVersion := node.Text(doc, "apiVersion")
	if apiVersion == Lok8sAPIVersion {
		return node.Text(doc, "kind") == KindSecret
	}
	docGroup, _, _ := strings.Cut(apiVersion, "/")
	return docGroup == group && node.Text(doc, "kind") != kindStore
}

// Decode reads and checks a config. If anything is wrong it logs every problem
// and returns nil. The place gives doc's file and line; Decode adds the rest.
//
// Variables are not filled in, so the result is not for making values.
func Decode(doc *yaml.Node, at report.Place, log *report.Log) *Config {
	return DecodeWithVars(doc, at, nil, log)
}

// DecodeWithVars is Decode for a run: it fills in the config's variables.
func DecodeWithVars(doc *yaml.Node, at report.Place, vars *VarSources, log *report.Log) *Config {
	v := value{&decoder{log: log, vars: variables{sources: vars}}, node.Resolve(doc), at}
	v.at.Resource = identify(v)
	return decodeAs(v, v.at.Resource.APIVersion, v.at.Resource.Kind)
}

func identify(v value) report.Resource {
	meta := v.peek("metadata")
	return report.Resource{
		APIVersion: v.peekText("apiVersion"),
		Kind:       v.peekText("kind"),
		Name:       meta.peekText("name"),
		Namespace:  meta.peekText("namespace"),
	}
}

func decodeAs(v value, apiVersion, kindName string) *Config {
	i := slices.IndexFunc(kinds(), func(k kind) bool { return k.name == kindName })
	if i < 0 || kindName == KindSecret && apiVersion == APIVersion {
		v.peek("kind").errorf("unknown kind; %s", suggestKind(kindName))
		return nil
	}
	var doc document
	v.readVars()
	v.lok8s = kindName == KindSecret
	kinds()[i].shape().read(v, &doc)
	config := doc.config(v, kindName)
	if v.errors > 0 {
		return nil
	}
	return config
}

func suggestKind(name string) string {
	if name == KindSecret || name == KindConfigMap {
		name += "Generator"
	}
	return suggest(name, []string{KindMintage, KindSecretGenerator, KindConfigMapGenerator})
}

// kind is a kind of config. Its shape is built on first use.
type kind struct {
	name  string
	shape func() shape[document]
}

var kinds = sync.OnceValue(func() []kind {
	define := func(apiVersion, name string, body func() object[document]) kind {
		return kind{name, sync.OnceValue(func() shape[document] {
			o := body()
			o.fields = slices.Concat(headerFields(apiVersion, name), o.fields, varsFields(),
				embedded(settingsFields(), func(d *document) *Settings { return &d.settings }))
			return o.shape()
		})}
	}
	single := func(kind string) func() object[document] {
		return func() object[document] { return singleBody(kind) }
	}
	return []kind{
		define(APIVersion, KindMintage, mintageBody),
		define(APIVersion, KindSecretGenerator, single(KindSecret)),
		define(APIVersion, KindConfigMapGenerator, single(KindConfigMap)),
		define(Lok8sAPIVersion, KindSecret, single(KindSecret)),
	}
})
