package store

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// Rename is a Secret whose values a run has minted for the first time, although the
// store has unused values of the same keys under a similar name.
type Rename struct {
	// From and To have no Key.
	From, To ID
	// Move is the command that gives To the values of From, or "" if those were purged.
	Move string
}

// Usage is which Secrets a run has asked a store for.
type Usage struct {
	entries *catalog
	// Both have IDs without a Key. fresh holds the keys that got their first value.
	used  map[ID]bool
	fresh map[ID][]string
}

// UsageOf returns what a run has used so far.
func UsageOf(tx *Tx) Usage {
	u := Usage{tx.entries, map[ID]bool{}, map[ID][]string{}}
	for _, e := range tx.entries.loaded {
		u.used[e.withKey("")] = true
	}
	for _, c := range tx.Changes() {
		if e := tx.entries.loaded[valueFile(c.ID)]; c.Action == ActionMint && e != nil && e.selected != nil {
			secret := c.Normal().withKey("")
			u.fresh[secret] = append(u.fresh[secret], c.Key)
		}
	}
	return u
}

// IsOutdatedBy reports whether a later run's change to the same store replaces a value that the run has used.
func (u Usage) IsOutdatedBy(c Change) bool {
	return c.IsStored() && u.entries.loaded[valueFile(c.ID)] != nil
}

// HasChosen reports whether the run's own config says which of an entry's values it uses.
func (u Usage) HasChosen(id ID) bool {
	e := u.entries.loaded[valueFile(id)]
	return e != nil && e.selected != nil
}

// Renames returns the new Secrets that look like unused ones under another
// namespace, prefix or suffix. What the other runs of an open Batch use is not
// unused. It reads no record but those of the look-alikes.
func (u Usage) Renames(others ...Usage) (renames []Rename) {
	if len(u.fresh) == 0 {
		return nil
	}
	s, used, keys := u.entries.vol.store, maps.Clone(u.used), map[string]bool{}
	for _, other := range others {
		if other.entries.vol.store.Name() == s.Name() {
			maps.Copy(used, other.used)
		}
	}
	for _, key := range slices.Concat(slices.Collect(maps.Values(u.fresh))...) {
		keys[strings.ToLower(key)] = true
	}
	index := indexNames(u.entries.unusedSecrets(keys, used))
	for _, to := range slices.SortedFunc(maps.Keys(u.fresh), compareIDs) {
		if from, hasValues := u.entries.lookalike(to, u.fresh[to], index); hasValues {
			renames = append(renames, Rename{from, to, s.Hints().Command("move", secretOf(from), secretOf(to), "--force")})
		} else if from.Name != "" {
			renames = append(renames, Rename{From: from, To: to})
		}
	}
	return renames
}

// GivenElsewhere returns an entry that differs from id only in its namespace, and
// whose value a person has imported or set. It doesn't count as used by the run.
func (tx *Tx) GivenElsewhere(id ID) (ID, bool) {
	if tx.open() != nil {
		return ID{}, false
	}
	entries, own := newCatalog(tx.vol), map[ID]bool{id.Normal().withKey(""): true}
	for _, secret := range entries.unusedSecrets(map[string]bool{strings.ToLower(id.Key): true}, own) {
		if secret.Name != id.Name {
			continue
		}
		if e, err := entries.load(secret.withKey(id.Key)); err == nil && e.Value != nil && e.Value.isGiven() {
			return e.ID, true
		}
	}
	return ID{}, false
}

// unusedSecrets returns the Secrets that are not used and that may have one of the
// keys, which are in lower case. It goes by the files' names.
func (c *catalog) unusedSecrets(keys map[string]bool, used map[ID]bool) []ID {
	unused := map[ID]bool{}
	files := c.files.list(recordsDir)
	secrets, known := c.files.secrets()
	if !known {
		files = append(files, c.files.list(".")...)
	}
	for _, secret := range secrets {
		if !used[secret] {
			unused[secret] = true
		}
	}
	for _, file := range files {
		file = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path.Base(file)), recordSuffix), ageSuffix)
		// Secret.NAME.NAMESPACE.KEY, where the name and the key may have dots.
		parts := strings.Split(file, ".")
		for i := 2; i < len(parts)-1; i++ {
			if secret := (ID{Name: strings.Join(parts[1:i], "."), Namespace: parts[i]}); keys[strings.Join(parts[i+1:], ".")] && !used[secret] {
				unused[secret] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(unused), compareIDs)
}

// lookalike returns the unused Secret that a new one most likely was, and whether
// it still has values.
func (c *catalog) lookalike(to ID, keys []string, index nameIndex) (from ID, hasValues bool) {
	likely, possible := index.similarTo(to.Name)
	var purged ID
	for i, secret := range slices.Concat(likely, possible) {
		held, erased := 0, 0
		for _, key := range keys {
			if e, err := c.load(secret.withKey(key)); err == nil && (e.Value != nil || e.isPruned()) {
				if held++; e.isTombstone() {
					erased++
				}
			}
		}
		switch {
		case held == 0 || i >= len(likely) && held < len(keys):
		case erased < held:
			return secret, true
		default:
			purged = cmp.Or(purged, secret)
		}
	}
	return purged, false
}

// nameIndex finds Secrets by their whole names, and by their inner names.
type nameIndex struct{ whole, inner map[string][]ID }

func indexNames(secrets []ID) nameIndex {
	// The limit keeps the work for each new Secret constant where thousands of names share a word.
	const mostCandidates = 8
	index := nameIndex{map[string][]ID{}, map[string][]ID{}}
	add := func(by map[string][]ID, name string, secret ID) {
		if len(by[name]) < mostCandidates {
			by[name] = append(by[name], secret)
		}
	}
	for _, secret := range secrets {
		add(index.whole, secret.Name, secret)
		for _, part := range innerNames(secret.Name) {
			add(index.inner, part, secret)
		}
	}
	return index
}

// similarTo returns the Secrets of that name, or with words added or removed at its
// ends: likely. Those where an affix was exchanged, or has no dash, are possible.
func (index nameIndex) similarTo(name string) (likely, possible []ID) {
	likely = slices.Concat(index.whole[name], index.inner[name])
	for _, part := range innerNames(name) {
		likely, possible = append(likely, index.whole[part]...), append(possible, index.inner[part]...)
	}
	for i := 2; i < len(name); i++ {
		possible = slices.Concat(possible, index.whole[name[:i]], index.whole[name[len(name)-i:]])
	}
	return likely, possible
}

// innerNames returns what is left of a name without up to four words at each end,
// longest first.
func innerNames(name string) (names []string) {
	const mostWords = 4
	words := strings.Split(name, "-")
	for start := range min(len(words), mostWords+1) {
		for end := max(start+1, len(words)-mostWords); end <= len(words); end++ {
			if end-start < len(words) {
				names = append(names, strings.Join(words[start:end], "-"))
			}
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(b) - len(a) })
	return names
}
