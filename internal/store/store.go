// Package store keeps minted values: in a folder, in an encrypted folder, in a
// resource of the package, or in Vault. docs/store-format.md describes the files.
//
// A run works with a Tx, and a command with an Editor. Each sees one consistent
// state of the store, and gathers changes until they are committed together.
// Below them a catalog holds the entries, a volume the header and the Cipher,
// and a Backend the files.
package store

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"sync"

	"mintage.dev/mintage/internal/keys"
	"mintage.dev/mintage/internal/system"
)

// Options say where the store is and how to open it.
type Options struct {
	Sys          system.System
	Dir          string // --store, or ""
	Configured   Configured
	Root         string   // holds the default location
	IDs          []string // the storeId of each config that has one
	Create       bool     // createStore
	IdentityFile string   // --identity, or ""
	Recipients   []string // from the config
	// Batch, if set, takes the commits in place of the store.
	Batch *Batch
	// GivenRecipients are those of the command line, whose plugins need no approval.
	GivenRecipients []string
	// ReadOnly says that the run is frozen, or that a change would not last.
	ReadOnly bool
	// Confirmed allows a new value for an entry whose old one was moved or purged.
	// MintHint is the command by which a user confirms, for messages.
	Confirmed bool
	MintHint  string
	// InUsersFolder says that Sys.Dir is where the user types commands.
	InUsersFolder bool
	// AcceptForeign opens a Store whose values came from upstream.
	AcceptForeign bool
	// Companions returns the keys that a command changes when it is given one that
	// no record describes. found says whether the store has a value of that key.
	Companions func(key string, found bool) []string
	// IsPrivate reports whether only the store may hold an entry's value. It is told
	// which source made the value, and what was decided before.
	IsPrivate func(id ID, source string, before bool) bool
}

// Store is a store that is opened on first need.
type Store struct {
	options   Options
	backend   Backend
	pkg       *Package // nil unless the store is in a package
	vault     *inVault // nil unless the store is in Vault
	encrypter keys.Encrypter
	absent    bool
}

func newStore(b Backend, o Options) *Store {
	find := func() (keys.Keyring, error) { return keys.Find(o.Sys, o.IdentityFile) }
	if o.Batch != nil {
		b = inBatch{b, o.Batch}
	}
	return &Store{options: o, backend: b, encrypter: keys.Encrypter{Sys: o.Sys, Root: o.Root, Keyring: sync.OnceValues(find), Given: o.GivenRecipients}}
}

// Name tells the store from others, and is a phrase for messages.
func (s *Store) Name() string { return s.backend.String() }

// IsVault reports whether the store is in Vault.
func (s *Store) IsVault() bool { return s.vault != nil }

// Check fails unless the store has the id that each config demands. If none
// does, it touches nothing.
func (s *Store) Check(ctx context.Context) error {
	if len(s.options.IDs) == 0 {
		return nil
	}
	tx := s.newTx(ctx, reading)
	defer tx.Close()
	return tx.open()
}

// Resolve runs fn without a lock. If fn wanted to write, or another run's
// commit came between its reads, it runs again on a fresh Tx; only the last
// time counts. All writes belong inside fn. The caller checks the Tx's Err,
// commits it if all is well, and closes it.
func (s *Store) Resolve(ctx context.Context, fn func(*Tx)) (*Tx, error) {
	return s.consistently(ctx, reading, func(tx *Tx) {
		if tx.mode == writing {
			tx.encryptForConfig()
		}
		if fn(tx); tx.used && tx.vol.awaitsEncryption() {
			_ = tx.mayWrite("the encrypted store") // so that the pass is repeated
		}
	})
}

// Preview is like Resolve, but takes no lock and keeps what fn writes in memory.
// The Tx tells its Changes, and refuses to commit them. The caller closes it.
func (s *Store) Preview(ctx context.Context, fn func(*Tx)) (*Tx, error) {
	return s.consistently(ctx, previewing, fn)
}

const (
	unlockedTries = 5 // before a reader that is overtaken again and again waits for the lock
	maxTries      = 500
)

// consistently runs fn until it has seen one state of the store, and was allowed
// all that it asked for.
func (s *Store) consistently(ctx context.Context, m mode, fn func(*Tx)) (*Tx, error) {
	for tries := 1; tries <= maxTries && ctx.Err() == nil; tries++ {
		tx := s.newTx(ctx, m)
		fn(tx)
		torn := tx.files.isTorn()
		if !torn && tx.wanted == "" {
			return tx, nil
		}
		tx.Close()
		if torn && (tries < unlockedTries || m == previewing) {
			continue
		}
		if locked, err := s.lock(ctx); err == nil {
			if fn(locked); !locked.files.isTorn() { // Vault has no lock to prevent it
				return locked, nil
			}
			locked.Close()
		} else if !torn {
			tx.files.err = BrokenError{fmt.Errorf("%s has to be stored, but %w", tx.wanted, err)}
			return tx, nil
		}
	}
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s keeps changing while it is read; try again", s.backend))
}

// View runs a command that only reads, perhaps more than once, and returns the
// store's warnings.
func (s *Store) View(ctx context.Context, fn func(*Editor) error) (warnings []string, err error) {
	var failure error
	tx, err := s.consistently(ctx, reading, func(tx *Tx) { failure = tx.edit(fn) })
	if err != nil {
		return nil, err
	}
	defer tx.Close()
	return tx.Warnings(), failure
}

// Change runs a command under the lock, commits what it did unless it fails,
// and returns the store's warnings. In Vault the command may run more than once.
func (s *Store) Change(ctx context.Context, fn func(*Editor) error) (warnings []string, err error) {
	err = Retry(ctx, func() error {
		tx, err := s.lock(ctx)
		if err != nil {
			return err
		}
		defer tx.Close()
		tx.encryptForConfig()
		if err := tx.edit(fn); tx.files.isTorn() {
			return fmt.Errorf("%s can't be written: %w", s.backend, ErrConflict)
		} else if err != nil {
			return err
		}
		warnings = tx.Warnings()
		return tx.Commit(ctx)
	})
	return warnings, err
}

// lock returns a Tx that may write. It reads the header first, so that a store of
// a newer format is not even locked.
func (s *Store) lock(ctx context.Context) (*Tx, error) {
	probe, tx := s.newTx(ctx, reading), s.newTx(ctx, writing)
	err := probe.vol.open(ctx, false)
	if probe.Close(); err != nil {
		return nil, err
	}
	if err := tx.open(); tx.files.snapshot == nil {
		return nil, err
	}
	return tx, nil
}

func randomWord(sys system.System) (string, error) {
	var word [8]byte
	if _, err := io.ReadFull(sys.Rand, word[:]); err != nil {
		return "", fmt.Errorf("there is no randomness: %w", err)
	}
	return hex.EncodeToString(word[:]), nil
}
