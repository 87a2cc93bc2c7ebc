package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

// Of the runs that race, one wins each round. So maxRounds runs at once all succeed.
const (
	maxRounds = 500
	maxPause  = time.Second
)

// Retry calls attempt again while it returns ErrConflict.
func Retry(ctx context.Context, attempt func() error) error {
	for round := 1; ; round++ {
		began := time.Now()
		if err := attempt(); !errors.Is(err, ErrConflict) || round == maxRounds {
			return err
		}
		// A random pause, in step with the length of an attempt, spreads the rivals out.
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(rand.N(1 + min(time.Since(began)*time.Duration(round-1), maxPause))):
		}
	}
}
