// Package deepmerge merges one version of a config file onto another, field by
// field: maps merge, lists are replaced, and null deletes.
//
// No error repeats any part of a file, which may hold secrets.
package deepmerge

import (
	"fmt"
	"path"
	"strings"
)

// Merge returns patch merged onto base, in the format that the name ends in. For
// any other name it returns patch.
func Merge(name string, base, patch []byte) ([]byte, error) {
	switch strings.ToLower(path.Ext(name)) {
	case ".yaml", ".yml":
		return mergeYAML(base, patch)
	case ".json":
		return mergeJSON(base, patch)
	case ".properties":
		return mergeProperties(base, patch)
	}
	return patch, nil
}

// parseBoth parses the two sides, and says which of them is not what it should be.
func parseBoth[T any](base, patch []byte, should string, parse func([]byte) (T, bool)) (b, p T, err error) {
	var ok bool
	if b, ok = parse(base); !ok {
		return b, p, fmt.Errorf("the base's value is not %s; correct it, or drop deepMerge", should)
	}
	if p, ok = parse(patch); !ok {
		return b, p, fmt.Errorf("the new value is not %s; correct it, or drop deepMerge", should)
	}
	return b, p, nil
}
