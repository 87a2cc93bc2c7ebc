package status

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/census"
	"mintage.dev/mintage/internal/cluster/revision"
	"mintage.dev/mintage/internal/naming"
)

// Workload reports on the ConfigMaps and Secrets, generated or not, that one
// object of any kind uses, could roll back to, or has used.
func Workload(ctx context.Context, client *cluster.Client, kind cluster.Kind, id cluster.ID) (*Report, error) {
	workload, err := client.Get(ctx, kind, id, cluster.Whole)
	if err != nil {
		return nil, err
	}
	c, err := census.Take(ctx, client, census.Scope{Namespace: workload.GetNamespace(), IncludePlain: true, Certificates: true})
	if err != nil {
		return nil, err
	}
	var revisions revision.Tracker
	family, gaps, err := withOffspring(ctx, client, workload, &revisions)
	if err != nil {
		return nil, err
	}

	u := usage{generated: map[cluster.ID]*census.Generation{}, used: map[cluster.ID]*census.Generation{}}
	user := naming.User{Group: kind.Group, Kind: kind.Name, Name: id.Name}
	for _, g := range c.Generations {
		u.generated[g.ID], u.generated[g.Provides()] = g, g
		if slices.Contains(g.Users, user) {
			u.used[g.ID] = g
		}
	}
	known := revisions.Revisions()
	for _, object := range family {
		holder := census.NewHolder(object)
		holder.Revision = known[object.GetUID()]
		named := c.NamedBy(object)
		for _, ref := range object.References().Refs {
			if target, ok := cluster.Target(ref, object.GetNamespace()); ok {
				named[u.add(target)] = true
			}
		}
		for g := range named {
			u.used[g.ID], g.Holders = g, append(g.Holders, holder)
		}
	}
	for _, object := range family {
		u.addProvenance(object)
	}

	r := &Report{}
	r.warnOf(append(gaps, c.Gaps...))
	if r.Rows, err = u.rows(ctx, client, workload.GetNamespace()); err != nil {
		return nil, err
	}
	r.sort()
	return r, nil
}

// withOffspring returns a workload with its revisions and Jobs. Pods only tell
// the tracker which revisions run.
func withOffspring(ctx context.Context, client *cluster.Client, workload *cluster.Object, revisions *revision.Tracker) ([]*cluster.Object, []cluster.Gap, error) {
	revisions.Observe(workload)
	family := []*cluster.Object{workload}
	namespace := workload.GetNamespace()
	if namespace == "" {
		return family, nil, nil
	}
	query := func(group, name, resource string, detail cluster.Detail) cluster.Query {
		kind := cluster.Kind{Group: group, Version: "v1", Name: name, Resource: resource, Namespaced: true}
		return cluster.Query{Kind: kind, Namespace: namespace, Detail: detail}
	}
	gaps, err := client.Walk(ctx, []cluster.Query{
		query("apps", "ReplicaSet", "replicasets", cluster.Whole),
		query("apps", "ControllerRevision", "controllerrevisions", cluster.Whole),
		query("batch", "Job", "jobs", cluster.Whole),
		query("", "Pod", "pods", cluster.MetadataOnly),
	}, func(object *cluster.Object) {
		revisions.Observe(object)
		if _, controller := object.Controller(); controller == workload.GetUID() && !object.Kind.Is("", "Pod") {
			family = append(family, object)
		}
	})
	return family, gaps, err
}

// usage gathers the objects, generated or not, that a workload uses or has used.
type usage struct {
	generated, used map[cluster.ID]*census.Generation
}

func (u usage) add(id cluster.ID) *census.Generation {
	if g := u.generated[id]; g != nil {
		u.used[g.ID] = g
		return g
	}
	if u.used[id] == nil {
		u.used[id] = &census.Generation{ID: id, Plain: id.Name}
		if plain, hash, ok := naming.Split(id.Name); ok {
			u.used[id].Plain, u.used[id].Hash = plain, hash
		}
	}
	return u.used[id]
}

func (u usage) addProvenance(object *cluster.Object) {
	for key, value := range object.GetAnnotations() {
		kind, name, ok := naming.ParseUses(naming.Mark{Key: key, Value: value})
		// The annotation has no namespace, so a reference into another may account for it.
		if ok && object.GetNamespace() != "" && !u.has(kind, name) {
			u.add(cluster.ID{Kind: kind, Namespace: object.GetNamespace(), Name: name})
		}
	}
}

func (u usage) has(kind, name string) bool {
	for id := range u.used {
		if id.Provides().Kind == kind && id.Name == name {
			return true
		}
	}
	return false
}

// rows asks the cluster about the objects that the census doesn't know.
func (u usage) rows(ctx context.Context, client *cluster.Client, namespace string) ([]Row, error) {
	rows := []Row{}
	for _, g := range u.used {
		state := stateOf(g)
		if len(g.Holders) == 0 {
			state = UsedBefore
		}
		rows = append(rows, newRow(g, state, namespace))
	}
	var unknown []*Row
	for i := range rows {
		if u.generated[rows[i].ID] == nil {
			unknown = append(unknown, &rows[i])
		}
	}
	return rows, cluster.Each(unknown, func(row *Row) error {
		switch object, err := client.GetConfig(ctx, row.ID, cluster.MetadataOnly); {
		case apierrors.IsForbidden(err):
		case err != nil:
			return fmt.Errorf("can't read %s: %w", row.From(namespace), err)
		case object == nil:
			row.Missing = true
		default:
			row.Created = object.GetCreationTimestamp().UTC()
		}
		return nil
	})
}
