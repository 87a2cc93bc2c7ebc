package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneCollector makes garbage collections rare, unless the user has set GOGC.
// Most of what a run allocates is YAML nodes that stay until it ends, so a
// collection reads much and frees little.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// The first collection comes at this percentage of 4 MB, which few runs
	// reach. Each later one comes when the heap has grown by this percentage.
	const first, later = 2000, 75
	debug.SetGCPercent(first)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, later)
}
