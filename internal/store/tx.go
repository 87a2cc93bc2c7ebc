package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"mintage.dev/mintage/internal/sorted"
	"mintage.dev/mintage/internal/store/folder"
)

// mode says what becomes of a Tx's writes.
type mode int

const (
	reading    mode = iota // they are refused with ErrNeedsLock
	previewing             // they stay in memory
	writing                // they can be committed
)

// Tx is a run's view of a store, and the changes that the run makes to it. It is
// for one goroutine.
type Tx struct {
	mode    mode
	files   *files
	vol     *volume
	entries *catalog
	open    func() error // opens and checks the store, the first time it is called
	used    bool         // the run has asked for something that takes a store
	wanted  string       // the first thing that a reading Tx was asked to write
	changes changeLog
	// moves and hasEncrypted are for Upkeep.
	moves        []Change
	hasEncrypted bool
}

func (s *Store) newTx(ctx context.Context, m mode) *Tx {
	f := &files{backend: s.backend, fetched: map[string][]byte{}, changes: folder.Changes{}}
	v := &volume{store: s, files: f, cipher: noCipher{}, age: &ageCipher{encrypter: s.encrypter, files: f}}
	open := sync.OnceFunc(func() {
		var err error
		if f.fail(v.open(ctx, m == writing)); f.err == nil && m != reading {
			v.changeID, err = randomWord(s.options.Sys)
			v.now = s.options.Sys.Now().UTC()
		}
		if f.err == nil {
			f.fail(cmp.Or(err, v.checkID(), v.checkOwner()))
		}
	})
	return &Tx{mode: m, files: f, vol: v, entries: newCatalog(v), changes: changeLog{}, open: func() error { open(); return f.err }}
}

// need opens the store for something that can't do without it.
func (tx *Tx) need() error {
	if tx.open() == nil && !tx.used {
		tx.files.fail(tx.vol.checkRecipients())
	}
	tx.used = true
	return tx.files.err
}

// entry returns the entry of an ID, whether or not it has a value.
func (tx *Tx) entry(id ID) (*entry, error) {
	if err := id.check(); err != nil {
		return nil, err
	}
	if err := tx.need(); err != nil {
		return nil, err
	}
	e, err := tx.entries.get(id)
	if err == nil {
		err = tx.unprune(e)
	}
	return e, err
}

// mayWrite returns ErrNeedsLock, and notes what for, unless the Tx may write.
func (tx *Tx) mayWrite(what string) error {
	if tx.mode != reading {
		return nil
	}
	tx.wanted = cmp.Or(tx.wanted, what)
	return ErrNeedsLock
}

// edit runs a command. If the store broke meanwhile, that is the error.
func (tx *Tx) edit(fn func(*Editor) error) error {
	if err := tx.need(); err != nil {
		return err
	}
	err := fn(&Editor{files: tx.files, vol: tx.vol, entries: tx.entries})
	return cmp.Or(tx.files.err, err)
}

// encryptForConfig encrypts a package's plain Store whose config has gained recipients.
func (tx *Tx) encryptForConfig() {
	if tx.need() == nil && tx.vol.awaitsEncryption() {
		tx.files.fail(tx.edit(func(ed *Editor) error {
			_, err := ed.Encrypt(tx.vol.store.options.Recipients)
			return err
		}))
		tx.hasEncrypted = true
		tx.vol.age.canDecrypt = new(true) // it has just seen every value
	}
}

// Err returns the BrokenError of a store that the run needed, or nil.
func (tx *Tx) Err() error {
	if !tx.used {
		return nil
	}
	return tx.files.err
}

// Repeating reports whether Resolve is going to run its function again.
func (tx *Tx) Repeating() bool { return tx.wanted != "" }

// Confirmed reports whether the user has asked to mint, or for a plan of that.
func (tx *Tx) Confirmed() bool { return tx.vol.store.options.Confirmed }

// Encrypted reports whether the store has recipients, or is about to take the config's.
func (tx *Tx) Encrypted() bool {
	return tx.open() == nil && (tx.vol.encrypted() || len(tx.vol.store.options.Recipients) > 0 && tx.vol.isEmpty())
}

// CanRead reports whether stored values are in the clear, or there is an identity
// to try on them.
func (tx *Tx) CanRead() bool { return tx.open() != nil || tx.vol.cipher.CanDecrypt() }

// Warnings returns what the user should know about the store itself.
func (tx *Tx) Warnings() []string {
	if v := tx.vol; v.store.pkg != nil && tx.used && tx.files.err == nil && !v.encrypted() && !v.isEmpty() {
		v.warnf("%s holds secrets that are not encrypted; add recipients: [age1…] to the config before you commit or share that file", v)
	}
	if o := tx.vol.store.options; tx.used && o.Configured.Name != "" {
		if place, chosenBy := Locate(o); place != o.Configured.Name {
			tx.vol.warnf("the config names the store %s, but %s names %s, which is used; make them agree", o.Configured.Name, chosenBy, place)
		}
	}
	return sorted.Set(tx.vol.warnings)
}

// Commit stores every change, or none. In a package it edits the resource.
func (tx *Tx) Commit(ctx context.Context) error {
	switch {
	case tx.mode == previewing && tx.vol.store.options.Batch == nil: // a dry batch refuses it later
		return errors.New("a preview was to be stored; this is a bug in Mintage")
	case !tx.used || tx.files.err != nil:
		return tx.Err()
	case tx.wanted != "":
		return fmt.Errorf("%s was to be stored after the store was resolved; this is a bug in Mintage", tx.wanted)
	}
	inVault := tx.vol.store.vault
	if inVault != nil && tx.mode != previewing {
		inVault.catchUp(ctx)
	}
	if tx.mode == reading {
		return nil
	}
	if err := tx.vol.commit(ctx); err != nil || inVault == nil || !tx.vol.erases {
		return err
	}
	if err := inVault.eraseOldVersions(ctx); err != nil {
		return fmt.Errorf("%s is changed, but Vault still has earlier versions of its secrets: %w; then run the command again", tx.vol, err)
	}
	return nil
}

// Close releases the store. What was not committed is dropped.
func (tx *Tx) Close() {
	if tx != nil && tx.files.snapshot != nil {
		tx.files.snapshot.Close()
	}
}
