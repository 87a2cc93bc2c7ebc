package gc

import (
	"testing"
	"time"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/census"
	"mintage.dev/mintage/internal/cluster/revision"
)

func TestDecide(t *testing.T) {
	type generation = census.Generation
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	ago := func(d time.Duration) string { return now.Add(-d).Format(time.RFC3339) }
	web := cluster.ID{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}
	used := []*census.Holder{{ID: web}}
	revisionBack := func(back int, running bool) []*census.Holder {
		return []*census.Holder{{Revision: &revision.Revision{Of: web, Number: 7, Back: back, Running: running}}}
	}
	const byRevision = "named by deployment/web (revision 7)"
	anHour := Options{Grace: time.Hour}

	for _, c := range []struct {
		name       string
		options    Options
		generation generation
		blind      bool
		action     Action
		reason     string
	}{
		{"in use", Options{}, generation{Holders: used}, false, Keep, "named by deployment/web"},
		{"in use again", anHour, generation{Holders: used, UnusedSince: ago(2 * time.Hour)}, false, Unmark, "named by deployment/web"},
		{"in use again, in a blind pass", anHour, generation{Holders: used, UnusedSince: ago(0)}, true, Unmark, "named by deployment/web"},
		{"exempt", Options{Orphans: true}, generation{Exempt: "has an owner"}, false, Keep, "has an owner"},
		{"newest", Options{}, generation{Newest: true}, false, Keep, "newest generation of app"},
		{"newest, with --orphans", Options{Orphans: true}, generation{Newest: true}, false, Delete, "unused"},
		{"a blind pass deletes nothing", Options{}, generation{}, true, Keep, "a kind that can't be listed may name it"},
		{"a blind pass marks nothing", anHour, generation{}, true, Keep, "a kind that can't be listed may name it"},

		{"no grace", Options{}, generation{}, false, Delete, "unused"},
		{"grace begins", anHour, generation{}, false, Mark, "unused; goes after 60m"},
		{"a garbled mark", anHour, generation{UnusedSince: "yesterday"}, false, Mark, "unused; goes after 60m"},
		{"a mark in the future", anHour, generation{UnusedSince: ago(-time.Hour)}, false, Keep, "unused; goes in 120m"},
		{"grace's last second", anHour, generation{UnusedSince: ago(time.Hour - time.Second)}, false, Keep, "unused; goes in 1s"},
		{"grace is over", anHour, generation{UnusedSince: ago(time.Hour)}, false, Delete, "unused for 60m"},

		{"every revision counts by default", Options{}, generation{Holders: revisionBack(9, false)}, false, Keep, byRevision},
		{"the last revision within --history", Options{History: new(2)}, generation{Holders: revisionBack(2, false)}, false, Keep, byRevision},
		{"the first beyond it", Options{History: new(2)}, generation{Holders: revisionBack(3, false)}, false, Delete, "beyond --history, " + byRevision + "; unused"},
		{"beyond it, with Pods", Options{History: new(0)}, generation{Holders: revisionBack(3, true)}, false, Keep, byRevision},
		{"the current revision", Options{History: new(0)}, generation{Holders: revisionBack(0, false)}, false, Keep, byRevision},
		{"beyond it, and in use elsewhere", Options{History: new(0)}, generation{Holders: append(revisionBack(3, false), used...)}, false, Keep, "named by deployment/web"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.generation.Namespace, c.generation.Plain = "shop", "app"
			if action, reason := c.options.decide(&c.generation, now, c.blind); action != c.action || reason != c.reason {
				t.Errorf("got %s (%s), want %s (%s)", action, reason, c.action, c.reason)
			}
		})
	}
}
