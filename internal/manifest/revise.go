package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest/syntax"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/text"
)

// revised returns the bytes with which a file holds items: its own if none of
// them changed, and none if nothing is left in it.
func (f *file) revised(items []*yaml.Node) ([]byte, error) {
	if f.isEncodingOf(items) {
		return f.data, nil
	}
	decoded, err := text.Decode(f.data)
	if err != nil {
		return nil, err
	}
	// Parsed anew, because the run has edited the nodes that it was given.
	docs, err := syntax.Parse(text.UnixLines(decoded))
	if err != nil {
		return nil, err
	}
	members := slices.DeleteFunc(membersOf(docs), func(m member) bool { return !m.isItemOf(f.path) })
	seated, added := f.seat(members, items)

	changes := map[*yaml.Node]*yaml.Node{}
	for i, m := range members {
		if seated[i] == nil {
			changes[m.node] = nil
		} else if wanted := m.asWritten(seated[i]); !node.Equal(m.node, wanted) && !m.differsOnlyInLocation(wanted) {
			changes[m.node] = wanted
		}
	}
	if len(changes) == 0 && len(added) == 0 {
		return f.data, nil
	}
	if len(added) > 0 && slices.ContainsFunc(members, member.isSignedWhole) {
		return nil, errors.New("it is encrypted with SOPS, and a new resource would break its MAC, so that it no longer opens; render its folder instead")
	}
	roots := make([]*yaml.Node, len(docs))
	for i, doc := range docs {
		if doc.Root != nil {
			roots[i] = rootMember(doc.Root).changed(changes)
		}
	}
	for _, item := range added {
		roots = append(roots, withoutAnnotations(item, isLocation))
	}
	edited, err := syntax.Revise(docs, roots, strings.EqualFold(path.Ext(f.path), ".json"))
	if err != nil || edited == "" {
		return nil, err
	}
	return text.EncodeLike(f.data, text.RestoreLines(edited, decoded)), nil
}

// isEncodingOf reports whether the file is just what would be written anew. Generated
// files mostly are, and then need no second parse.
func (f *file) isEncodingOf(items []*yaml.Node) bool {
	if len(items) != 1 || len(f.items) != 1 {
		return false
	}
	encoded, err := syntax.AppendDocument(make([]byte, 0, len(f.data)), withoutAnnotations(items[0], isLocation))
	return err == nil && bytes.Equal(encoded, f.data)
}

func (m member) isSignedWhole() bool {
	return node.Get(m.node, "sops", "mac") != nil && node.Text(m.node, "sops", "mac_only_encrypted") != "true"
}

// seat says which item takes the place of each member, and which are left over.
// An item's own place comes first, then the one that its index names, then any
// that a resource of its kind has left.
func (f *file) seat(members []member, items []*yaml.Node) (seated, added []*yaml.Node) {
	seated, added = make([]*yaml.Node, len(members)), slices.Clone(items)
	byIndex := func(suits func(item *yaml.Node, i int) bool) {
		added = slices.DeleteFunc(added, func(item *yaml.Node) bool {
			_, i := locationOf(item)
			free := 0 <= i && i < len(seated) && seated[i] == nil && suits(item, i)
			if free {
				seated[i] = item
			}
			return free
		})
	}
	byIndex(func(item *yaml.Node, i int) bool {
		return item == f.items[i] || identify(item) == identify(members[i].node)
	})
	byIndex(func(item *yaml.Node, i int) bool { return node.Text(item, "kind") == members[i].kind })

	vacant := map[string][]int{}
	for i, m := range members {
		if seated[i] == nil {
			vacant[m.kind] = append(vacant[m.kind], i)
		}
	}
	slices.SortStableFunc(added, func(a, b *yaml.Node) int { return cmp.Compare(rank(a), rank(b)) })
	return seated, slices.DeleteFunc(added, func(item *yaml.Node) bool {
		kind := node.Text(item, "kind")
		places := vacant[kind]
		if len(places) > 0 {
			seated[places[0]], vacant[kind] = item, places[1:]
		}
		return len(places) > 0
	})
}

func rank(item *yaml.Node) int {
	if _, index := locationOf(item); index >= 0 {
		return index
	}
	return math.MaxInt
}

// asWritten takes from an item what loading added to m.
func (m member) asWritten(item *yaml.Node) *yaml.Node {
	bare := withoutAnnotations(item, isLocation)
	metadata, annotations := node.Get(m.node, "metadata"), annotationsOf(m.node)
	switch {
	case isEmpty(metadata) && node.Get(bare, "metadata") == nil:
		bare = with(item, "metadata", metadata)
	case isEmpty(annotations) && annotationsOf(bare) == nil && annotationsOf(item) != nil:
		bare = with(item, "metadata", with(node.Get(item, "metadata"), "annotations", annotations))
	}
	if node.Get(m.node, "kind") == nil {
		bare = with(with(bare, "apiVersion", nil), "kind", nil)
	}
	return bare
}

func isEmpty(n *yaml.Node) bool { return n != nil && len(n.Content) == 0 }

// differsOnlyInLocation is for a file in which another tool left its location
// annotations. Those are no reason to rewrite it.
func (m member) differsOnlyInLocation(wanted *yaml.Node) bool {
	bare := withoutAnnotations(m.node, isLocation)
	return bare != m.node && node.Equal(bare, wanted)
}

// changed returns what m becomes: itself, another node, or nil if it goes.
func (m member) changed(changes map[*yaml.Node]*yaml.Node) *yaml.Node {
	if wanted, found := changes[m.node]; found {
		return wanted
	}
	items, _ := m.items()
	var kept []*yaml.Node
	same := true
	for _, item := range items {
		wanted := item.changed(changes)
		if same = same && wanted == item.node; wanted != nil {
			kept = append(kept, wanted)
		}
	}
	switch {
	case same:
		return m.node
	case len(kept) == 0:
		return nil
	}
	list := *node.Get(m.node, "items")
	list.Content = kept
	return with(m.node, "items", &list)
}
