// Package substring searches many texts for many words, without reading all of
// the texts for each word.
package substring

import (
	"index/suffixarray"
	"slices"
)

// Index is a list of texts, prepared for searching.
type Index struct {
	joined *suffixarray.Index
	starts []int
}

// Match is a place where a word begins.
type Match struct {
	Text   int // the position of the text in the list
	Offset int
}

// NewIndex prepares texts for searching.
func NewIndex(texts []string) *Index {
	var joined []byte
	starts := make([]int, len(texts))
	for i, text := range texts {
		starts[i] = len(joined)
		joined = append(append(joined, text...), 0)
	}
	return &Index{suffixarray.New(joined), starts}
}

// Find returns, in order, the matches of a word that has no NUL byte. If there
// are more than limit it returns that many of them. A negative limit is none.
func (x *Index) Find(word string, limit int) []Match {
	offsets := x.joined.Lookup([]byte(word), limit)
	slices.Sort(offsets)
	matches := make([]Match, len(offsets))
	for i, offset := range offsets {
		next, _ := slices.BinarySearch(x.starts, offset+1)
		matches[i] = Match{next - 1, offset - x.starts[next-1]}
	}
	return matches
}
