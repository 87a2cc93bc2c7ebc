package input

import (
	"cmp"
	"strings"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/report"
)

// Existing is a ConfigMap or Secret among the resources.
type Existing struct {
	Identity
	Item *Resource
	// Hash is the suffix that it has or is to have, if that is known.
	Hash string
	// NeedsName says that this run names it, in the file where it is.
	NeedsName bool
	// ByHost says that kustomize will add its suffix.
	ByHost bool
	// Earlier says that a config of this run made it before, and now replaces it.
	Earlier bool
	// Orphan says that its config is not in the package, so another may take it over.
	Orphan bool
}

func (p *Package) classifyObjects(configs []*Config, hostHashes bool, log *report.Log) (objects []*Existing) {
	running, present := map[configKey]bool{}, map[configKey]bool{}
	for _, c := range configs {
		running[c.key()] = true
	}
	for _, res := range p.Resources {
		if res.Role == RoleConfig {
			present[keyOf(res)] = true
		}
	}
	for _, res := range p.Resources {
		if !res.IsLive() {
			continue
		}
		if !res.HoldsData() {
			warnOfNeedsHash(res, log)
			continue
		}
		e := classify(res, p.Host)
		if e.NeedsName && hostHashes {
			e.NeedsName, e.ByHost, e.Hash = false, e.Hashed && res.Name == e.Plain, ""
		}
		if key := (configKey{e.Pkg, e.Owner}); IsConfigOwner(e.Owner) && !p.Host.IsMidBuild {
			e.Orphan, e.Earlier = !present[key], running[key] && p.Host.HasEarlierOutput
		}
		objects = append(objects, e)
	}
	return objects
}

// warnOfNeedsHash reports a resource that asks for a suffix which its kind can't have.
func warnOfNeedsHash(res *Resource, log *report.Log) {
	if res.Annotation(naming.AnnotationNeedsHash) != "true" {
		return
	}
	advice := "remove the annotation"
	if res.Kind == "Job" {
		advice = "annotate a Job with " + naming.AnnotationHashName + `: "true" instead`
	}
	log.Warnf(res.AtField("metadata.annotations").Child(naming.AnnotationNeedsHash),
		"only a ConfigMap or Secret of apiVersion v1 can be named after its content, so this %s keeps its name; %s", res.Kind, advice)
}

func classify(res *Resource, h host.Traits) *Existing {
	e := &Existing{Item: res, Identity: Identity{
		Kind: res.Kind, Plain: res.Name, Namespace: res.Namespace, Implied: res.Implied, At: res.At(), Pkg: res.Pkg, Owner: ownerOf(res),
		Aliases: append(res.ListAnnotation(host.PreviousNames), res.Name),
	}}
	if e.Kind == naming.SealedSecret {
		e.Kind = naming.Secret
	}
	e.Unstamped = IsConfigOwner(e.Owner) && res.Field("metadata", "annotations", naming.AnnotationGenerated) == nil

	switch needsHash := res.Annotation(naming.AnnotationNeedsHash); {
	case res.AwaitsHostHash():
		e.NeedsName, e.Hashed, e.Owner = true, true, cmp.Or(e.Owner, ownerKustomize)
	case e.Owner == OwnerAuthor || e.Owner == "" && needsHash == "true":
		e.NeedsName, e.Hashed, e.Owner = true, needsHash != "false", OwnerAuthor
		e.Plain, _ = res.WithoutRecordedHash()
	case e.Owner != "":
		e.classifyRendered(needsHash == "true", h)
	case !h.WritesBack && e.adoptContentHash():
		e.NeedsName, e.Owner = true, ownerKustomize
	}
	for _, alias := range e.Aliases {
		// A prefix may have been put on a name that was already hashed.
		if plain, _, ok := naming.Split(alias); ok && e.Hashed && plain != e.Plain {
			e.Aliases = append(e.Aliases, plain)
		}
	}
	return e
}

// classifyRendered handles an object that has been through Mintage before.
func (e *Existing) classifyRendered(needsHash bool, h host.Traits) {
	res := e.Item
	if e.Plain, e.Hashed = res.WithoutRecordedHash(); !e.Hashed && !needsHash && res.Annotation(naming.AnnotationHash) == "" {
		// kustomize named it.
		if plain, _, ok := naming.Split(res.Name); ok {
			e.Plain, e.Hashed = plain, true
		}
	}
	if h.WritesBack || res.Annotation(naming.AnnotationGenerator) == "" {
		e.Hash = res.Annotation(naming.AnnotationHash)
		return
	}
	// It may have been patched since, and then gets a new name.
	e.NeedsName, e.Hashed = true, e.Hashed || needsHash
	if res.Kind == naming.SealedSecret || res.Annotation(naming.AnnotationCiphertext) != "" && !res.WasEdited() {
		e.Hash = res.Annotation(naming.AnnotationHash) // which the content doesn't tell
		return
	}
	e.adoptContentHash()
}

// adoptContentHash reports whether the name ends in the hash of the content, and
// if so splits it there.
func (e *Existing) adoptContentHash() bool {
	plain, ok := naming.Generation(e.Item.Doc)
	if ok {
		e.Plain, e.Hashed, e.Hash = plain, true, strings.TrimPrefix(e.Item.Name, plain+"-")
	}
	return ok
}
