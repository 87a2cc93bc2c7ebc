package gc

import "mintage.dev/mintage/internal/cluster"

// Action is what a pass does with one candidate.
type Action string

// The actions. All but Keep write to the cluster.
const (
	Keep    Action = "keep"
	Mark    Action = "mark"   // found unused: its grace period starts
	Unmark  Action = "unmark" // found needed again
	Delete  Action = "delete"
	Restore Action = "restore" // deleted, then put back for a user that appeared meanwhile
)

// Change is what happens to one candidate.
type Change struct {
	cluster.ID
	Action Action `json:"action"`
	Reason string `json:"reason"`
}

// Result is what a pass did, or would do.
type Result struct {
	// Written is false for a plan.
	Written bool `json:"written"`
	// Changes has one entry for each generated object with a hashed name, in
	// order of namespace, kind and name.
	Changes []Change `json:"items"`
	// Unlisted names the kinds that could not be listed, and so stopped the pass.
	Unlisted []string `json:"unlisted,omitempty"`
	// Warnings tell of provenance that could not be removed.
	Warnings []string `json:"warnings,omitempty"`
}

// Count returns how many candidates have an action.
func (r *Result) Count(action Action) int {
	n := 0
	for _, change := range r.Changes {
		if change.Action == action {
			n++
		}
	}
	return n
}
