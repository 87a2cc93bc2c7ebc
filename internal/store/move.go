package store

import (
	"cmp"
	"fmt"
	"strings"
)

// Move gives all entries of one Secret, with their history, to another. A value
// that the other has is an error, or with force is kept among the earlier ones.
// Keys in the arguments are ignored. It needs no identity.
func (ed *Editor) Move(from, to ID, force bool) ([]ID, error) {
	from.Key, to.Key = "", ""
	if from.Normal() == to.Normal() {
		return nil, fmt.Errorf("%s is both the old name and the new one; give two names", describe(from))
	}
	entries, err := ed.entries.ofSecret(from)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, ed.unknown(from)
	}
	var moved []ID
	for _, e := range entries {
		if err := ed.moveEntry(e, to.withKey(e.Key), force); err != nil {
			return nil, err
		}
		moved = append(moved, to.withKey(e.Key))
	}
	ed.moveFile(sealedFile(from), sealedFile(to))
	return moved, ed.moveInputs(from.Normal(), to.Normal())
}

func (ed *Editor) moveEntry(old *entry, to ID, force bool) error {
	e, err := readable(ed.entries.get(to))
	switch {
	case old.hidden != nil || err != nil:
		return cmp.Or(old.hidden, err)
	case e == old:
		return collision(to, old.ID)
	case e.Value != nil && !force:
		return fmt.Errorf("%s already has a value; if a run has minted it since the rename, add --force to replace it", to)
	}
	e.retire(byRestore)
	// The retired values of the new name are kept, as older than those that are moved.
	for _, g := range e.Earlier {
		g.Reason, g.Token = byRestore, old.latestToken()
	}
	for _, g := range old.generations() {
		from := old.fileOf(g)
		moved := *g
		if e.hasSerial(g.Serial) {
			return fmt.Errorf("%s has retired values that would be mixed up with those of %s; erase them with "+
				"%s and move again", to, old.ID, ed.Hints().Command("prune", "PATH", "--purge"))
		}
		if g == old.Value {
			old.removeValue()
			e.Value, e.content = &moved, old.content
			ed.files.write(e.fileOf(e.Value), e.content)
			continue
		}
		e.Earlier = append(e.Earlier, &moved)
		ed.moveFile(from, e.fileOf(&moved))
	}
	e.Private = e.Private || old.Private
	e.save()
	for _, pin := range ed.vol.pinFiles(old.ID) {
		ed.moveFile(pin, ed.vol.stored(pinFile(to)))
	}
	// The record stays, so that a render which needs the old name can say where it went.
	old.Value, old.Earlier, old.content, old.MovedTo = nil, nil, nil, new(to.Normal())
	if old.recordFile != e.recordFile {
		old.save()
	}
	return nil
}

func (ed *Editor) moveFile(from, to string) {
	if content := ed.files.read(from); content != nil && !strings.EqualFold(from, to) {
		ed.files.remove(from)
		ed.files.write(to, content)
	}
}

// moveInputs keeps what was made from a Secret's values tied to them.
func (ed *Editor) moveInputs(from, to ID) error {
	entries, err := ed.entries.all()
	for _, e := range entries {
		for _, g := range e.generations() {
			for i, in := range g.Inputs {
				if in.withKey("") == from {
					g.Inputs[i].ID = to.withKey(in.Key)
					e.save()
				}
			}
		}
	}
	return err
}
