package link

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/report"
)

// Stamp records on generated objects who uses them, and on users what they use.
func Stamp(g *Graph, rules input.Provenance, log *report.Log) {
	users := make(map[*input.Resource]*user, len(g.users))
	for _, u := range g.users {
		users[u.Resource] = u
	}
	objects := input.Filter(g.objects, func(o *lineage.Named) bool { return o.IsGenerated() && o.InOutput() })
	report.Each(log, objects, func(o *lineage.Named, log *report.Log) {
		if o.Fate != lineage.Kept {
			stamper{rules, log}.stampObject(o, users[o.Item], g.usersOf[o])
		}
	})

	for _, o := range objects {
		delete(users, o.Item) // it has its marks as a user too
	}
	report.Each(log, g.users, func(u *user, log *report.Log) {
		if s := (stamper{rules, log}); users[u.Resource] != nil {
			s.setMarks(u.Doc, s.marksOfUser(u))
		}
	})
}

type stamper struct {
	input.Provenance
	log *report.Log
}

// stampObject marks a generated object. It may be a user itself: self.
func (s stamper) stampObject(o *lineage.Named, self *user, users []*user) {
	changed := s.setMarks(o.Item.Doc, s.marksOfObject(o, self, users))
	if o.Item.Made || changed && input.IsConfigOwner(o.Owner) {
		sortAnnotations(o.Item.Doc)
	}
	if finishSealedSecret(o, s.log); o.Fate == lineage.Fresh {
		checkAnnotations(o, s.log)
	}
}

// isStamped reports whether an object and its users get provenance. For one that
// this run didn't name, the config that made it has decided.
func (s stamper) isStamped(o *lineage.Named) bool {
	return !o.Unstamped && o.InOutput() && (s.Annotate || o.Fate != lineage.Fresh)
}

func (s stamper) marksOfObject(o *lineage.Named, self *user, users []*user) []naming.Mark {
	if !s.isStamped(o) {
		return nil
	}
	marks := make([]naming.Mark, 0, len(users))
	for _, u := range users {
		if u.Name != "" {
			marks = append(marks, naming.UsedBy(o.Kind, u.Group(), u.Kind, u.Name))
		}
	}
	marks = sortedMarks(marks)
	if fit := s.marksThatFit(o.Item.Doc, marks); fit < len(marks) {
		s.log.Warnf(o.At, "%s has %d users, and its annotations have room for %d; the other uses are recorded only on the users' side", o, len(marks), fit)
		marks = marks[:fit]
	}
	return slices.Concat([]naming.Mark{{Key: naming.AnnotationGenerated}}, marks, s.marksOfUser(self))
}

// marksThatFit counts the marks that leave an object fit for client-side apply,
// which stores each twice; or, if it is too large for that anyway, for any apply.
func (s stamper) marksThatFit(doc *yaml.Node, marks []naming.Mark) int {
	const few, reserve, punctuation = 8, 4 << 10, len(`"":"",`) // the reserve is for hosts and tools
	if len(marks) <= few {
		return len(marks)
	}
	atMost := reserve + annotationBytes(doc) + appliedBytes(doc)
	for _, mark := range marks {
		atMost += 2*(len(mark.Key)+len(mark.Value)) + punctuation
	}
	if atMost <= naming.MaxAnnotations {
		return len(marks)
	}
	bare := node.Copy(doc)
	s.setMarks(bare, nil)
	room, copies := naming.MaxAnnotations-reserve-annotationBytes(bare), 1
	if applied := appliedBytes(bare); applied < room {
		room, copies = room-applied, 2
	}
	for i, mark := range marks {
		if room -= copies*(len(mark.Key)+len(mark.Value)) + (copies-1)*punctuation; room < 0 {
			return max(i, few)
		}
	}
	return len(marks)
}

func (s stamper) marksOfUser(u *user) []naming.Mark {
	var marks []naming.Mark
	used := map[input.Address]bool{}
	for _, use := range u.uses {
		o := use.object
		used[input.Address{Kind: o.Kind, Name: o.Name}] = true
		if s.isStamped(o) && !o.ByHost { // the mark holds the final name
			marks = append(marks, naming.Uses(o.Kind, o.Name))
		}
	}
	// A mark for an object that this run doesn't see is true while the reference stands.
	for key, value := range node.Fields(u.Field("metadata", "annotations")) {
		mark := naming.Mark{Key: key, Value: value.Value}
		if kind, name, ok := naming.ParseUses(mark); ok && !used[input.Address{Kind: kind, Name: name}] && u.hasStranger(kind, name) {
			marks = append(marks, mark)
		}
	}
	return sortedMarks(marks)
}

// setMarks makes marks a resource's provenance, and reports whether that changed it.
func (s stamper) setMarks(doc *yaml.Node, marks []naming.Mark) (changed bool) {
	missing := make(map[string]bool, len(marks))
	for _, mark := range marks {
		missing[mark.Key] = true
	}
	stale := map[string]bool{}
	for key := range node.Fields(node.Get(doc, "metadata", "annotations")) {
		if naming.IsProvenance(key) && !missing[key] && !s.Retain {
			stale[key] = true
		}
		delete(missing, key)
	}
	if len(missing) == 0 && len(stale) == 0 {
		return false
	}

	annotations := node.Own(doc, "metadata", "annotations")
	entries := make([]*yaml.Node, 0, len(annotations.Content)+2*len(missing))
	for entry := range slices.Chunk(annotations.Content, 2) {
		if !stale[entry[0].Value] {
			entries = append(entries, entry...)
		}
	}
	if len(annotations.Content) == 0 {
		annotations.Style &^= yaml.FlowStyle
	}
	annotations.Content = entries
	for _, mark := range marks {
		if missing[mark.Key] {
			node.Append(annotations, mark.Key, node.String(mark.Value))
		}
	}
	if len(annotations.Content) == 0 {
		node.Delete(doc, "metadata", "annotations")
	}
	return true
}

func sortedMarks(marks []naming.Mark) []naming.Mark {
	slices.SortFunc(marks, func(a, b naming.Mark) int { return cmp.Compare(a.Key, b.Key) })
	return slices.Compact(marks)
}

// sortAnnotations makes a generated file independent of the order in which runs
// added to it.
func sortAnnotations(doc *yaml.Node) {
	if annotations := node.Get(doc, "metadata", "annotations"); annotations != nil {
		entries := slices.AppendSeq(make([][]*yaml.Node, 0, len(annotations.Content)/2), slices.Chunk(annotations.Content, 2))
		slices.SortFunc(entries, func(a, b []*yaml.Node) int { return strings.Compare(a[0].Value, b[0].Value) })
		annotations.Content = slices.Concat(entries...)
	}
}
