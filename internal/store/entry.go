package store

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"time"
)

// entry is one key of one Secret, with its history. Where the record and the
// value's file disagree, the file counts.
type entry struct {
	record
	vol        *volume
	file       string // its valueFile
	recordFile string
	recorded   bool
	// content is the newest value as the cipher encrypted it, or nil.
	content []byte
	// stray is the file that content came from, if that is in the other form:
	// plain in an encrypted store, or the reverse.
	stray string
	// hidden says why a value that exists is not in content.
	hidden error
	// selected is what Obtain chose in this Tx.
	selected *generation
}

// readRecord takes the record from a file. If there is none, the entry is taken to be id.
func (e *entry) readRecord(id ID, name string) (err error) {
	content := e.vol.files.read(name)
	e.record, e.recordFile, e.recorded = record{ID: id, Guessed: true}, name, content != nil
	if e.recorded {
		if e.record, err = parseRecord(content); err != nil {
			return e.vol.files.damaged(name, content)
		}
		if e.ID != id && e.isTombstone() {
			e.record = record{ID: id, Guessed: true} // it only shares the file's name
		}
	}
	return nil
}

const strayAdvice = "to encrypt it"

// readValue finds the newest value, and brings the record in line with it.
func (e *entry) readValue() (err error) {
	v, files := e.vol, e.vol.files
	e.content = files.read(v.stored(e.file))
	copyFile := fit(e.file, lok8sCopySuffix)
	wasRetired := e.Value == nil && e.last() != nil && !e.isDeleted()
	switch isPlainStray := v.encrypted() && files.has(e.file) && !v.isCiphertext(e.file); {
	case isPlainStray && e.content != nil:
		return fmt.Errorf("%s is in %s twice, encrypted and as the plain file %s; delete the one that is wrong", e.ID, v, e.file)
	case isPlainStray:
		v.warnf("%s in %s is not encrypted; run %s %s", e.file, v, v.store.Hints().withRecipients("encrypt", v.header.Recipients), strayAdvice)
		e.stray = e.file
		e.content, err = v.cipher.Encrypt(files.read(e.file))
	case e.content != nil:
	case v.isCiphertext(ageFile(e.file)):
		e.stray = ageFile(e.file)
		e.content, e.hidden = v.age.Decrypt(e.stray, files.read(e.stray))
	case files.has(copyFile) && !wasRetired && !v.hasRecord(copyFile):
		e.hidden = fmt.Errorf("%s exists only as lok8s's encrypted copy %s; decrypt the store with lok8s first, "+
			"or delete that file if a new value is wanted", e.ID, copyFile)
	}
	if e.content != nil && e.Value == nil {
		e.Value = &generation{Serial: e.freeSerial("found"), Token: e.latestToken()}
	} else if e.content == nil && e.Value != nil {
		e.Value.Reason, e.Value.Erased, e.Value.Sum = byHand, true, ""
		e.Earlier, e.Value = append(e.Earlier, e.Value), nil
	}
	return err
}

// isDeleted reports whether the newest value was removed behind the store's back.
func (e *entry) isDeleted() bool {
	return e.Value == nil && e.last() != nil && e.last().Reason == byHand
}

// readable makes it an error that an entry's value is hidden.
func readable(e *entry, err error) (*entry, error) {
	if err != nil {
		return nil, err
	}
	return e, e.hidden
}

// inUse returns the generation that Obtain selected, or else the newest.
func (e *entry) inUse() *generation { return cmp.Or(e.selected, e.Value) }

// isEdited reports whether the newest value is not as Mintage wrote it.
func (e *entry) isEdited() bool { return e.Value != nil && e.Value.Sum != digest(e.content) }

func (e *entry) isMintedNow(g *generation) bool {
	return e.vol.changeID != "" && strings.HasPrefix(g.Serial, e.vol.changeID)
}

func (e *entry) fileOf(g *generation) string {
	if g == e.Value {
		return e.vol.stored(e.file)
	}
	return e.vol.stored(earlierFile(e.file, g.Serial))
}

// contentOf returns a generation's value as the cipher encrypted it.
func (e *entry) contentOf(g *generation) ([]byte, error) {
	if g == e.Value {
		return e.content, nil
	}
	if content := e.vol.files.read(e.fileOf(g)); content != nil {
		return content, nil
	}
	return nil, cmp.Or(e.vol.files.err, fmt.Errorf("an earlier value of %s is needed, but %s is gone; restore it from Git or a backup", e.ID, e.fileOf(g)))
}

