package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/keys"
)

// Recoded says what Encrypt or Rekey did.
type Recoded struct {
	// Files counts the values, earlier values and pins that were encrypted.
	Files int
	// Removed are the former recipients that are no more.
	Removed []string
}

// Encrypt encrypts a plain store. In one that already has these recipients, it
// encrypts the plain files that were put there since.
func (ed *Editor) Encrypt(recipients []string) (Recoded, error) {
	wanted, _, err := keys.ParseRecipients(recipients)
	if err != nil {
		return Recoded{}, err
	}
	if ed.vol.encrypted() && !slices.Equal(wanted, ed.vol.header.Recipients) {
		return Recoded{}, fmt.Errorf("%s is already encrypted, for other recipients; %s changes them", ed.vol, ed.Hints().withRecipients("rekey", wanted))
	}
	return ed.recode(wanted, &recoder{ed: ed, onlyPlain: ed.vol.encrypted()})
}

// Rekey encrypts an encrypted store anew, for other recipients. With the same
// ones it catches up on values that a merge has brought in.
func (ed *Editor) Rekey(recipients []string) (Recoded, error) {
	wanted, _, err := keys.ParseRecipients(recipients)
	if err != nil {
		return Recoded{}, err
	}
	if !ed.vol.encrypted() {
		return Recoded{}, fmt.Errorf("%s is not encrypted; run %s", ed.vol, ed.Hints().withRecipients("encrypt", wanted))
	}
	// A repeat after an interruption may come with an identity that was just removed.
	return ed.recode(wanted, &recoder{ed: ed, lenient: slices.Equal(wanted, ed.vol.header.Recipients)})
}

// recoder opens all that is secret under the old header, to write it under the new.
type recoder struct {
	ed        *Editor
	onlyPlain bool // leave what is encrypted as it is
	lenient   bool // leave what the identity doesn't open as it is
	files     int
	skipped   int
	secrets   []secret
}

type secret struct {
	plain []byte
	write func(content []byte)
}

func (ed *Editor) recode(recipients []string, r *recoder) (Recoded, error) {
	if len(recipients) == 0 {
		return Recoded{}, errors.New("there is no recipient; give at least one")
	}
	ed.vol.erases = true
	ed.entries.adoptFound()
	entries, err := ed.entries.all()
	if err != nil {
		return Recoded{}, err
	}
	if err := cmp.Or(r.openFiles(), r.openSealed(), r.openRecipes(entries)); err != nil {
		return Recoded{}, err
	}
	removed := slices.DeleteFunc(slices.Clone(ed.vol.header.Recipients), func(old string) bool { return slices.Contains(recipients, old) })
	ed.vol.noteReaders(entries, recipients)
	if !slices.Equal(recipients, ed.vol.header.Recipients) || ed.vol.newHeader {
		if err := ed.vol.setRecipients(recipients); err != nil {
			return Recoded{}, err
		}
		ed.vol.newHeader = true
		ed.files.write(headerFile, encode(ed.vol.header))
	}
	for _, s := range r.secrets {
		content, err := ed.vol.cipher.Encrypt(s.plain)
		if err != nil {
			return Recoded{}, err
		}
		s.write(content)
	}
	for _, e := range entries {
		if content := ed.files.changes[ageFile(e.file)]; content != nil && e.Value != nil {
			e.noteEdit()
			e.content, e.stray, e.Value.Sum = content, "", digest(content)
		}
		if e.noteRekeyed(); !r.onlyPlain || ed.files.changes[ageFile(e.file)] != nil {
			e.save()
		}
	}
	ed.vol.warnings = slices.DeleteFunc(ed.vol.warnings, func(w string) bool { return strings.HasSuffix(w, strayAdvice) || !r.onlyPlain && isStaleWarning(w) })
	if r.skipped > 0 {
		ed.vol.warnf("the store already has these recipients; %d secrets that the identity doesn't open were left as they are", r.skipped)
	}
	return Recoded{Files: r.files, Removed: removed}, nil
}

// open queues a secret to be written anew, and reports whether it did.
func (r *recoder) open(name string, content []byte, isEncrypted bool, write func([]byte)) (bool, error) {
	if isEncrypted && r.onlyPlain {
		return false, nil
	}
	var err error
	if isEncrypted {
		content, err = r.ed.vol.age.Decrypt(name, content)
	} else if hasConflict(content) {
		err = r.ed.files.damaged(name, content)
	}
	if r.lenient && errors.Is(err, errWrongIdentity) {
		r.skipped++
		return false, nil
	}
	r.secrets = append(r.secrets, secret{content, write})
	return err == nil, err
}

// openFiles goes by the files and not by the records, so that none is missed.
func (r *recoder) openFiles() error {
	ed := r.ed
	names, earlier := ed.files.list("."), ed.files.list(earlierDir)
	if slices.Contains(names, lok8sAllowFile) {
		ed.files.remove(lok8sAllowFile) // it repeats the pins, and lok8s can't use the store any more
	}
	var obsolete []string
	for _, name := range append(slices.DeleteFunc(names, func(name string) bool { return !isValueFile(name) }), earlier...) {
		if strings.HasSuffix(name, lok8sCopySuffix) && !ed.vol.hasRecord(name) {
			ed.vol.warnf("lok8s's .enc copies in %s were left as they are; delete them once you no longer need them", ed.vol)
			continue
		}
		target, isEncrypted := name, ed.vol.isCiphertext(name)
		if !isEncrypted {
			target, obsolete = ageFile(name), append(obsolete, name)
		}
		queued, err := r.open(name, ed.files.read(name), isEncrypted, func(content []byte) { ed.files.write(target, content) })
		if err != nil {
			return err
		}
		if queued {
			r.files++
		}
	}
	ed.files.remove(obsolete...)
	return nil
}

func (r *recoder) openRecipes(entries []*entry) error {
	for _, e := range entries {
		for _, g := range e.generations() {
			if g.Recipe == nil {
				continue
			}
			if _, err := r.open(e.recordFile, g.Recipe, keys.IsEncrypted(g.Recipe), func(content []byte) { g.Recipe = content }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *recoder) openSealed() error {
	for _, name := range slices.DeleteFunc(r.ed.files.list(sealedDir), func(name string) bool { return !strings.HasSuffix(name, recordSuffix) }) {
		sealed, err := r.ed.vol.readSealed(name)
		if err == nil && sealed != nil && sealed.Private != nil {
			_, err = r.open(name, sealed.Private, keys.IsEncrypted(sealed.Private), func(content []byte) {
				sealed.Private = content
				r.ed.files.write(name, encode(sealed))
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
