package report

import "mintage.dev/mintage/internal/parallel"

// Each calls work for every item, on all cores. Each call has a log of its own, and
// log gets their problems in the order of the items, as from a plain loop.
func Each[T any](log *Log, items []T, work func(item T, log *Log)) {
	logs := make([]Log, len(items))
	parallel.Small(len(items), func(i int) { work(items[i], &logs[i]) })
	for _, own := range logs {
		log.Add(own.problems...)
	}
}
