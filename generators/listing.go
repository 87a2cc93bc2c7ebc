package generators

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mintage.dev/mintage/internal/substring"
)

// A listing is a folder's entries, read once for all the globs of a run.
type listing struct {
	modified time.Time
	entries  []fs.DirEntry
	names    *substring.Index // each between two slashes
	// passages are the entries that a glob may lead through: folders and links.
	passages []int
}

// list returns the listing of a folder. It reads the folder again only if that
// has changed, as it may through a bash entry.
func (f *Files) list(folder string, modified time.Time) (*listing, error) {
	if known := f.listings[folder]; known != nil && known.modified.Equal(modified) {
		return known, nil
	}
	entries, err := fs.ReadDir(f.handle.FS(), filepath.ToSlash(folder))
	if err != nil {
		return nil, err
	}
	l := &listing{modified: modified, entries: entries}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = "/" + entry.Name() + "/"
		if !entry.Type().IsRegular() {
			l.passages = append(l.passages, i)
		}
	}
	l.names = substring.NewIndex(names)
	f.listings[folder] = l
	return l, nil
}

// candidates returns, in order, at least the entries that a pattern needs. If
// one of its words is rare, the files without that word are left out.
func (l *listing) candidates(pattern string) []fs.DirEntry {
	const common = 64
	for _, word := range wordsOf(pattern) {
		matches := l.names.Find(word, common)
		if len(matches) == common {
			continue
		}
		var wanted []int
		if strings.Contains(pattern, "/") || strings.Contains(pattern, "**") {
			wanted = slices.Clone(l.passages)
		}
		for _, match := range matches {
			wanted = append(wanted, match.Text)
		}
		slices.Sort(wanted)
		var entries []fs.DirEntry
		for _, i := range slices.Compact(wanted) {
			entries = append(entries, l.entries[i])
		}
		return entries
	}
	return l.entries
}

// wordsOf returns texts that every file name which a pattern matches must hold,
// once that name is put between two slashes.
func wordsOf(pattern string) []string {
	const grouping = `[{\`
	folders, name := path.Split(pattern)
	if strings.ContainsAny(folders, grouping) {
		return nil // The last slash may be inside a group.
	}
	certain := "/" + name + "/"
	if i := strings.IndexAny(certain, grouping); i >= 0 {
		certain = certain[:i]
	}
	return strings.FieldsFunc(certain, func(r rune) bool { return r == '*' || r == '?' })
}
