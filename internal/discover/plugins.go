package discover

import (
	"context"

	"mintage.dev/mintage/internal/allow"
	"mintage.dev/mintage/internal/job"
	"mintage.dev/mintage/internal/keys"
	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/spec"
	"mintage.dev/mintage/internal/store"
)

// pluginRequests lists the age plugins among a config's recipients. root is the
// folder that is rendered.
func pluginRequests(config *spec.Config, root string) []allow.Request {
	requests := recipientRequests(config.Settings.Recipients, config.At.Child("recipients"), root)
	if seal := config.Settings.Seal; seal != nil {
		requests = append(requests, recipientRequests(seal.Recipients, config.At.Child("seal"), root)...)
	}
	return requests
}

// storeRequests lists the age plugins among the recipients of the stores that
// renders of these folders would use.
func (f RequestFinder) storeRequests(ctx context.Context, roots []string) (requests []allow.Request) {
	for _, root := range sorted.Set(roots) {
		stores := StoreFinder{Sys: f.Sys, Flags: job.Job{Store: f.Store, Root: root}}
		target, err := stores.Find(stores.Options())
		if err != nil {
			continue // a store that is missing or broken is for a render to report
		}
		var recipients []string
		_, _ = target.Open().View(ctx, func(ed *store.Editor) error {
			recipients = ed.Recipients()
			return nil
		})
		requests = append(requests, recipientRequests(recipients, report.Place{File: "the store of " + root}, root)...)
	}
	return requests
}

func recipientRequests(recipients []string, at report.Place, root string) (requests []allow.Request) {
	for _, need := range keys.Needs(recipients) {
		requests = append(requests, allow.Request{Need: need, At: at, Dir: root})
	}
	return requests
}
