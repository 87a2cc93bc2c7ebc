package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// Kind is a kind of object, and where the server keeps it.
type Kind struct {
	Group, Version string
	// Name is singular, as in a manifest; Resource is plural, as in a URL.
	Name, Resource string
	Namespaced     bool
}

// SealedSecrets is the kind from which the sealed-secrets controller makes a
// Secret of the same name, which the SealedSecret then owns.
var SealedSecrets = Kind{Group: "bitnami.com", Version: "v1alpha1", Name: "SealedSecret", Resource: "sealedsecrets", Namespaced: true}

// ConfigKind returns the kind called ConfigMap or Secret.
func ConfigKind(name string) Kind {
	return Kind{Version: "v1", Name: name, Resource: strings.ToLower(name) + "s", Namespaced: true}
}

// ConfigKinds returns the kinds ConfigMap and Secret.
func ConfigKinds() []Kind { return []Kind{ConfigKind(ConfigMap), ConfigKind(Secret)} }

// String returns the kind as kubectl and RBAC call it, such as "deployments.apps".
func (k Kind) String() string {
	return schema.GroupResource{Group: k.Group, Resource: k.Resource}.String()
}

// Is reports whether this is the kind of that group and name.
func (k Kind) Is(group, name string) bool { return k.Group == group && k.Name == name }

// Matches reports whether a user means this kind by Kind or plural, either of
// them with .group, or *.group.
func (k Kind) Matches(pattern string) bool {
	name, group, qualified := strings.Cut(pattern, ".")
	if qualified && !strings.EqualFold(group, k.Group) {
		return false
	}
	return qualified && name == "*" || strings.EqualFold(name, k.Name) || strings.EqualFold(name, k.Resource)
}

// Gap is a part of the cluster that could not be read.
type Gap struct {
	// Kind has the Resource "*" if a whole group could not be discovered.
	Kind Kind
	Err  error
}

// Matches is Kind.Matches. The kinds of an undiscovered group are not known, so
// it also takes the group's name, and any kind that is said to be in it.
func (g Gap) Matches(pattern string) bool {
	if g.Kind.Resource != "*" {
		return g.Kind.Matches(pattern)
	}
	_, group, qualified := strings.Cut(pattern, ".")
	return strings.EqualFold(pattern, g.Kind.Group) || qualified && strings.EqualFold(group, g.Kind.Group)
}

// Kinds returns every kind that can be listed, each in one version, and the
// groups that didn't answer. It asks afresh: a cache might lack a new kind.
func (c *Client) Kinds(ctx context.Context) ([]Kind, []Gap, error) {
	lists, err := discovery.ServerPreferredResourcesWithContext(ctx, c.discovery)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, nil, fmt.Errorf("can't ask the cluster for its kinds: %w", err)
	}
	var gaps []Gap
	for version, cause := range failed {
		gaps = append(gaps, Gap{Kind{Group: version.Group, Version: version.Version, Resource: "*"}, cause})
	}
	var kinds []Kind
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return nil, nil, err
		}
		for _, resource := range list.APIResources {
			kind := Kind{version.Group, version.Version, resource.Kind, resource.Name, resource.Namespaced}
			if slices.Contains(resource.Verbs, "list") && !kind.isRecord() {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds, gaps, nil
}

// Serves reports whether the cluster has a kind. Listing it would not tell a
// user without access.
func (c *Client) Serves(ctx context.Context, kind Kind) (bool, error) {
	list, err := c.discovery.ServerResourcesForGroupVersionWithContext(ctx, kind.Group+"/"+kind.Version)
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("can't ask the cluster whether it has %s: %w", kind, err)
	}
	return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == kind.Resource }), nil
}

// isRecord reports whether the kind only records facts about other objects, and so never uses one.
func (k Kind) isRecord() bool {
	return k.Is("", "Event") || k.Is("events.k8s.io", "Event") || k.Is("", "ComponentStatus") || k.Is("kpt.dev", "ResourceGroup")
}

// GapKinds returns the kinds of gaps, sorted, each once.
func GapKinds(gaps []Gap) []string {
	names := make([]string, len(gaps))
	for i, gap := range gaps {
		names[i] = gap.Kind.String()
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// GapError says which kinds can't be listed, and why for the first of them.
func GapError(gaps []Gap) error {
	const shown = 8
	kinds := GapKinds(gaps)
	names := strings.Join(kinds[:min(len(kinds), shown)], ", ")
	if len(kinds) > shown {
		names += fmt.Sprintf(" and %d more kinds", len(kinds)-shown)
	}
	first := slices.MinFunc(gaps, func(a, b Gap) int { return strings.Compare(a.Kind.String(), b.Kind.String()) })
	return fmt.Errorf("can't list %s (%w)", names, first.Err)
}