// valueOf returns a generation's value, under the caller's spelling of the ID. A
// nil generation is ErrMissing.
func (e *entry) valueOf(id ID, g *generation) (Value, error) {
	if g == nil {
		return Value{}, missing(id)
	}
	content, err := e.contentOf(g)
	if hasConflict(content) {
		err = e.vol.files.damaged(e.fileOf(g), content)
	} else if err == nil {
		content, err = e.vol.cipher.Decrypt(e.fileOf(g), content)
	}
	if err != nil {
		return Value{}, err
	}
	return Value{
		ID: id, Bytes: content, Source: g.Source, Minted: e.isMintedNow(g), Outdated: g != e.Value,
		LatestToken: e.latestToken(), Edited: g == e.Value && e.isEdited(), origin: &origin{entry: e, generation: g},
	}, nil
}

// previous returns the generation before the one in use, or that one if there is none.
func (e *entry) previous() *generation { return cmp.Or(e.before(e.inUse()), e.inUse()) }

// newGeneration describes a value that is about to be stored.
func (e *entry) newGeneration(source, token string) *generation {
	return &generation{Serial: e.freeSerial(e.vol.changeID), Source: source, Token: token, Created: e.vol.now, Replaces: e.last() != nil || e.Lost}
}

// put stores the bytes of a generation that the entry already lists.
func (e *entry) put(g *generation, value []byte) error {
	content, err := e.vol.cipher.Encrypt(value)
	if err == nil {
		g.Revision, g.Expires, g.EncryptedTo = e.vol.changeID, expiry(value), e.vol.marks
		g.FormerReaders, g.Exposed = nil, false
		e.place(g, content)
	}
	return err
}

// place is put for a value that is already encrypted.
func (e *entry) place(g *generation, content []byte) {
	if g == e.Value {
		e.removeValue()
		e.content, e.hidden, g.Sum = content, nil, digest(content)
	}
	e.vol.files.write(e.fileOf(g), content)
	e.save()
}

// removeValue removes the newest value's file, in either form.
func (e *entry) removeValue() {
	e.vol.files.remove(e.vol.stored(e.file), cmp.Or(e.stray, e.vol.stored(e.file)))
	e.stray = ""
}

// save writes the record.
func (e *entry) save() {
	if e.last() != nil {
		e.MovedTo, e.Lost = nil, false
	}
	// In Vault, Private says where the value lies, so it changes only as the value is written.
	if e.vol.store.vault == nil || e.Value == nil || e.vol.files.changes[e.fileOf(e.Value)] != nil {
		e.Private = e.isPrivate()
	}
	e.Owner, e.recorded = cmp.Or(e.Owner, e.vol.store.owner()), true
	e.vol.files.write(e.recordFile, encode(e.record))
}

// isPrivate reports whether only the store may hold the value.
func (e *entry) isPrivate() bool {
	if decide, last := e.vol.store.options.IsPrivate, e.last(); decide != nil && last != nil {
		return decide(e.ID, last.Source, e.Private)
	}
	return e.Private
}

// retire moves the newest value, if there is one, among the earlier ones.
func (e *entry) retire(why reason) {
	g, content := e.Value, e.content
	if g == nil {
		return
	}
	e.noteEdit()
	e.removeValue()
	g.Retired, g.Reason, g.Sum = e.vol.now, why, ""
	e.Earlier, e.Value, e.content, e.selected = append(e.Earlier, g), nil, nil, nil
	e.place(g, content)
}

// noteEdit brings the record up to date with a value that was written by hand.
func (e *entry) noteEdit() {
	if e.isEdited() {
		e.Value.Revision, e.Value.Sum = e.vol.changeID, digest(e.content)
	}
}

// revive makes an earlier value the newest again.
func (e *entry) revive(g *generation, why reason) error {
	content, err := e.contentOf(g)
	if err != nil {
		return err
	}
	e.retire(why)
	e.vol.files.remove(e.fileOf(g))
	e.Earlier = slices.DeleteFunc(e.Earlier, func(other *generation) bool { return other == g })
	e.Value, g.Retired, g.Reason = g, time.Time{}, ""
	e.place(g, content)
	return nil
}

// expiry returns the end of a PEM certificate or a JSON Web Token, and zero for any other value.
func expiry(value []byte) time.Time {
	if block, _ := pem.Decode(value); block != nil && block.Type == "CERTIFICATE" {
		if cert, err := x509.ParseCertificate(block.Bytes); err == nil {
			return cert.NotAfter.UTC()
		}
	}
	if parts := bytes.SplitN(value, []byte("."), 4); len(parts) == 3 && bytes.HasPrefix(value, []byte("eyJ")) {
		var claims struct {
			End uint32 `json:"exp"`
		}
		if payload, err := base64.RawURLEncoding.AppendDecode(nil, parts[1]); err == nil && json.Unmarshal(payload, &claims) == nil && claims.End > 0 {
			return time.Unix(int64(claims.End), 0).UTC()
		}
	}
	return time.Time{}
}
