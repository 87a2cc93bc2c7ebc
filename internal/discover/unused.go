package discover

import (
	"context"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/spelling"
	"mintage.dev/mintage/internal/store"
)

// Unused reports whether it is certain that no config needs an entry. It then
// returns the needed entry that was most likely meant, or zero.
func (r *RootConfigs) Unused(ctx context.Context, id store.ID) (meant store.ID, isUnused bool) {
	var log report.Log
	var needed []store.ID
	for _, config := range r.all {
		for _, other := range config.entries(ctx, &log) {
			needed = append(needed, other.Normal())
		}
	}
	if id = id.Normal(); len(r.all) == 0 || r.isBroken || log.Failed() || slices.Contains(needed, id) {
		return store.ID{}, false
	}
	best := 0
	for _, other := range needed {
		if score := likeness(id, other); score > best {
			meant, best = other, score
		}
	}
	return meant, true
}

// likeness says how well a typed entry stands for another, and is 0 if it doesn't.
func likeness(typed, other store.ID) int {
	if typed.Name == other.Key && typed.Key == other.Name {
		return 1
	}
	name, key := wordLikeness(typed.Name, other.Name), wordLikeness(typed.Key, other.Key)
	if name == 0 || key == 0 {
		return 0
	}
	return 4*(name+key) + wordLikeness(typed.Namespace, other.Namespace)
}

func wordLikeness(typed, other string) int {
	switch {
	case typed == other:
		return 3
	case spelling.IsSlip(typed, other):
		return 2
	case strings.Contains("-"+typed+"-", "-"+other+"-"): // with an overlay's prefix or suffix, or a hash
		return 1
	}
	return 0
}
