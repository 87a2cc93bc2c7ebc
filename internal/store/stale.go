package store

import (
	"bytes"
	"slices"
	"strings"
)

const staleAdvice = "and rotate it if that recipient must not know it"

func marksOf(recipients []string) (marks []string) {
	for _, recipient := range recipients {
		marks = append(marks, digest([]byte(recipient))[:8])
	}
	return marks
}

// isRemoved reports whether a mark is that of no present recipient.
func (v *volume) isRemoved(mark string) bool { return !slices.Contains(v.marks, mark) }

// warnOfRemovedRecipients notices a value that a rekey has missed, as when a merge
// has brought it in from a branch that still had the old recipients.
func (e *entry) warnOfRemovedRecipients() {
	v := e.vol
	if !v.encrypted() {
		return
	}
	isStale := slices.ContainsFunc(e.generations(), func(g *generation) bool {
		return !g.Erased && slices.ContainsFunc(g.EncryptedTo, v.isRemoved)
	})
	if e.Value != nil && e.Value.EncryptedTo == nil {
		// Its record doesn't tell, and age's header tells only how many there are.
		header, _, _ := bytes.Cut(e.content, []byte("\n---"))
		isStale = isStale || bytes.Count(header, []byte("\n-> "))-bytes.Count(header, []byte("-grease")) > len(v.marks)
	}
	if isStale {
		v.warnf("%s is still encrypted to a recipient who was removed from the store; run %s, %s", e.ID, v.store.Hints().withRecipients("rekey", v.header.Recipients), staleAdvice)
	}
}

// noteRekeyed records that a rekey has written the entry's files for the present recipients.
func (e *entry) noteRekeyed() {
	for _, g := range e.generations() {
		if e.vol.files.changes[e.fileOf(g)] != nil {
			g.EncryptedTo = e.vol.marks
		}
	}
}

func isStaleWarning(warning string) bool { return strings.HasSuffix(warning, staleAdvice) }
