// Package parallel does independent pieces of work at the same time.
package parallel

import (
	"cmp"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// All calls work with every number below n, at most limit calls at a time, and
// returns the error of each call.
func All(limit, n int, work func(i int) error) []error {
	errs := make([]error, n)
	var next atomic.Int64
	worker := func() error {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			errs[i] = work(int(i))
		}
		return nil
	}
	var others errgroup.Group
	for range min(limit, n) - 1 {
		others.Go(worker)
	}
	// The caller works too, so a small job doesn't wait for another thread to wake.
	_, _ = worker(), others.Wait() // The errors are in errs.
	return errs
}

// Each calls work with every number below n, on all cores. It stops early on an
// error, and returns the one that a plain loop would have met first.
func Each(n int, work func(i int) error) error {
	var failed atomic.Pointer[int]
	return cmp.Or(All(runtime.GOMAXPROCS(0), n, func(i int) (err error) {
		if at := failed.Load(); at != nil && *at < i {
			return nil
		}
		if err = work(i); err != nil {
			failed.Store(new(i))
		}
		return err
	})...)
}

// Small is Each for work that takes microseconds and can't fail. A core takes many
// pieces at a time, so that a short job wakes no other.
func Small(n int, work func(i int)) {
	const batch = 32
	_ = Each((n+batch-1)/batch, func(b int) error {
		for i := b * batch; i < min((b+1)*batch, n); i++ {
			work(i)
		}
		return nil
	})
}
