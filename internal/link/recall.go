package link

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/substring"
)

// recallSpots adds the placeholders that earlier runs filled. One whose name the
// user has since removed is forgotten.
func (u *user) recallSpots() {
	annotation := u.Field("metadata", "annotations", memoAnnotation)
	u.hasMemo = annotation != nil
	text := node.Text(annotation)
	if text == "" {
		return
	}
	var memos []memo
	if json.Unmarshal([]byte(text), &memos) != nil {
		u.damagedMemo = true
		return
	}
	scalars := map[string]refs.Ref{}
	for ref := range refs.Scalars(u.Doc) {
		scalars[ref.Path()] = ref
	}
	// Names that have not moved are matched first, so that no other memo takes them.
	moved := slices.DeleteFunc(memos, func(m memo) bool {
		ref, ok := scalars[m.Path]
		return ok && u.claim(ref, m, m.Offset)
	})
	if len(moved) > 0 {
		search := newSearch(u)
		for _, m := range moved {
			search.find(m)
		}
	}
}

// claim takes the name at an offset for a memo's, if it is there and is free.
func (u *user) claim(ref refs.Ref, m memo, offset int) bool {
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
	return u.spotFor(ref).add(placeholder{offset, end, kind, name, true})
}

// A search finds the names whose strings were edited or have moved.
type search struct {
	user    *user
	scalars []refs.Ref // those that may be spots
	texts   *substring.Index
	sought  map[area]bool
	untried map[area][]substring.Match
}

// An area is where a search looks for an object's name: in one field, in one
// list, or with neither in the whole resource.
type area struct{ object, name, field, list string }

func newSearch(u *user) *search {
	s := &search{user: u, sought: map[area]bool{}, untried: map[area][]substring.Match{}}
	references := map[string]bool{}
	for _, ref := range u.found.Refs {
		references[ref.Path()] = true
	}
	var texts []string
	for ref := range refs.Scalars(u.Doc) {
		if path := ref.Path(); !references[path] && !u.isRecordOrData(path) {
			s.scalars, texts = append(s.scalars, ref), append(texts, ref.Value())
		}
	}
	s.texts = substring.NewIndex(texts)
	return s
}

// find claims the first free place that holds a memo's name.
func (s *search) find(m memo) {
	if whole := (area{object: m.Object, name: m.Name}); !s.sought[whole] {
		s.sought[whole] = true
		matches := s.texts.Find(m.Name, -1)
		// Each string from its end, since in --name=name the value comes last.
		slices.SortFunc(matches, func(a, b substring.Match) int { return cmp.Or(a.Text-b.Text, b.Offset-a.Offset) })
		for _, match := range matches {
			for _, at := range m.areasAround(s.scalars[match.Text].Path()) {
				s.untried[at] = append(s.untried[at], match)
			}
		}
	}
	for _, at := range m.areasAround(m.Path) {
		for len(s.untried[at]) > 0 {
			match := s.untried[at][0]
			s.untried[at] = s.untried[at][1:]
			if s.user.claim(s.scalars[match.Text], m, match.Offset) {
				return
			}
		}
	}
}

// areasAround returns a field, and the area in which the memo's name may have
// moved from it. A suffix makes a name unmistakable. A plain one is sought in
// its own list only.
func (m memo) areasAround(path string) [2]area {
	wide := area{object: m.Object, name: m.Name}
	if _, plain, _ := parseTarget(m.Object); m.Name == plain {
		wide.list = strings.TrimRight(path, "0123456789]")
	}
	return [2]area{{object: m.Object, name: m.Name, field: path}, wide}
}

// isRecordOrData reports whether a field is one that holds no placeholders.
func (u *user) isRecordOrData(path string) bool {
	if key, ok := strings.CutPrefix(path, `metadata.annotations["`); ok && (strings.HasPrefix(key, "mintage.dev/") || naming.IsProvenance(key)) {
		return true
	}
	field, _, _ := strings.Cut(strings.ReplaceAll(path, "[", "."), ".")
	return u.HoldsData() && slices.Contains(input.DataFields, field)
}
