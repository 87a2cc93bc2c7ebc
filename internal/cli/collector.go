package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector makes garbage collections rare, unless the user has set GOGC.
// Most of what a run allocates is YAML nodes that stay until it ends, so a
// collection reads much and frees little.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		scheduleCollection(0)
	}
}

// scheduleCollection has the heap collected when it reaches a ceiling, which few
// runs do. The ceiling triples while live bytes fill more than three quarters of it.
func scheduleCollection(live uint64) {
	ceiling := uint64(144 << 20)
	for live > ceiling/4*3 {
		ceiling *= 3
	}
	const smallestHeap = 4 << 20 // Go takes the percentage of at least this.
	debug.SetGCPercent(int(100*ceiling/max(live, smallestHeap)) - 100)

	// This runs after the next collection.
	runtime.AddCleanup(new([64]byte), func(sample []metrics.Sample) {
		metrics.Read(sample)
		scheduleCollection(sample[0].Value.Uint64())
	}, []metrics.Sample{{Name: "/gc/heap/live:bytes"}})
}
