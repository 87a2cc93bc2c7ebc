package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/revision"
	"mintage.dev/mintage/internal/report"
)

// user is a live object that needs something.
type user struct {
	cluster.ID
	controller types.UID
	finished   bool
	needs      []need
	absences   []Absence
}

// Live checks the objects of a namespace, or of the whole cluster if that is empty.
func Live(ctx context.Context, client *cluster.Client, namespace string) (*Report, error) {
	kinds, gaps, err := client.Kinds(ctx)
	if err != nil {
		return nil, err
	}
	var queries []cluster.Query
	for _, kind := range kinds {
		if (kind.Namespaced || namespace == "") && (isCustom(kind) || cluster.Table.Knows(kind.Group, kind.Name)) && !slices.Contains(cluster.ConfigKinds(), kind) {
			queries = append(queries, cluster.Query{Kind: kind, Namespace: namespace, Detail: cluster.Whole})
		}
	}

	var revisions revision.Tracker
	var needs []need
	users := map[types.UID]*user{}
	unlisted, err := client.Walk(ctx, queries, func(object *cluster.Object) {
		revisions.Observe(object)
		u := &user{ID: object.ID(), finished: object.Finished(), needs: needsOf(object.References(), object.GetNamespace())}
		if len(u.needs) > 0 {
			_, u.controller = object.Controller()
			users[object.GetUID()], needs = u, append(needs, u.needs...)
		}
	})
	if err != nil {
		return nil, err
	}
	gaps = append(gaps, unlisted...)
	if slices.ContainsFunc(gaps, func(gap cluster.Gap) bool { return isWorkload(gap.Kind) }) {
		return nil, fmt.Errorf("%w; get access, or check a namespace that you may read", cluster.GapError(gaps))
	}

	r := &Report{Checked: len(users), Problems: []Problem{}}
	if len(gaps) > 0 {
		r.Warnings = append(r.Warnings, "not checked: "+cluster.GapError(gaps).Error())
	}
	found, err := fetchTargets(ctx, client, needs, r)
	if err != nil {
		return nil, err
	}
	for _, u := range users {
		if u.absences, err = absences(ctx, u.needs, found.lookup); err != nil {
			return nil, err
		}
	}
	r.addAbsences(users, revisions.Revisions())
	r.sort()
	return r, nil
}

func (r *Report) addAbsences(users map[types.UID]*user, revisions map[types.UID]*revision.Revision) {
	for uid, u := range users {
		for _, absence := range u.absences {
			problem := Problem{Severity: report.Error, Object: u.ID, Absence: absence, Message: absence.String()}
			switch rev := revisions[uid]; {
			case rev.Old():
				problem.Severity = report.Warning
				problem.Message += fmt.Sprintf(", so %s can't roll back to revision %d", rev.Of, rev.Number)
			case u.controller != uid && users[u.controller].lacks(absence):
				continue // It is reported for the owner, which is what people edit.
			case u.finished:
				problem.Severity = report.Warning
				problem.Message += ", but the work has finished"
			}
			r.Problems = append(r.Problems, problem)
		}
	}
}

func (u *user) lacks(a Absence) bool {
	return u != nil && slices.ContainsFunc(u.absences, func(b Absence) bool { return a.Target == b.Target && a.Key == b.Key })
}

// isCustom reports whether a kind may hold a pod spec that the table finds by its shape.
func isCustom(kind cluster.Kind) bool {
	return strings.Contains(kind.Group, ".") && !strings.HasSuffix(kind.Group, ".k8s.io")
}

// isWorkload reports whether a check without the kind would be worthless.
func isWorkload(kind cluster.Kind) bool {
	return kind.Group == "apps" || kind.Group == "batch" || kind.Is("", "Pod")
}
