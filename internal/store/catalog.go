package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// catalog finds the entries of a volume, and keeps those that it has loaded.
type catalog struct {
	vol       *volume
	files     *files
	loaded    map[string]*entry // by file
	claims    map[string]ID     // by lower-case file
	loadedAll bool
	adopted   bool
}

func newCatalog(v *volume) *catalog {
	return &catalog{vol: v, files: v.files, loaded: map[string]*entry{}, claims: map[string]ID{}}
}

// get returns the entry of an ID, whether or not it has a value. It fails if
// another entry has the same file.
func (c *catalog) get(id ID) (*entry, error) {
	id = id.Normal()
	e, err := c.load(id)
	if err != nil {
		return nil, err
	}
	if err := c.claim(e.file, id); err != nil {
		return nil, err
	}
	if e.ID != id && !e.Guessed {
		return nil, collision(id, e.ID)
	}
	e.ID, e.Guessed = id, false
	// The pin of KEY must not be taken for the value of KEY.sha.
	if key, ok := strings.CutSuffix(e.Key, pinSuffix); ok && !e.recorded && e.content != nil && c.files.has(c.vol.stored(valueFile(e.withKey(key)))) {
		return nil, collision(e.withKey(key), e.ID)
	}
	return e, nil
}

// claim makes sure that no other entry in use has a file whose name differs at
// most in case, unless both files already exist.
func (c *catalog) claim(file string, id ID) error {
	other, taken := c.claims[strings.ToLower(file)]
	if !taken {
		c.claims[strings.ToLower(file)] = id
	} else if other != id && (!differOnlyInCase(id, other) || !c.isListed(id) || !c.isListed(other)) {
		return collision(id, other)
	}
	return nil
}

// isListed reports whether an entry's file exists in just that case, which
// reading it doesn't prove on a disk that ignores case.
func (c *catalog) isListed(id ID) bool {
	return slices.Contains(c.files.list("."), c.vol.stored(valueFile(id)))
}

func differOnlyInCase(a, b ID) bool {
	return valueFile(a) != valueFile(b) && strings.EqualFold(valueFile(a), valueFile(b))
}

var errCollision = errors.New("rename one of them")

func collision(id, other ID) error {
	how := "would share the file " + valueFile(other)
	if differOnlyInCase(id, other) {
		how = "differ only in case, and on some disks " + how
	}
	return fmt.Errorf("the entries %s and %s %s; %w", other, id, how, errCollision)
}

// load returns whichever entry has the file of an ID.
func (c *catalog) load(id ID) (*entry, error) {
	file := valueFile(id)
	if err := id.check(); err != nil || c.loaded[file] != nil {
		return c.loaded[file], err
	}
	c.files.expect(id)
	e := &entry{vol: c.vol, file: file}
	err := e.readRecord(id, recordFile(file))
	if other := e.ID; err == nil && valueFile(other) != file {
		if err = e.readRecord(id, twinRecordFile(file)); err == nil && !e.recorded && !c.isListed(id) {
			err = collision(id, other)
		}
	}
	if err == nil {
		err = e.readValue()
	}
	if err = cmp.Or(c.files.err, err); err != nil {
		return nil, err
	}
	c.loaded[file] = e
	e.warnOfRemovedRecipients()
	return e, nil
}

// all returns every entry that has a value or a record, sorted.
func (c *catalog) all() ([]*entry, error) {
	if !c.loadedAll {
		ids, err := c.recordedIDs()
		for _, id := range append(ids, c.unrecordedIDs()...) {
			if err == nil {
				_, err = c.load(id)
			}
		}
		if err != nil {
			return nil, err
		}
		c.loadedAll = true
	}
	entries := slices.DeleteFunc(slices.Collect(maps.Values(c.loaded)), func(e *entry) bool { return e.last() == nil && e.stray == "" })
	slices.SortFunc(entries, func(a, b *entry) int { return compareIDs(a.ID, b.ID) })
	return entries, c.files.err
}

// recordedIDs returns the entries that have a record and are not loaded.
func (c *catalog) recordedIDs() (ids []ID, err error) {
	isLoaded := map[string]bool{}
	for _, e := range c.loaded {
		isLoaded[e.recordFile] = e.recorded
	}
	for _, name := range c.files.list(recordsDir) {
		if isLoaded[name] {
			continue
		}
		if content := c.files.read(name); content != nil && strings.HasSuffix(name, recordSuffix) {
			r, err := parseRecord(content)
			if err != nil {
				return nil, c.files.damaged(name, content)
			}
			ids = append(ids, r.ID)
		}
	}
	return ids, nil
}

// unrecordedIDs reads IDs off the names of the value files that are not loaded
// and have no record of their own.
func (c *catalog) unrecordedIDs() (ids []ID) {
	for _, name := range c.files.list(".") {
		if c.vol.isCiphertext(name) {
			name = strings.TrimSuffix(name, ageSuffix)
		}
		id, ok := guessID(name)
		if !ok || c.loaded[name] != nil || strings.HasSuffix(name, pinSuffix) || strings.HasSuffix(name, lok8sCopySuffix) {
			continue
		}
		if own, err := parseRecord(c.files.read(recordFile(name))); err != nil || valueFile(own.ID) != name {
			ids = append(ids, id)
		}
	}
	return ids
}

// ofSecret returns the entries of the Secret that id names, whatever its Key.
func (c *catalog) ofSecret(id ID) ([]*entry, error) {
	entries, err := c.all()
	id = id.Normal().withKey("")
	return slices.DeleteFunc(entries, func(e *entry) bool {
		if key, ok := strings.CutPrefix(e.file, fullName(id)); ok && e.Guessed {
			e.ID = id.withKey(key) // a better guess, where the name has dots
		}
		return e.withKey("") != id
	}), err
}

// adoptFound gives a record to each value that has none. It is called before any
// value is replaced: nothing says what a found value was made from, so it must be
// on record as older than the replacement.
func (c *catalog) adoptFound() {
	if c.adopted {
		return
	}
	c.adopted = true
	for _, id := range c.unrecordedIDs() {
		_, _ = c.load(id) // a damaged entry is reported by the run that needs it
	}
	for _, e := range c.loaded {
		if e.Value != nil && e.Value.Created.IsZero() && e.Value.Source == "" {
			if !e.recorded && c.vol.hasRecord(e.file) {
				e.recordFile = twinRecordFile(e.file)
			}
			e.Value.Created = c.vol.now.Add(-time.Nanosecond)
			e.noteEdit()
			e.save()
		}
	}
}

// forget drops the record of an entry whose values are gone.
func (c *catalog) forget(e *entry) {
	c.files.remove(e.recordFile)
	delete(c.loaded, e.file)
}

func idsOf(entries []*entry) (ids []ID) {
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	return slices.Compact(slices.SortedFunc(slices.Values(ids), compareIDs))
}
