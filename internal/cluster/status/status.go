// Package status tells which generated objects there are and who holds them,
// and the other way round, what a workload uses and has used.
package status

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/census"
)

// State says why a generation is there.
type State string

// The states. Of those that apply to a generation, the first is shown.
const (
	InUse    State = "in use"
	Rollback State = "rollback" // only old revisions name it
	Newest   State = "newest"
	Unused   State = "unused"
	// UsedBefore is for one workload: only provenance says that it used the object.
	UsedBefore State = "used before"
)

// Row is one ConfigMap, Secret or SealedSecret.
type Row struct {
	cluster.ID
	Plain string `json:"plainName"`
	// Generation is the hash, or empty for a plain name.
	Generation string    `json:"generation,omitempty"`
	Created    time.Time `json:"created,omitzero"`
	State      State     `json:"state"`
	// Missing is set if a workload names it, or did, and it doesn't exist.
	Missing     bool     `json:"missing,omitempty"`
	UnusedSince string   `json:"unusedSince,omitempty"`
	Holders     []Holder `json:"holders"`
	// Certificates says when those in a generated object end.
	Certificates []cluster.Expiry `json:"certificates,omitempty"`
	// HeldBy sums up the holders for people.
	HeldBy string `json:"-"`
}

// Holder is an object that names a row's.
type Holder struct {
	cluster.ID
	// Workload and Revision are set if the holder is a revision.
	Workload cluster.ID `json:"workload,omitzero"`
	Revision int64      `json:"revision,omitempty"`
}

// Report lists objects by namespace, kind and plain name, the newest first.
type Report struct {
	Rows []Row `json:"items"`
	// Warnings tell what could not be read.
	Warnings []string `json:"warnings,omitempty"`
}

// Generations reports on the generated objects of a scope.
func Generations(ctx context.Context, client *cluster.Client, scope census.Scope) (*Report, error) {
	scope.IncludePlain, scope.Certificates = true, true
	c, err := census.Take(ctx, client, scope)
	if err != nil {
		return nil, err
	}
	if len(c.Generations) > 0 {
		if err := c.Search(ctx, func(g *census.Generation) bool { return len(g.Holders) == 0 }); err != nil {
			return nil, err
		}
	}
	if scope.Namespace != "" && !scope.NamespaceOnly && slices.ContainsFunc(c.Gaps, isLimitedToNamespaces) {
		scope.NamespaceOnly = true
		r, err := Generations(ctx, client, scope)
		if err == nil {
			r.Warnings = append(r.Warnings, "holders outside "+scope.Namespace+" are not shown, for lack of access")
		}
		return r, err
	}

	r := &Report{Rows: []Row{}}
	r.warnOf(c.Gaps)
	for _, g := range c.Generations {
		r.Rows = append(r.Rows, newRow(g, stateOf(g), g.Namespace))
	}
	r.sort()
	return r, nil
}

// isLimitedToNamespaces recognises a user who may look at single namespaces only.
func isLimitedToNamespaces(gap cluster.Gap) bool {
	return gap.Kind.Is("apps", "Deployment") && apierrors.IsForbidden(gap.Err)
}

func stateOf(g *census.Generation) State {
	switch {
	case slices.ContainsFunc(g.Holders, func(h *census.Holder) bool { return !h.Revision.Old() }):
		return InUse
	case len(g.Holders) > 0:
		return Rollback
	case g.Newest:
		return Newest
	}
	return Unused
}

func newRow(g *census.Generation, state State, seenFrom string) Row {
	principal := census.Principal(g.Holders)
	row := Row{
		ID: g.ID, Plain: g.Plain, Generation: g.Hash, Created: g.Created.UTC(), State: state, UnusedSince: g.UnusedSince,
		Holders: []Holder{}, HeldBy: census.Summary(principal, seenFrom), Certificates: g.Expiries,
	}
	for _, h := range principal {
		holder := Holder{ID: h.ID}
		if h.Revision != nil {
			holder.Workload, holder.Revision = h.Revision.Of, h.Revision.Number
		}
		row.Holders = append(row.Holders, holder)
	}
	return row
}

func (r *Report) warnOf(gaps []cluster.Gap) {
	if len(gaps) > 0 {
		r.Warnings = append(r.Warnings, "this may not be all: "+cluster.GapError(gaps).Error())
	}
}

func (r *Report) sort() {
	order := []State{InUse, Rollback, Newest, Unused, UsedBefore}
	slices.SortFunc(r.Rows, func(a, b Row) int {
		return cmp.Or(
			strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Kind, b.Kind), strings.Compare(a.Plain, b.Plain),
			b.Created.Compare(a.Created), slices.Index(order, a.State)-slices.Index(order, b.State), strings.Compare(a.Name, b.Name),
		)
	})
}
