package gc

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/naming"
)

// stock is which ConfigMaps and Secrets are left after the sweep, and which it deleted.
type stock struct {
	// namespace is the pass's own, or empty for all.
	namespace  string
	namespaces map[target][]string
	deleted    map[target][]*item
	unlisted   map[string]bool
}

func (p *pass) takeStock(ctx context.Context) (*stock, error) {
	s := &stock{namespace: p.Namespace, namespaces: map[target][]string{}, deleted: map[target][]*item{}, unlisted: map[string]bool{}}
	gone := map[types.UID]bool{}
	for _, it := range p.with(Delete) {
		t := target{it.Provides().Kind, it.Name}
		s.deleted[t], gone[it.UID] = append(s.deleted[t], it), true
	}
	var queries []cluster.Query
	for _, kind := range cluster.ConfigKinds() {
		queries = append(queries, cluster.Query{Kind: kind, Namespace: p.scope.Searched(), Detail: cluster.MetadataOnly})
	}
	gaps, err := p.client.Walk(ctx, queries, func(object *cluster.Object) {
		if _, owner := object.Controller(); gone[owner] {
			return // It is a deleted SealedSecret's Secret, which Kubernetes is about to collect.
		}
		t := target{object.Kind.Name, object.GetName()}
		s.namespaces[t] = append(s.namespaces[t], object.GetNamespace())
	})
	for _, gap := range gaps {
		s.unlisted[gap.Kind.Name] = true
	}
	return s, err
}

// outlived reports whether a carrier's annotation names an object that is gone.
func (s *stock) outlived(c *carrier, t target) bool {
	if s.unlisted[t.kind] || slices.Contains(s.namespaces[t], c.Namespace) {
		return false
	}
	user := naming.User{Group: c.Group, Kind: c.Kind, Name: c.Name}
	for _, it := range s.deleted[t] {
		// An annotation doesn't say its target's namespace, but the target knew its users.
		if it.Namespace == c.Namespace || !c.named[t.name] && slices.Contains(it.Users, user) {
			return true
		}
	}
	// Something else deleted it, or an earlier pass. If the carrier names it, it may be yet to come.
	_, _, hashed := naming.Split(t.name)
	inScope := s.namespace == "" || s.namespace == c.Namespace || len(s.deleted[t]) > 0 && c.Namespace == ""
	return hashed && inScope && !c.named[t.name] && len(s.namespaces[t]) == 0
}
