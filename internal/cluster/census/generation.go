package census

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
)

// AnnotationFirstCreated is the creation time of an object that gc deleted and
// put back. Without it, that object would count as the newest of its name.
const AnnotationFirstCreated = "mintage.dev/first-created"

// Generation is a generated ConfigMap, Secret or SealedSecret, without its data.
type Generation struct {
	cluster.ID
	APIKind         cluster.Kind
	UID             types.UID
	ResourceVersion string
	// Plain is the name less its Hash, which is empty for a plain name.
	Plain, Hash string
	Created     time.Time
	// Newest is set if no generation of its name was created in a later second.
	Newest bool
	// Exempt says why it is never collected. It is empty for a candidate.
	Exempt string
	// UnusedSince is gc's mark, as it stands on the object.
	UnusedSince string
	// Users are those that its provenance records, past ones too.
	Users []naming.User
	// Holders are the objects that were found to name it.
	Holders []*Holder
	// Expiries are known only in a scope with Certificates.
	Expiries []cluster.Expiry

	labelled   bool
	controller types.UID
}

// newGeneration describes an object by its metadata, and by its data if that was fetched.
func newGeneration(object *cluster.Object) *Generation {
	g := &Generation{
		ID: object.ID(), APIKind: object.Kind, UID: object.GetUID(), ResourceVersion: object.GetResourceVersion(),
		Plain: object.GetName(), Created: object.GetCreationTimestamp().Time,
		UnusedSince: object.Annotation(naming.AnnotationUnusedSince), Expiries: object.Expiries(),
		labelled: object.Label(naming.LabelGenerated) == "true",
	}
	_, g.controller = object.Controller()
	if g.labelled {
		g.Plain, g.Hash = SplitName(object)
	}
	if first, err := time.Parse(time.RFC3339, object.Annotation(AnnotationFirstCreated)); err == nil {
		g.Created = first
	}
	for key, value := range object.GetAnnotations() {
		if _, user, ok := naming.ParseUsedBy(naming.Mark{Key: key, Value: value}); ok {
			g.Users = append(g.Users, user)
		}
	}
	switch source, isCopy := cluster.SourceOf(object); {
	case object.GetDeletionTimestamp() != nil:
		g.Exempt = beingDeleted
	case object.Label(naming.LabelKeep) == "true":
		g.Exempt = labelledKeep
	case len(object.GetOwnerReferences()) > 0:
		g.Exempt = "has an owner"
	case isCopy:
		g.Exempt = "is a live copy of " + source.From("")
	}
	return g
}

const (
	beingDeleted = "is being deleted already"
	labelledKeep = "labelled " + naming.LabelKeep
)

// is reports whether an object is the generation itself, or the Secret made from it.
func (g *Generation) is(id cluster.ID) bool { return id == g.ID || id == g.Provides() }

// markNewest goes by creation time, which has whole seconds, so several may tie.
// An object with a plain name, or that is being deleted, is never the latest.
func markNewest(generations []*Generation) {
	family := func(g *Generation) cluster.ID {
		return cluster.ID{Kind: g.Provides().Kind, Namespace: g.Namespace, Name: g.Plain}
	}
	latest := map[cluster.ID]time.Time{}
	for _, g := range generations {
		if g.Hash != "" && g.Exempt != beingDeleted && g.Created.After(latest[family(g)]) {
			latest[family(g)] = g.Created
		}
	}
	for _, g := range generations {
		g.Newest = g.Hash == "" || !g.Created.Before(latest[family(g)])
	}
}
