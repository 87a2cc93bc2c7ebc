package refs

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
)

// A nameList is the resourceNames of one rule. One entry there can mean several
// objects: a ConfigMap and a Secret, or one in each namespace. So its references
// collect what they are set to, and the list is written anew from that.
type nameList struct {
	at    path
	found []string
	// keepPlain means that the rule is about other resources too, which still
	// go by the plain name.
	keepPlain bool
	// renamed holds the new names of each entry, by its index in found.
	renamed map[int][]string
}

// resourceName keeps an entry of resourceNames if its rule is about the kind.
func resourceName(w *walker, ref *Ref) bool {
	list, policyRule := w.up(1), w.up(2)
	groups, resources := texts(node.Get(policyRule, "apiGroups")), texts(node.Get(policyRule, "resources"))
	resource := "secrets"
	if ref.Kind == naming.ConfigMap {
		resource = "configmaps"
	}
	if !containsAny(groups, "", "*") || !containsAny(resources, resource, "*", "*/*") {
		return false
	}
	aboutOthers := slices.ContainsFunc(resources, func(other string) bool { return other != resource })
	if !aboutOthers && ref.Scope == Same {
		return true // The entry means one object, like any other reference.
	}
	if w.list == nil || !slices.Equal(w.list.at, w.path[:len(w.path)-1]) {
		w.list = newNameList(ref.path[:len(ref.path)-1], list, aboutOthers)
	}
	ref.list, ref.Several = w.list, true
	return true
}

func newNameList(at path, list *yaml.Node, keepPlain bool) *nameList {
	l := &nameList{at: at, keepPlain: keepPlain, renamed: map[int][]string{}}
	for _, item := range list.Content {
		l.found = append(l.found, node.Text(item))
	}
	return l
}

func (l *nameList) rename(index int, newName string) {
	if !slices.Contains(l.renamed[index], newName) {
		l.renamed[index] = append(l.renamed[index], newName)
	}
}

// WriteLists puts into doc the names that Set has given to references with Several.
// Writing a list once, and not for each of its names, keeps a long one cheap.
func (f Found) WriteLists(doc *yaml.Node) {
	var last *nameList
	for _, ref := range f.Refs {
		if ref.list != nil && ref.list != last && len(ref.list.renamed) > 0 {
			last = ref.list
			last.write(doc)
		}
	}
}

func (l *nameList) write(doc *yaml.Node) {
	list, _ := l.at.lookUp(doc)
	names := l.names()
	if len(node.Items(list)) > 0 && !slices.EqualFunc(list.Content, names, func(n *yaml.Node, name string) bool { return node.Text(n) == name }) {
		writeNames(doc, l.at.own(doc), names)
	}
}

// names returns what the list should hold. Entries that are right keep their
// places, so a second run changes nothing.
func (l *nameList) names() []string {
	wanted := map[string]bool{}
	for _, newNames := range l.renamed {
		for _, name := range newNames {
			wanted[name] = true
		}
	}
	stays, listed := make([]bool, len(l.found)), map[string]bool{}
	for i, name := range l.found {
		newNames := l.renamed[i]
		stays[i] = len(newNames) == 0 || wanted[name] || l.keepPlain && !isGenerationOf(name, newNames[0])
		listed[name] = listed[name] || stays[i]
	}
	var names []string
	for i, name := range l.found {
		if stays[i] {
			names = append(names, name)
		}
		for _, newName := range l.renamed[i] {
			if !listed[newName] {
				names, listed[newName] = append(names, newName), true
			}
		}
	}
	return names
}

// isGenerationOf reports whether name has a hash, and differs from other only in that.
func isGenerationOf(name, other string) bool {
	plain, _, hashed := naming.Split(name)
	otherPlain, _, _ := naming.Split(other)
	return hashed && (plain == other || plain == otherPlain)
}

// writeNames makes a list hold names. A new name takes over the entry that
// stood in its place, with its quotes and comments, if that one is leaving.
func writeNames(doc, list *yaml.Node, names []string) {
	wanted := make(map[string]bool, len(names))
	for _, name := range names {
		wanted[name] = true
	}
	staying := map[string][]*yaml.Node{}
	var leaving []*yaml.Node
	for _, item := range list.Content {
		if name := node.Text(item); wanted[name] {
			staying[name] = append(staying[name], item)
			continue
		}
		handOver(doc, item)
		leaving = append(leaving, item)
	}
	quotes := node.Resolve(list.Content[0]).Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	list.Content = make([]*yaml.Node, len(names))
	for i, name := range names {
		if same := staying[name]; len(same) > 0 {
			list.Content[i], staying[name] = same[0], same[1:]
			continue
		}
		item := &yaml.Node{Kind: yaml.ScalarNode, Style: quotes}
		if len(leaving) > 0 {
			item, leaving = leaving[0], leaving[1:]
		}
		if item.Kind == yaml.AliasNode {
			expand(item)
		}
		setText(item, name)
		list.Content[i] = item
	}
}

func texts(list *yaml.Node) []string {
	var all []string
	for _, item := range node.Items(list) {
		all = append(all, node.Text(item))
	}
	return all
}

func containsAny(list []string, wanted ...string) bool {
	return slices.ContainsFunc(list, func(s string) bool { return slices.Contains(wanted, s) })
}
