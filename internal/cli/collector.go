package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector makes garbage collections rare, unless the user has tuned them.
// Most of what a run allocates is YAML nodes that stay until it ends, so a
// collection reads much and frees little.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		scheduleCollection(0)
	}
}

// scheduleCollection has the heap collected when it reaches a ceiling, which few runs
// do. If live bytes nearly fill that, a higher one applies, and then Go's own rule.
func scheduleCollection(live uint64) {
	ceiling := uint64(144 << 20)
	if live > ceiling/4*3 {
		ceiling = max(3*ceiling, 2*live)
	}
	const smallestHeap = 4 << 20 // Go takes the percentage of at least this.
	debug.SetGCPercent(int(100*ceiling/max(live, smallestHeap)) - 100)

	// This runs after the next collection, on a busy machine long after. Meanwhile the
	// percentage is too high for what is live then, so a limit holds the heap down.
	debug.SetMemoryLimit(int64(ceiling) / 4 * 5)
	runtime.AddCleanup(new([64]byte), func(sample []metrics.Sample) {
		metrics.Read(sample)
		scheduleCollection(sample[0].Value.Uint64())
	}, []metrics.Sample{{Name: "/gc/heap/live:bytes"}})
}
