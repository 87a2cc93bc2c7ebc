package link

import (
	"cmp"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/report"
)

// stray is a reference that names no object in its namespace.
type stray struct {
	user *user
	ref  refs.Ref
}

const affixAdvice = `if the reference means that object, write its whole name, or run Mintage under kustomize's "transformers:"`

// warnOfStrays names the references that were probably meant for a generated object.
func (r rewriter) warnOfStrays(strays []stray) {
	if len(strays) == 0 {
		return
	}
	unused, live := r.graph.unusedByUnprefixedName(), distributedLive(r.graph.objects)
	for _, s := range strays {
		at, place := s.user.addressOf(s.ref), s.user.AtField(s.ref.Path())
		elsewhere := r.catalog.Lookup(at.Anywhere())
		i := slices.IndexFunc(elsewhere, func(o *lineage.Named) bool { return o.IsGenerated() && o.InOutput() })
		switch o := unused[at]; {
		case at.Kind == naming.ConfigMap && live[at.Name]:
		case i >= 0:
			r.log.Warnf(place, "%s %s is generated in namespace %s, but this reference looks for it in %s, so it is not rewritten; "+
				"put both in one namespace, or distribute it", at.Kind, elsewhere[i].Plain, elsewhere[i].Home(), at.Namespace)
		case o != nil:
			r.log.Warnf(place, "there is no %s %s, but nothing uses the generated %s; "+affixAdvice, at.Kind, at.Name, o.Plain)
		case r.host.MayFollowBuild:
			if o := r.namedLike(s.user, at); o != nil {
				r.log.Warnf(place, "there is no %s %s, but kustomize made %s; "+affixAdvice, at.Kind, at.Name, o.Plain)
			}
		}
	}
}

// namedLike returns the object of a finished build that an address would name
// if it had the prefix and suffix of its user.
func (r rewriter) namedLike(u *user, at input.Address) *lineage.Named {
	const mostWords = 4
	isBuilt := func(o *lineage.Named) bool {
		return o.Fate == lineage.Fresh && o.Object == nil && o.Owner != input.OwnerAuthor
	}
	words, name := strings.Split(u.Name, "-"), []string{at.Name}
	for before := range min(len(words), mostWords+1) {
		for after := range min(len(words)-before, mostWords+1) {
			at.Name = strings.Join(slices.Concat(words[:before], name, words[len(words)-after:]), "-")
			if i := slices.IndexFunc(r.catalog[at], isBuilt); i >= 0 {
				return r.catalog[at][i]
			}
		}
	}
	return nil
}

// distributedLive returns the names of the copies that the controller will make.
func distributedLive(objects []*lineage.Named) map[string]bool {
	names := map[string]bool{}
	for _, o := range objects {
		if o.InOutput() && o.Item.Field("metadata", "annotations", naming.AnnotationDistributeSelector) != nil {
			names[cmp.Or(o.Item.Annotation(naming.AnnotationDistributeName), o.Name)] = true
		}
	}
	return names
}

// unusedByUnprefixedName finds unused generated objects by each end of their
// name that follows a dash or a dot.
func (g *Graph) unusedByUnprefixedName() map[input.Address]*lineage.Named {
	unused := map[input.Address]*lineage.Named{}
	for _, o := range g.objects {
		if !o.IsGenerated() || !o.InOutput() || len(g.usersOf[o]) > 0 {
			continue
		}
		at := o.Address()
		for i, c := range o.Plain {
			if at.Name = o.Plain[i+1:]; c == '-' || c == '.' {
				unused[at], unused[at.Anywhere()] = o, o
			}
		}
	}
	return unused
}

// warnOfOutputs names the objects that a controller writes, if the resources that
// would read them have been pointed at a generated object.
func (r rewriter) warnOfOutputs(u *user) {
	for _, ref := range u.found.Refs {
		if !ref.Output {
			continue
		}
		for _, o := range r.catalog.Lookup(u.addressOf(ref)) {
			if len(r.graph.usersOf[o]) > 0 {
				r.warnOfTrap(u, ref, o)
			}
		}
	}
}

func (r rewriter) warnOfTrap(u *user, ref refs.Ref, o *lineage.Named) {
	if ref.Trap == "" || o.Name == o.Plain {
		return
	}
	advice := plainNameAdvice
	if _, inTemplate := ref.Template(); inTemplate && isJob(u.Resource) {
		if hashesItsName(u.Resource) || r.mayBeHook(u) { // a hook is made anew each time
			return
		}
		advice = "annotate the Job with " + naming.AnnotationHashName + `: "true", or ` + advice
	}
	r.log.Warnf(u.AtField(ref.Path()), "the name of %s changes with its content, but %s; %s", o, ref.Trap, advice)
}

func (r rewriter) warnOfMissingKeys(u *user, ref refs.Ref, o *lineage.Named) {
	if o.Object != nil && (o.Object.Incomplete || o.Object.HostMerges) {
		return
	}
	for _, key := range ref.Keys {
		if !key.Optional && !r.hasKey(o, key.Name) {
			r.log.Warnf(u.AtField(key.Path), "%s has no key %s; add it, correct the key, or mark the reference optional", o, key.Name)
		}
	}
}

func (r rewriter) hasKey(o *lineage.Named, key string) bool {
	if r.keysOf[o] == nil {
		r.keysOf[o] = o.Item.Keys()
	}
	return r.keysOf[o][key]
}

func (r rewriter) reportAmbiguous(u *user, ref refs.Ref, candidates []*lineage.Named) {
	at := u.AtField(ref.Path())
	if ref.Scope == refs.Same || ref.Scope == refs.Named || shareNamespace(candidates) {
		r.log.Errorf(at, "%s %s could mean %s; write the whole name of one", ref.Kind, ref.Name, describeAll(candidates))
		return
	}
	r.log.Warnf(at, "%s %s could mean %s, and the field has no namespace, so it is not rewritten; "+
		"give them a plain name with disableNameSuffixHash", ref.Kind, ref.Name, describeAll(candidates))
}

func describeAll(objects []*lineage.Named) string {
	const most = 4
	var names []string
	for _, o := range objects[:min(len(objects), most)] {
		names = append(names, o.Home()+"/"+o.Name)
	}
	if len(objects) > most {
		names = append(names, "others")
	}
	return strings.Join(names, " or ")
}

// warnOfDisputedKeys reports the fields that kubectl reads otherwise than Mintage.
func warnOfDisputedKeys(res *input.Resource, log *report.Log) {
	for _, key := range node.DisputedKeys(res.Doc) {
		log.Warnf(res.At().OnLine(key.Line), `the key %q stands before a "<<" that gives it another value; kubectl takes the merged one, `+
			`but Mintage, kpt and kustomize take this one; move "<<" above the key, or remove the key`, key.Value)
	}
}
