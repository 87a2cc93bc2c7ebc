package audit

import (
	"fmt"
	"slices"

	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/review"
	"mintage.dev/mintage/internal/spec"
)

func (e *entry) isDue() bool {
	return slices.ContainsFunc(e.values, func(v value) bool { return v.reason != "" })
}

// isOnlyEnding reports whether nothing but its end makes the entry due.
func (e *entry) isOnlyEnding() bool {
	return !slices.ContainsFunc(e.values, func(v value) bool { return v.reason != "" && v.reason != ByExpiry })
}

// whyNoLaterEnd says why a new value would end when this one does, or is "". A
// scheduled job would otherwise replace it, and restart its users, at every run.
func (e *entry) whyNoLaterEnd() string {
	if token, ok := e.source.(*spec.JWT); ok && token.Claims["exp"] != nil {
		return "its claim exp sets its end; edit that"
	}
	return e.issuerLimit
}

func (e *entry) isInFixedSecret() bool {
	return e.Kind == spec.KindSecret && slices.ContainsFunc(e.objects, func(o review.Holder) bool { return o.IsFixed })
}

// isRotated reports whether "mint --due" replaces the entry on its own account.
func (e *entry) isRotated() bool {
	return e.isDue() && e.Footprint.Renewal == spec.ByMinting && e.whyKept() == ""
}

// whyKept says what forbids replacing a value that could be minted, or is "".
func (e *entry) whyKept() string {
	holders := e.withDependents()
	switch i := slices.IndexFunc(holders, (*entry).isInFixedSecret); {
	case i == 0:
		return "its Secret is immutable and has a plain name, as a master key's has"
	case i > 0:
		return fmt.Sprintf("the immutable Secret %s, which has a plain name, is made from it", holders[i].Name)
	case slices.ContainsFunc(e.values, func(v value) bool { return v.Outdated }):
		return "the store has a value for a later rotate token than this config's"
	case e.Lok8s && e.Store.IsVault():
		return "lok8s's kind takes no rotate token; run " + e.Store.Hints().Entry("rotate", e.values[0].ID)
	case e.isOnlyEnding():
		return e.whyNoLaterEnd()
	}
	return ""
}

// whyManual says why "mint --due" doesn't replace the entry, or is "" if it does.
func (e *entry) whyManual() string {
	switch e.Footprint.Renewal {
	case spec.ByPerson:
		return "a person must supply it"
	case spec.ByChart:
		return "it is pinned"
	case spec.ByRollover:
		return "it is a CA; run " + e.Store.Hints().RotateCA(e.placeOf("").ID)
	case spec.ByInputs:
		if !slices.ContainsFunc(e.withInputs(), (*entry).isRotated) {
			return "it changes only with the values that it is made from"
		}
		return ""
	default:
		return e.whyKept()
	}
}

// Rotation is a value that "mint --due" replaces, and where its config is.
type Rotation struct {
	job.Rotation
	entry *entry
}

// UsesVault reports whether any value is in Vault. No pull request guards such a
// store, so its values are rotated by tokens in the configs.
func (r *Report) UsesVault() bool {
	return slices.ContainsFunc(r.entries, func(e *entry) bool { return len(e.values) > 0 && e.Store.IsVault() })
}

// Rotations returns what replaces all that is due and can be minted.
func (r *Report) Rotations() (rotations []Rotation) {
	byToken := r.UsesVault()
	for _, e := range r.entries {
		if !e.isRotated() || slices.ContainsFunc(e.values, func(v value) bool { return v.Superseded }) {
			continue
		}
		if byToken {
			key, _ := e.rotation()
			rotations = append(rotations, Rotation{job.Rotation{Store: e.Store.Name(), ID: e.placeOf(key).ID, Token: r.now.UTC().Format("due-20060102-150405")}, e})
			continue
		}
		// A certificate that merely ends keeps its key.
		for _, v := range e.values {
			if v.Serial != "" && (v.reason != "" || !e.isOnlyEnding()) {
				rotations = append(rotations, Rotation{job.Rotation{Store: e.Store.Name(), ID: v.ID, Serial: v.Serial}, e})
			}
		}
	}
	return rotations
}
