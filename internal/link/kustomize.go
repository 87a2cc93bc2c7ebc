package link

import (
	"slices"
	"strings"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/lineage"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/refs"
	"mintage.dev/mintage/internal/report"
)

// narrowByAffixes picks among objects that once had one name, as kustomize does:
// the name prefixes and suffixes that an item was given tell which base it is from.
func narrowByAffixes(candidates []*lineage.Named, user *input.Resource) []*lineage.Named {
	for _, emptyMatches := range []bool{true, false} {
		if len(candidates) < 2 {
			break
		}
		candidates = input.Filter(candidates, func(o *lineage.Named) bool {
			return !slices.ContainsFunc([]string{host.Prefixes, host.Suffixes}, func(key string) bool {
				var own []string
				if o.Item != nil {
					own = o.Item.ListAnnotation(key)
				}
				return !endAlike(own, user.ListAnnotation(key), emptyMatches)
			})
		})
	}
	return candidates
}

func endAlike(a, b []string, emptyMatches bool) bool {
	n := min(len(a), len(b))
	if n == 0 {
		return emptyMatches || len(a) == len(b)
	}
	return slices.Equal(a[len(a)-n:], b[len(b)-n:])
}

// handBackToKustomize prepares the objects that this run named for kustomize's own
// pass over references, which comes last and goes by earlier names. That pass knows
// the user's "configurations", so it gets to see an object unless it would rewrite
// a reference that was left alone on purpose.
func handBackToKustomize(g *Graph, table *refs.Table, log *report.Log) {
	spared, hidden := namesLeftOnPurpose(g.users, table), map[string]*lineage.Named{}
	for _, o := range g.objects {
		if !o.InOutput() || !o.Item.AwaitsHostHash() || o.ByHost {
			continue
		}
		o.Item.RemoveAnnotation(host.NeedsHashSuffix)
		hide := slices.ContainsFunc(o.Aliases, func(name string) bool { return spared[name] })
		for key, latest := range map[string]string{host.PreviousNames: o.Plain, host.PreviousKinds: o.Item.Kind, host.PreviousNamespaces: input.Effective(o.Namespace)} {
			if hide {
				o.Item.RemoveAnnotation(key)
			} else {
				o.Item.SetAnnotation(key, strings.Join(append(o.Item.ListAnnotation(key), latest), ","))
			}
		}
		for _, name := range o.Aliases {
			if hide {
				hidden[name] = o
			}
		}
	}
	warnOfHidden(g.users, hidden, log)
}

// warnOfHidden names the fields that the user's "configurations" might have
// pointed at an object, had kustomize seen it.
func warnOfHidden(users []*user, hidden map[string]*lineage.Named, log *report.Log) {
	for _, u := range users {
		isCustom := strings.Contains(u.Group(), ".") && u.Group() != "rbac.authorization.k8s.io"
		if len(hidden) == 0 || !isCustom || u.skipsReferences() {
			continue
		}
		for ref := range refs.Scalars(u.Doc) {
			if o, path := hidden[ref.Value()], ref.Path(); o != nil && !strings.HasPrefix(path, "metadata.") && !strings.Contains(strings.ToLower(path), "labels") {
				log.Warnf(u.AtField(path), `kustomize's "configurations" don't apply to %s, since a Role or skip-references keeps its plain name; `+
					`if this field names it, add a "references:" row to the config`, o)
			}
		}
	}
}

func namesLeftOnPurpose(users []*user, table *refs.Table) map[string]bool {
	names := map[string]bool{}
	for _, u := range users {
		if u.skipsReferences() {
			for _, ref := range table.Find(u.Doc).Refs {
				names[ref.Name] = true
			}
		}
		// kustomize rewrites these whatever resource the rule is about.
		if u.Kind == "Role" || u.Kind == "ClusterRole" {
			for _, rule := range node.Items(u.Doc, "rules") {
				for _, name := range node.Items(rule, "resourceNames") {
					names[node.Text(name)] = true
				}
			}
		}
	}
	return names
}
