package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"mintage.dev/mintage/internal/system"
)

// lockFolder has runs in place take turns. A package's store has no lock of its
// own, and two runs must not each mint into it.
func lockFolder(ctx context.Context, sys system.System, dir string) (unlock func(), err error) {
	// Windows can't lock a folder. There, saving refuses a file that changed meanwhile.
	if _, err := os.Stat(dir); err != nil || runtime.GOOS == "windows" {
		return func() {}, nil // reading the folder reports that better.
	}
	ctx, stop := sys.WhileLocking(ctx)
	defer stop()
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, cmp.Or(context.Cause(ctx), err))
	}
	return func() { _ = lock.Close() }, nil
}
