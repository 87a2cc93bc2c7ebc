package link

import (
	"slices"
	"sort"
	"strings"

	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/refs"
)

const placeholderStart = "$(mintage:"

// spot is a string that holds placeholders, or held them before an earlier run.
type spot struct {
	ref          refs.Ref
	placeholders []placeholder // in order
	malformed    bool
}

// placeholder is a stretch of a spot's string that stands for an object's name.
type placeholder struct {
	start, end int
	kind, name string
	// filled says that an earlier run has put a name there.
	filled bool
}

// add puts a placeholder in its place, unless it overlaps another.
func (s *spot) add(p placeholder) bool {
	i := sort.Search(len(s.placeholders), func(i int) bool { return s.placeholders[i].end > p.start })
	if i < len(s.placeholders) && s.placeholders[i].start < p.end {
		return false
	}
	s.placeholders = slices.Insert(s.placeholders, i, p)
	return true
}

func (u *user) findSpots() {
	for _, ref := range u.found.Placeholders {
		s := u.spotFor(ref)
		placeholders, ok := parsePlaceholders(ref.Value())
		s.placeholders, s.malformed = placeholders, !ok
	}
	u.recallSpots()
}

// spotFor returns the spot of a string, which it adds if there is none yet.
func (u *user) spotFor(ref refs.Ref) *spot {
	path := ref.Path()
	if u.spotAt == nil {
		u.spotAt = map[string]*spot{}
	}
	if u.spotAt[path] == nil {
		u.spotAt[path] = &spot{ref: ref}
		u.spots = append(u.spots, u.spotAt[path])
	}
	return u.spotAt[path]
}

func parsePlaceholders(text string) (found []placeholder, ok bool) {
	for end := 0; ; {
		i := strings.Index(text[end:], placeholderStart)
		if i < 0 {
			return found, true
		}
		start := end + i
		inner, _, closed := strings.Cut(text[start+len(placeholderStart):], ")")
		kind, name, ok := parseTarget(inner)
		if !closed || !ok {
			return nil, false
		}
		end = start + len(placeholderStart) + len(inner) + len(")")
		found = append(found, placeholder{start: start, end: end, kind: kind, name: name})
	}
}

// parseTarget reads configmap/NAME or secret/NAME.
func parseTarget(text string) (kind, name string, ok bool) {
	written, name, _ := strings.Cut(text, "/")
	for _, kind := range []string{naming.ConfigMap, naming.Secret} {
		if strings.EqualFold(written, kind) {
			return kind, name, naming.CheckName(naming.FilledIn(name)) == nil
		}
	}
	return "", "", false
}

// fillSpots replaces placeholders with final names.
func (r rewriter) fillSpots(u *user) {
	if u.damagedMemo {
		r.log.Errorf(u.AtField("metadata").Child("annotations").Child(memoAnnotation),
			"this annotation, which records where placeholders were, is damaged; restore it, or remove it and write the placeholders again")
	}
	var memos []memo
	for _, s := range u.spots {
		if s.malformed {
			r.log.Errorf(u.AtField(s.ref.Path()), "a placeholder is malformed; write $(mintage:configmap/NAME) or $(mintage:secret/NAME)")
			continue
		}
		var filled strings.Builder
		text, end := s.ref.Value(), 0
		for _, p := range s.placeholders {
			filled.WriteString(text[end:p.start])
			name := r.nameFor(u, s.ref, p)
			memos = append(memos, memo{s.ref.Path(), filled.Len(), strings.ToLower(p.kind) + "/" + p.name, name})
			filled.WriteString(name)
			end = p.end
		}
		if filled.WriteString(text[end:]); filled.String() != text {
			s.ref.SetValue(u.Doc, filled.String())
		}
	}
	if u.hasMemo || len(memos) > 0 {
		u.remember(memos, r.host.WritesBack && !u.Made)
	}
}

// nameFor returns the name that a placeholder stands for.
func (r rewriter) nameFor(u *user, ref refs.Ref, p placeholder) string {
	at, old := u.nearby(p.kind, p.name), ref.Value()[p.start:p.end]
	candidates := r.catalog.Lookup(at)
	if len(candidates) == 0 && u.Namespace == "" {
		at = at.Anywhere() // it may be of cluster scope
		candidates = r.catalog.Lookup(at)
	}
	if p.filled {
		at.Name = old
	}
	meant := r.narrow(candidates, u, at)

	switch place := u.AtField(ref.Path()); {
	case len(candidates) == 0 && p.filled:
		u.addStranger(p.kind, old)
		return old
	case len(candidates) == 0:
		r.log.Errorf(place, "a placeholder names %s %s, and there is none in namespace %s; correct the name", p.kind, p.name, u.Home())
		return old
	case len(meant) == 0 || !shareName(meant):
		r.log.Errorf(place, "%s %s could mean %s; write the whole name of one", p.kind, p.name, describeAll(candidates))
		return old
	}
	for _, o := range meant {
		if o.IsGenerated() && o.InOutput() {
			r.graph.add(u, r.objectFor(u, o), ref)
		}
	}
	if meant[0].Fate == lineage.Kept && p.filled {
		return old
	}
	return r.objectFor(u, meant[0]).Name
}
