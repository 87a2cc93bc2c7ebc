package spec

import (
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spelling"
)

// FromArguments reads the ConfigMap in which a host passes key=value arguments
// as a single generator. It returns nil if there are none, or after logging
// what is wrong with them.
//
// The arguments are rewritten as the config that they abbreviate, so that both
// obey the same rules. Every place is that of an argument.
func FromArguments(configMap *yaml.Node, at report.Place, log *report.Log) *Config {
	v := value{&decoder{log: log, arguments: map[*yaml.Node]report.Place{}}, node.Resolve(configMap), at}
	v.at.Resource = identify(v)
	data := v.peek("data")
	pairs := data.pairs()
	if len(pairs) == 0 {
		return nil
	}
	a := arguments{data: data, doc: node.Mapping(), mappings: map[string]*yaml.Node{}}
	for _, p := range pairs {
		a.add(p)
	}
	if !a.has("name") {
		data.errorf("the argument name is missing; add name=NAME")
	}
	if !a.has("kind") {
		data.errorf("the argument kind is missing; add kind=Secret or kind=ConfigMap")
	}
	if a.kind == "" || !a.has("name") {
		return nil
	}
	a.kind += "Generator"
	node.Append(a.doc, "apiVersion", node.String(APIVersion))
	node.Append(a.doc, "kind", node.String(a.kind))
	return decodeAs(value{v.decoder, a.doc, data.at}, APIVersion, a.kind)
}

// arguments builds a config from key=value arguments.
type arguments struct {
	data     value
	doc      *yaml.Node
	kind     string
	given    []string              // what was given or likely meant, of kind and name
	mappings map[string]*yaml.Node // those below doc, by path
}

func (a *arguments) has(name string) bool { return slices.Contains(a.given, name) }

// argumentNames is what may stand before an argument's first dot.
var argumentNames = sync.OnceValue(func() []string {
	return slices.Concat([]string{"kind", "name", "namespace", "distribute"},
		namesOf(optionFields()), namesOf(secretFields()), namesOf(sourceFields(bothKinds)), namesOf(sourceFields(secretsOnly)),
		[]string{"behavior", "envFormat", "decrypt"}, namesOf(settingsFields()))
})

func (a *arguments) add(p pair) {
	head, key, dotted := strings.Cut(p.key, ".")
	if !a.admit(p, head) {
		return
	}
	v := a.data.child(p)
	var s string
	if orBlank(text(anything)).read(v, &s); p.repeated {
		v.errorf("the argument is given twice; remove one")
		return
	}
	if head == "kind" && !dotted {
		oneOf(KindSecret, KindConfigMap).read(v, &a.kind)
		return
	}
	if head == "literals" {
		v.noteIfNumber()
	}
	switch form := formOf(head); {
	case form == noShorthand:
		v.errorf("this has no shorthand; write a config file for it")
	case dotted:
		a.addDotted(v, form, head, key, s)
	default:
		a.addPlain(v, form, head, s)
	}
}

// argumentForm is how a field is written as a key=value argument.
type argumentForm int

const (
	scalar         argumentForm = iota // name=value
	listed                             // name=a,b
	keyed                              // name.KEY=value
	keyedOrListed                      // name=a,b or name.KEY=a
	keyedOrDefault                     // name.KEY=value, where ~ is the default
	fielded                            // name.FIELD=value
	noShorthand
)

// listFields are the fields of a fielded argument whose value is a list.
var listFields = []string{"hosts", "organizations", "usages", "namespaces", "keys", "recipients"}

func formOf(name string) argumentForm {
	if i := slices.IndexFunc(sourceTable(), func(r row) bool { return r.name == name }); i >= 0 {
		return sourceTable()[i].argument
	}
	return map[string]argumentForm{
		"recipients": listed, "omit": listed, "labels": keyed, "annotations": keyed, "rotate": keyed,
		"distribute": fielded, "seal": fielded, "references": noShorthand,
	}[name]
}

// admit reports whether an argument is known. One that is not is named only if
// it can't be a stray piece of a password.
func (a *arguments) admit(p pair, head string) bool {
	names := argumentNames()
	meant := spelling.Nearest(head, names)
	if meant == "kind" || meant == "name" {
		a.given = append(a.given, meant)
	}
	showable := isFieldName(head) && !strings.ContainsFunc(p.key, func(r rune) bool {
		return ClassOf(r) == Symbol && !strings.ContainsRune("-_./", r)
	})
	switch hidden := a.data.nameless(p); {
	case !showable || meant == "" && (!isScalar(hidden) || strings.Trim(hidden.node.Value, "=") == ""):
		hidden.errorf("argument %d is not valid; write name=value or source.KEY=value, with a KEY of letters, digits, '-', '_' and '.'", p.number)
	case !slices.Contains(names, head):
		a.data.child(p).errorf("unknown argument; %s", suggest(head, names))
	default:
		return true
	}
	return false
}

func (a *arguments) addPlain(v value, form argumentForm, name, s string) {
	switch {
	case form == listed || form == keyedOrListed:
		a.appendTo(v, name, strings.Split(s, ",")...)
	case form == fielded:
		v.errorf("the argument needs a field; write %s.FIELD=value", name)
	case form != scalar:
		v.errorf("the argument needs a key; write %s.KEY=value", name)
	default:
		a.set(v, node.String(s), pathOf(name)...)
	}
}

func (a *arguments) addDotted(v value, form argumentForm, head, key, s string) {
	switch path := append(pathOf(head), key); {
	case form == scalar || form == listed:
		v.errorf("the argument takes no key; write %s=value", head)
	case form == keyedOrListed:
		a.appendTo(v, head, key+"="+s)
	case form == keyedOrDefault && s == "~":
		a.set(v, node.String(""), path...)
	case form == fielded && slices.Contains(listFields, key):
		a.set(v, &yaml.Node{Kind: yaml.SequenceNode, Content: a.items(v, strings.Split(s, ","))}, path...)
	default:
		a.set(v, node.String(s), path...)
	}
}

// pathOf returns where a config has the field that an argument names.
func pathOf(name string) []string {
	switch {
	case name == "name" || name == "namespace":
		return []string{"metadata", name}
	case slices.Contains(namesOf(optionFields()), name):
		return []string{"options", name}
	}
	return []string{name}
}

// set puts an argument's node at a path. A mapping on the way gets the place of
// the first argument that needs it.
func (a *arguments) set(v value, n *yaml.Node, path ...string) {
	parent, last := a.doc, len(path)-1
	for i, name := range path[:last] {
		id := strings.Join(path[:i+1], ".")
		if a.mappings[id] == nil {
			a.mappings[id] = node.Mapping()
			v.arguments[a.mappings[id]] = v.at
			node.Append(parent, name, a.mappings[id])
		}
		parent = a.mappings[id]
	}
	v.arguments[n] = v.at
	node.Append(parent, path[last], n)
}

func (a *arguments) appendTo(v value, name string, texts ...string) {
	list := node.Get(a.doc, name)
	if list == nil {
		list = &yaml.Node{Kind: yaml.SequenceNode}
		a.set(v, list, name)
	}
	list.Content = append(list.Content, a.items(v, texts)...)
}

func (a *arguments) items(v value, texts []string) []*yaml.Node {
	items := make([]*yaml.Node, len(texts))
	for i, s := range texts {
		items[i] = node.String(s)
		v.arguments[items[i]] = v.at
	}
	return items
}
