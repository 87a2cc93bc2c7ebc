package store

import (
	"errors"
	"fmt"

	"mintage.dev/mintage/internal/store/kv"
)

// The errors that callers tell apart with errors.Is. Any other error is a
// complete message for the user, and names its entry.
var (
	// ErrNeedsLock says that a Tx that may only read was asked to write. Resolve
	// runs its function again, under the lock.
	ErrNeedsLock = errors.New("the store has to be locked first")
	// ErrConflict says that another run committed first. Nothing was stored, and
	// the caller starts again with a new Tx, as Retry does.
	ErrConflict = kv.ErrConflict
	// ErrMissing says that there is no value, and none was to be minted.
	ErrMissing = errors.New("not in the store")
	// ErrNoIdentity says that the value exists, but is encrypted and there is
	// no identity to try.
	ErrNoIdentity = errors.New("there is no identity to open it")
)

// BrokenError says that the store as a whole can't be used. Every later call
// returns it too, so a run reports it once, from Tx.Err.
type BrokenError struct{ error }

func (e BrokenError) Unwrap() error { return e.error }

// Handled reports whether a run should leave an error unreported, because it is
// ErrNeedsLock or a BrokenError.
func Handled(err error) bool {
	return errors.Is(err, ErrNeedsLock) || errors.As(err, new(BrokenError))
}

func missing(id ID) error { return fmt.Errorf("%s is %w", id, ErrMissing) }

// MissingError is ErrMissing for a value that would have been minted, and says why.
type MissingError struct {
	ID    ID
	Cause Cause
}

func (e MissingError) Error() string { return missing(e.ID).Error() }
func (e MissingError) Unwrap() error { return ErrMissing }
