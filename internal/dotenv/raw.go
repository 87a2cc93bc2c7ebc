package dotenv

import (
	"strings"
	"unicode"
)

// ParseRaw reads a file as kustomize does: a value is everything after the
// first "=" of its line, and is empty if there is none.
func ParseRaw(text string) ([]Entry, error) {
	// kustomize would make the whole file the value of its first key.
	if !strings.Contains(text, "\n") && strings.Contains(strings.TrimRight(text, "\r"), "\r") {
		return nil, &Error{1, "lines end in CR alone, which envFormat: raw takes for part of a value; save the file with LF or CRLF"}
	}
	entries := rawEntries(text)
	if err := checkKeys(entries); err != nil {
		return nil, err
	}
	return entries, nil
}

// DifferentWhenRaw returns the keys of the entries, which Parse read from text,
// to which kustomize would give another value.
func DifferentWhenRaw(text string, entries []Entry) []string {
	raw := map[string]string{}
	for _, entry := range rawEntries(text) {
		raw[entry.Key] = entry.Value
	}
	var keys []string
	for _, entry := range entries {
		if value, ok := raw[entry.Key]; ok && value != entry.Value {
			keys = append(keys, entry.Key)
		}
	}
	return keys
}

func rawEntries(text string) []Entry {
	var entries []Entry
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimLeftFunc(strings.TrimSuffix(line, "\r"), unicode.IsSpace)
		if line != "" && line[0] != '#' {
			key, value, _ := strings.Cut(line, "=")
			entries = append(entries, Entry{Key: key, Value: value, Line: i + 1})
		}
	}
	return entries
}
