package link

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mintage.dev/mintage/internal/host"
	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/node"
)

// The annotations by which Argo CD and Helm order resources.
const (
	argoHook   = "argocd.argoproj.io/hook"
	argoWave   = "argocd.argoproj.io/sync-wave"
	helmHook   = "helm.sh/hook"
	helmWeight = "helm.sh/hook-weight"

	preSync = "PreSync"
)

// helmsEarlyEvents come before Helm applies the release's ordinary resources.
var helmsEarlyEvents = []string{"pre-install", "pre-upgrade", "pre-rollback"}

// slot is when a resource is applied.
type slot struct {
	isHook bool
	// early are its events that come before all ordinary resources.
	early []string
	// inWaves says that it is applied in the waves of the ordinary resources.
	inWaves bool
	// rank is its wave or weight.
	rank int
}

// timing is a resource's annotations that decide its slot.
type timing struct{ argoHook, argoWave, helmHook, helmWeight string }

func timingOf(res *input.Resource) timing {
	all := res.Field("metadata", "annotations")
	return timing{node.Text(all, argoHook), node.Text(all, argoWave), node.Text(all, helmHook), node.Text(all, helmWeight)}
}

// slot returns the slot of a user. Only that of an object changes during a run.
func (u *user) slot(order host.Order) slot {
	if !u.isTimed && !u.HoldsData() {
		return timing{}.slot(order)
	}
	return timingOf(u.Resource).slot(order)
}

func (t timing) slot(order host.Order) slot {
	switch order {
	case host.ByHelm:
		events := words(t.helmHook)
		early := input.Filter(events, func(event string) bool { return slices.Contains(helmsEarlyEvents, event) })
		return slot{isHook: len(events) > 0, early: early, rank: numberOf(t.helmWeight)}
	case host.ByArgoCD, host.ByArgoCDWithHelmHooks:
		phases := words(t.argoHook)
		s := slot{isHook: len(phases) > 0, rank: numberOf(t.argoWave)}
		if order == host.ByArgoCDWithHelmHooks {
			events := words(t.helmHook)
			s.rank = numberOf(cmp.Or(t.argoWave, t.helmWeight))
			if !s.isHook && (slices.Contains(events, "pre-install") || slices.Contains(events, "pre-upgrade")) {
				phases = []string{preSync}
			}
			s.isHook = s.isHook || len(events) > 0
		}
		if s.inWaves = !s.isHook || slices.Contains(phases, "Sync"); slices.Contains(phases, preSync) {
			s.early = []string{preSync}
		}
		return s
	default:
		return slot{}
	}
}

// precedes reports whether an object is there at each early event of a hook.
func precedes(object, hook *input.Resource, order host.Order) bool {
	o, h := timingOf(object).slot(order), timingOf(hook).slot(order)
	if slices.ContainsFunc(h.early, func(event string) bool { return !slices.Contains(o.early, event) }) {
		return false
	}
	// At one rank, Argo CD applies ConfigMaps and Secrets first. Helm goes by name.
	return o.rank < h.rank || o.rank == h.rank && (order != host.ByHelm || object.Name < hook.Name)
}

// makeEarly turns an object into a hook that comes before the hooks of a rank. It
// is replaced whenever they run.
func makeEarly(object *input.Resource, rank int, order host.Order) {
	for _, key := range []string{argoHook, argoWave, helmHook, helmWeight, argoHook + "-delete-policy", helmHook + "-delete-policy"} {
		object.RemoveAnnotation(key)
	}
	if order == host.ByHelm {
		object.SetAnnotation(helmHook, strings.Join(helmsEarlyEvents, ","))
		object.SetAnnotation(helmWeight, strconv.Itoa(rank-1))
		return
	}
	object.SetAnnotation(argoHook, preSync)
	object.SetAnnotation(argoWave, strconv.Itoa(rank))
}

func words(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

// numberOf reads a wave or weight. Both tools take anything but a number for 0.
func numberOf(text string) int {
	n, _ := strconv.Atoi(cmp.Or(text, "0"))
	return n
}
