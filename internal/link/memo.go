package link

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/report"
)

// memoAnnotation holds a JSON list of memos.
const memoAnnotation = "mintage.dev/placeholders"

// memo remembers, in place, where a placeholder was. It holds nothing of the
// string around it, which may be secret. Packages keep these, so the fields are fixed.
type memo struct {
	Path   string `json:"path"`
	Offset int    `json:"offset"`
	Object string `json:"object"`
	Name   string `json:"name"`
}

func (u *user) remember(memos []memo, wanted bool) {
	if !wanted || len(memos) == 0 {
		u.RemoveAnnotation(memoAnnotation)
		return
	}
	slices.SortStableFunc(memos, func(a, b memo) int { return strings.Compare(a.Path, b.Path) })
	encoded, _ := json.Marshal(memos) // strings and numbers always encode.
	if u.Annotation(memoAnnotation) != string(encoded) {
		u.SetAnnotation(memoAnnotation, string(encoded))
		u.Field("metadata", "annotations", memoAnnotation).Style = yaml.SingleQuotedStyle
	}
}

// recallSpots adds to spots the placeholders that earlier runs filled. One whose
// name the user has since removed is forgotten.
func (u *user) recallSpots(spots []spot) []spot {
	text := u.Annotation(memoAnnotation)
	if text == "" {
		return spots
	}
	var memos []memo
	if json.Unmarshal([]byte(text), &memos) != nil {
		u.damagedMemo = true
		return spots
	}
	recalled := recollection(spots)
	// Names that have not moved are matched first, so that no other memo takes them.
	memos = slices.DeleteFunc(memos, func(m memo) bool {
		ref, ok := refs.At(u.Doc, m.Path)
		return ok && recalled.claim(ref, m, m.Offset)
	})
	for _, m := range memos {
		recalled.search(u, m)
	}
	return recalled
}

// recollection is the spots found so far.
type recollection []spot

// search finds a name whose string was edited or has moved.
func (c *recollection) search(u *user, m memo) {
	_, plain, _ := parseTarget(m.Object)
	for _, near := range []bool{true, false} {
		for path, text := range scalarsOf(u.Doc) {
			// A suffix makes a name unmistakable. A plain one is sought in its own list only.
			if near != (path == m.Path) || m.Name == plain && listOf(path) != listOf(m.Path) || !strings.Contains(text, m.Name) || u.isNoSpot(path) {
				continue
			}
			ref, ok := refs.At(u.Doc, path)
			// From the end, since in --name=name the value comes last.
			for offset := strings.LastIndex(text, m.Name); ok && offset >= 0; offset = strings.LastIndex(text[:offset], m.Name) {
				if c.claim(ref, m, offset) {
					return
				}
			}
		}
	}
}

// claim takes the name at an offset for a memo's, if it is there and is free.
func (c *recollection) claim(ref refs.Ref, m memo, offset int) bool {
	kind, name, ok := parseTarget(m.Object)
	text, end := ref.Value(), offset+len(m.Name)
	if !ok || m.Name == "" || offset < 0 || offset > len(text) || !strings.HasPrefix(text[offset:], m.Name) {
		return false
	}
	// The user may have written a later generation there, or a merge has.
	if longer := end + naming.SuffixLength; m.Name == name && longer <= len(text) {
		if _, _, ok := naming.Split(text[offset:longer]); ok {
			end = longer
		}
	}
	i := slices.IndexFunc(*c, func(s spot) bool { return s.ref.Path() == ref.Path() })
	if i < 0 {
		i, *c = len(*c), append(*c, spot{ref: ref})
	}
	s := &(*c)[i]
	if slices.ContainsFunc(s.placeholders, func(p placeholder) bool { return p.start < end && offset < p.end }) {
		return false
	}
	s.placeholders = append(s.placeholders, placeholder{offset, end, kind, name, true})
	slices.SortFunc(s.placeholders, func(a, b placeholder) int { return a.start - b.start })
	return true
}

// isNoSpot reports whether a field holds a name for another reason.
func (u *user) isNoSpot(path string) bool {
	if key, ok := strings.CutPrefix(path, `metadata.annotations["`); ok && (strings.HasPrefix(key, "mintage.dev/") || naming.IsProvenance(key)) {
		return true
	}
	field, _, _ := strings.Cut(strings.ReplaceAll(path, "[", "."), ".")
	return u.HoldsData() && (field == "spec" || slices.Contains(input.DataFields, field)) ||
		slices.ContainsFunc(u.found.Refs, func(ref refs.Ref) bool { return ref.Path() == path })
}

// listOf returns a path less its last index.
func listOf(path string) string { return strings.TrimRight(path, "0123456789]") }

// scalarsOf yields every scalar below n, with its field path.
func scalarsOf(n *yaml.Node) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) { walkScalars(n, report.Place{}, yield) }
}

func walkScalars(n *yaml.Node, at report.Place, yield func(path, text string) bool) bool {
	switch n = node.Resolve(n); n.Kind {
	case yaml.ScalarNode:
		return yield(at.Field, n.Value)
	case yaml.SequenceNode:
		for i, item := range n.Content {
			if !walkScalars(item, at.Index(i), yield) {
				return false
			}
		}
	default:
		for key, value := range node.Fields(n) {
			if !walkScalars(value, at.Child(key), yield) {
				return false
			}
		}
	}
	return true
}
