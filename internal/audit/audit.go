// Package audit lists the values that configs keep in their stores, says which
// are due to be replaced, and chooses those that "mintage mint --due" rotates.
// It needs no value, and reads only certificates.
package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"mintage.dev/mintage/internal/display"
	"mintage.dev/mintage/internal/engine"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/review"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
	"mintage.dev/mintage/internal/system"
)

// Report is what "mintage audit" says. Programs read its JSON, so the fields are fixed.
type Report struct {
	Values []Value `json:"values"`

	entries []*entry
	now     time.Time
}

// Value describes one entry of a store.
type Value struct {
	Namespace string `json:"namespace"`
	Secret    string `json:"secret"`
	Key       string `json:"key"`
	// Source is the config's field that the value comes from.
	Source string `json:"source"`
	// Users name its Secret, or an object that holds something made from it.
	Users  []review.ID `json:"users"`
	Due    bool        `json:"due"`
	Reason Reason      `json:"reason"`
	// Manual says why "mintage mint --due" leaves a due value to a person.
	Manual string `json:"manual,omitempty"`
	// Missing says that the value is yet to be minted or supplied.
	Missing bool      `json:"missing,omitempty"`
	Created time.Time `json:"created,omitzero"`
	Age     string    `json:"age,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// Reason is why a value is due, or "".
type Reason string

// The reasons, the weightiest first.
const (
	ByRecipient Reason = "recipient"
	ByAge       Reason = "maxAge"
	ByExpiry    Reason = "renewBefore"
)

// Of audits the plan of a job whose Audit is set. It returns nil after logging an error.
func Of(ctx context.Context, plan *engine.Plan, output *review.Manifests, sys system.System, log *report.Log) *Report {
	now := sys.Now()
	r := &Report{Values: []Value{}, entries: entriesOf(plan.Declared, output), now: now}
	if readStores(ctx, r.entries, sys, log); log.Failed() {
		return nil
	}
	for _, e := range r.entries {
		for i := range e.values {
			e.values[i].reason = e.reasonFor(e.values[i].Status, now)
		}
	}
	for _, e := range r.entries {
		r.Values = append(r.Values, e.describe(now, log)...)
	}
	slices.SortStableFunc(r.Values, func(a, b Value) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Secret, b.Secret), cmp.Compare(a.Key, b.Key))
	})
	return r
}

// Due counts the values that are due.
func (r *Report) Due() (n int) {
	for _, v := range r.Values {
		if v.Due {
			n++
		}
	}
	return n
}

// expiring is a source whose value has an end.
type expiring interface {
	// Notice returns how long before that end the value is due.
	Notice() time.Duration
}

func (e *entry) reasonFor(s store.Status, now time.Time) Reason {
	var notice time.Duration
	if source, ok := e.source.(expiring); ok {
		notice = source.Notice()
	}
	switch {
	case s.Exposed:
		return ByRecipient
	case e.MaxAge > 0 && !s.Since.IsZero() && now.Sub(s.Since) > e.MaxAge:
		return ByAge
	case !s.Expires.IsZero() && !now.Before(s.Expires.Add(-notice)):
		return ByExpiry
	}
	return ""
}

// describe lists the values that the store has of an entry, or else those it lacks.
func (e *entry) describe(now time.Time, log *report.Log) (values []Value) {
	if len(e.values) == 0 {
		return nil
	}
	users, isStored := e.users(), slices.ContainsFunc(e.values, func(v value) bool { return v.Serial != "" })
	for _, v := range e.values {
		isGiven := slices.ContainsFunc(e.Footprint.Gives, func(o spec.Output) bool { return o.StoredAs == v.Key })
		if v.Serial == "" && (isStored || !isGiven) {
			continue
		}
		row := Value{
			Namespace: v.Namespace, Secret: v.Name, Key: v.Key, Source: e.sourceName, Users: users,
			Due: v.reason != "", Reason: v.reason, Missing: v.Serial == "", Created: v.Since.Truncate(time.Second), Expires: v.Expires,
		}
		if row.Due {
			row.Manual = e.whyManual()
		}
		if !v.Since.IsZero() {
			row.Age = display.Age(now.Sub(v.Since))
		} else if e.MaxAge > 0 && !row.Missing {
			log.Warnf(e.Footprint.At, "the store doesn't know when %s was made, so maxAge can't apply to it; rotate it once", v.ID)
		}
		values = append(values, row)
	}
	return values
}
