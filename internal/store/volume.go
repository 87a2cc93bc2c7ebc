package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mintage.dev/mintage/internal/keys"
	"mintage.dev/mintage/internal/store/folder"
	"mintage.dev/mintage/internal/store/kv"
)

const format = 1

// header is what holds for the whole store. It changes only by command, so that
// branches never differ in it. A store without one is plain and has no id.
type header struct {
	Format     int      `json:"format"`
	ID         string   `json:"id,omitempty"`
	Recipients []string `json:"recipients,omitempty"`
}

// volume is an opened store as a whole: its files, its header, and the cipher
// that the header asks for. It knows nothing of single entries.
type volume struct {
	store     *Store
	files     *files
	header    header
	newHeader bool // header is to be written with the first change
	// marks stand for the header's recipients in a generation's record.
	marks    []string
	cipher   Cipher
	age      *ageCipher // also opens an encrypted file that is found in a plain store
	warnings []string
	// erases says that no copy of what is removed or replaced may remain.
	erases bool

	// changeID marks all that is written. It and now are set only if writing is allowed.
	changeID string
	now      time.Time
}

func (v *volume) String() string { return v.store.backend.String() }

func (v *volume) encrypted() bool { return len(v.header.Recipients) > 0 }

func (v *volume) warnf(format string, args ...any) {
	v.warnings = append(v.warnings, fmt.Sprintf(format, args...))
}

// open takes a snapshot and reads its header.
func (v *volume) open(ctx context.Context, write bool) (err error) {
	if v.files.snapshot, err = v.store.backend.Open(ctx, write); err != nil {
		return err
	}
	content := v.files.read(headerFile)
	if content == nil {
		v.header, v.newHeader = header{Format: format}, true
		return v.files.err
	}
	// A later format may give the other fields another shape.
	var version struct{ Format int }
	if decode(content, &version) == nil && version.Format > format {
		return fmt.Errorf("%s has format %d, and this Mintage knows only format %d; upgrade Mintage", v, version.Format, format)
	}
	if decode(content, &v.header) != nil || v.header.Format != format || v.setRecipients(v.header.Recipients) != nil {
		return v.files.damaged(headerFile, content)
	}
	return nil
}

func (v *volume) setRecipients(texts []string) (err error) {
	v.header.Recipients, v.age.recipients, err = keys.ParseRecipients(texts)
	v.marks = marksOf(v.header.Recipients)
	if v.cipher, v.age.canDecrypt = (noCipher{}), nil; v.encrypted() {
		v.cipher = v.age
	}
	return err
}

func (v *volume) checkID() error {
	for _, wanted := range v.store.options.IDs {
		switch {
		case wanted == v.header.ID:
		case v.header.ID == "":
			return fmt.Errorf("%s has no id, but the config is for the store %q; get that store, or if this is the one, "+
				"run %s", v, wanted, v.store.Hints().Command("init", "--id", wanted))
		default:
			return fmt.Errorf("%s has the id %q, but the config is for the store %q; use that environment's own store", v, v.header.ID, wanted)
		}
	}
	return nil
}

// checkRecipients compares the store with the config's recipients. An empty store
// takes them, and they are written with its first value.
func (v *volume) checkRecipients() error {
	wanted, _, err := keys.ParseRecipients(v.store.options.Recipients)
	switch {
	case len(wanted) == 0 || slices.Equal(wanted, v.header.Recipients):
		return err
	case v.isEmpty():
		v.newHeader = true
		return v.setRecipients(wanted)
	case v.encrypted():
		return fmt.Errorf("%s is encrypted for other recipients than the config names; run %s, "+
			"or put the store's recipients in the config: %s", v, v.store.Hints().withRecipients("rekey", wanted), strings.Join(v.header.Recipients, ", "))
	case v.store.pkg == nil:
		return fmt.Errorf("the config names recipients, but %s is not encrypted; run %s", v, v.store.Hints().withRecipients("encrypt", wanted))
	case v.store.pkg.NoPersist != "":
		v.warnf("%s is still to be encrypted for the config's recipients; render in place once", v)
	}
	return nil
}

// awaitsEncryption reports whether this is a package's plain Store that is to be
// encrypted for the recipients that its config has gained.
func (v *volume) awaitsEncryption() bool {
	pkg := v.store.pkg
	return v.files.err == nil && pkg != nil && pkg.NoPersist == "" && len(v.store.options.Recipients) > 0 && !v.encrypted()
}

// isEmpty reports whether the store holds nothing but its header.
func (v *volume) isEmpty() bool {
	return len(v.files.list(recordsDir))+len(v.files.list(earlierDir))+len(v.files.list(sealedDir)) == 0 &&
		!slices.ContainsFunc(v.files.list("."), isValueFile)
}

// stored returns the name under which this store keeps a secret file.
func (v *volume) stored(name string) string {
	if v.encrypted() {
		return ageFile(name)
	}
	return name
}

// isCiphertext tells the encrypted form of a file from a value whose key ends in .age.
func (v *volume) isCiphertext(name string) bool {
	return strings.HasSuffix(name, ageSuffix) && v.files.has(name) &&
		(v.encrypted() || !v.hasRecord(name) && keys.IsEncrypted(v.files.read(name)))
}

func (v *volume) hasRecord(file string) bool { return v.files.has(recordFile(file)) }

// commit stores the changes, with the header and the files for Git if they are due.
func (v *volume) commit(ctx context.Context) error {
	if len(v.files.changes) == 0 {
		return v.files.err
	}
	if v.newHeader {
		isEncryptedValue := func(name string) bool { return isValueFile(name) && v.isCiphertext(name) }
		if !v.encrypted() && slices.ContainsFunc(v.files.list("."), isEncryptedValue) {
			return fmt.Errorf("%s holds encrypted values, but %s, which names their recipients, is gone; "+
				"restore it, or name them again with %s", v, headerFile, v.store.Hints().withRecipients("encrypt", []string{"KEY"}))
		}
		v.files.write(headerFile, encode(v.header))
	}
	if v.store.pkg == nil && v.store.vault == nil {
		v.writeGitFiles()
	}
	if v.files.err != nil {
		return v.files.err
	}
	switch err := v.files.snapshot.Commit(ctx, v.changeID, v.files.changes); {
	case err == nil:
		return nil
	case errors.Is(err, folder.ErrUnfinished) || errors.Is(err, kv.ErrUnfinished) || errors.Is(err, kv.ErrUncertain) || errors.Is(err, kv.ErrOverruled):
		return fmt.Errorf("%s can't be written: %w", v, err)
	default:
		return fmt.Errorf("%s can't be written: %w; nothing was stored", v, err)
	}
}
