package store

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/keys"
)

// Copy is all that a store holds, on its way to another.
type Copy struct {
	header  header
	files   map[string][]byte // by name; the header is not among them
	entries []ID
}

// Entries returns the entries that a copy has, retired ones too.
func (c Copy) Entries() []ID { return c.entries }

// Verify fails unless a store holds exactly what the copy does.
func (c Copy) Verify(other Copy) error {
	if c.header.ID != other.header.ID || !slices.Equal(c.header.Recipients, other.header.Recipients) {
		return fmt.Errorf("%s differs", headerFile)
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(c.files)), slices.Sorted(maps.Keys(other.files))) {
		if a, b := c.files[name], other.files[name]; (a == nil) != (b == nil) || !bytes.Equal(a, b) {
			return fmt.Errorf("%s differs", name)
		}
	}
	return nil
}

// Export returns all that the store holds. With plain, it is decrypted.
func (s *Store) Export(ctx context.Context, plain bool) (c Copy, err error) {
	_, err = s.View(ctx, func(ed *Editor) (err error) {
		if c, err = ed.contents(); err == nil && plain && ed.vol.encrypted() {
			err = ed.decrypt(&c)
		}
		return err
	})
	return c, err
}

func (ed *Editor) contents() (Copy, error) {
	c := Copy{header: ed.vol.header, files: map[string][]byte{}}
	entries, err := ed.entries.all()
	for _, e := range entries {
		if e.hidden != nil {
			return c, e.hidden
		}
	}
	c.entries = idsOf(entries)
	values := slices.DeleteFunc(ed.files.list("."), func(name string) bool {
		return !isValueFile(name) || strings.HasSuffix(name, lok8sCopySuffix) && !ed.vol.hasRecord(name) && ed.files.has(strings.TrimSuffix(name, lok8sCopySuffix))
	})
	records := slices.DeleteFunc(slices.Concat(ed.files.list(recordsDir), ed.files.list(sealedDir)), func(name string) bool {
		return !strings.HasSuffix(name, recordSuffix)
	})
	for _, name := range slices.Concat(values, records, ed.files.list(earlierDir)) {
		if c.files[name] = ed.files.read(name); hasConflict(c.files[name]) {
			return c, ed.files.damaged(name, c.files[name])
		}
	}
	return c, err
}

// decrypt turns the copy of an encrypted store into that of a plain one.
func (ed *Editor) decrypt(c *Copy) (err error) {
	open := func(name string, content []byte) []byte {
		if err == nil && content != nil {
			content, err = ed.vol.cipher.Decrypt(name, content)
		}
		return content
	}
	plain := map[string][]byte{}
	take := func(name string) { // by its plain name, which a long encrypted one doesn't show
		if content := c.files[ageFile(name)]; content != nil {
			plain[name] = open(ageFile(name), content)
			delete(c.files, ageFile(name))
		}
	}
	entries, _ := ed.entries.all() // contents has loaded them
	for _, e := range entries {
		for _, name := range []string{e.file, pinFile(e.ID), pinFile(ID{Name: e.Name, Key: e.Key})} {
			take(name)
		}
		for _, g := range e.generations() {
			take(earlierFile(e.file, g.Serial))
			g.Recipe = open(e.recordFile, g.Recipe)
		}
		if e.Value != nil && !e.isEdited() {
			e.Value.Sum = digest(plain[e.file])
		}
		if e.recorded {
			c.files[e.recordFile] = encode(e.record)
		}
	}
	for name, content := range c.files {
		var sealed sealedRecord
		if stem, ok := strings.CutSuffix(name, ageSuffix); ok && keys.IsEncrypted(content) {
			plain[stem] = open(name, content)
		} else if strings.HasPrefix(name, sealedDir) && decode(content, &sealed) == nil {
			sealed.Private = open(name, sealed.Private)
			plain[name] = encode(sealed)
		} else {
			plain[name] = content
		}
	}
	c.files, c.header.Recipients = plain, nil
	return err
}

// Receive fills a store that holds nothing with a copy, and gives it the copy's
// id. It returns what the store then holds. The store is encrypted for the first
// of: the recipients given, its own, and the copy's.
func (ed *Editor) Receive(c Copy, recipients []string) (Copy, error) {
	if !ed.vol.isEmpty() {
		return Copy{}, fmt.Errorf("%s already holds values, and nothing was copied; name a new place", ed.vol)
	}
	if len(recipients) == 0 {
		recipients = ed.vol.header.Recipients
	}
	ed.vol.header.ID, ed.vol.newHeader = c.header.ID, true
	if err := ed.vol.setRecipients(c.header.Recipients); err != nil {
		return Copy{}, err
	}
	ed.files.write(headerFile, encode(ed.vol.header))
	for name, content := range c.files {
		var sealed sealedRecord
		if strings.HasPrefix(name, sealedDir) && decode(content, &sealed) == nil {
			sealed.Owner = ed.vol.store.owner()
			content = encode(sealed)
		}
		ed.files.write(name, content)
	}
	ed.files.expect(c.entries...)
	_, err := ed.entries.all()
	for _, e := range ed.entries.loaded { // also those that only say where their values went
		// Where dots make the Secret's name a guess, a public field could be in the wrong secret.
		e.Owner, e.Private = nil, e.Private || e.Guessed && strings.Contains(e.Key, ".")
		e.save()
	}
	if wanted, _, _ := keys.ParseRecipients(recipients); err == nil && len(recipients) > 0 && !ed.vol.encrypted() {
		_, err = ed.Encrypt(recipients)
	} else if err == nil && len(recipients) > 0 && !slices.Equal(wanted, c.header.Recipients) {
		_, err = ed.Rekey(recipients)
	}
	if err != nil {
		return Copy{}, err
	}
	return ed.contents()
}
