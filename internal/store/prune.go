package store

import "slices"

// Unneeded returns the entries with a value that is none of needed.
func (ed *Editor) Unneeded(needed []ID) ([]ID, error) {
	files := map[string]bool{}
	for _, id := range needed {
		files[valueFile(id)] = true
	}
	entries, err := ed.entries.all()
	return idsOf(slices.DeleteFunc(entries, func(e *entry) bool { return e.Value == nil || files[e.file] })), err
}

// Prune retires entries that Unneeded has returned.
func (ed *Editor) Prune(ids []ID) {
	for _, id := range ids {
		ed.entries.loaded[valueFile(id)].retire(byPrune)
	}
}

// Purge erases every retired value for good, and returns the entries that had
// any. Of an entry that is still needed, a pruned value comes back, and the tokens
// stay on record, so that an old one is an error and not a rotation.
func (ed *Editor) Purge(needed []ID) ([]ID, error) {
	entries, err := ed.entries.all()
	if err != nil {
		return nil, err
	}
	files, secrets := map[string]bool{}, map[string]bool{}
	for _, id := range needed {
		files[valueFile(id)], secrets[sealedFile(id)] = true, true
	}
	var purged []*entry
	trusted := map[string]bool{} // the files of CAs that bundles still hold
	for _, e := range entries {
		if files[e.file] && e.isPruned() && !e.last().Erased {
			if err := e.revive(e.last(), byPrune); err != nil {
				return nil, err
			}
		}
		for _, g := range e.Earlier {
			if g == e.trustedBeside(e.Value) {
				trusted[e.fileOf(g)] = true
			} else if !g.Erased {
				g.Erased, g.Recipe, purged = true, nil, append(purged, e)
				e.save()
			}
		}
		if e.Value != nil {
			secrets[sealedFile(e.ID)] = true
		}
	}
	for _, e := range entries {
		if e.Value != nil || files[e.file] || e.hidden != nil {
			continue
		}
		ed.files.remove(ed.vol.pinFiles(e.ID)...)
		if !secrets[sealedFile(e.ID)] {
			ed.files.remove(ed.vol.sealedFiles(e.ID)...)
		}
		if !e.isPruned() { // else its record stays, so that a render which needs it fails
			ed.entries.forget(e)
		}
	}
	ed.vol.erases = true
	// This also takes the files whose record is lost.
	ed.files.remove(slices.DeleteFunc(slices.Clone(ed.files.list(earlierDir)), func(file string) bool { return trusted[file] })...)
	return idsOf(purged), nil
}
