package substring

import (
	"slices"
	"testing"
)

func TestFind(t *testing.T) {
	index := NewIndex([]string{"abab", "", "b", "ca", "bab"})
	for word, want := range map[string][]Match{
		"ab":  {{0, 0}, {0, 2}, {4, 1}},
		"b":   {{0, 1}, {0, 3}, {2, 0}, {4, 0}, {4, 2}},
		"bc":  nil,
		"cab": nil,
		"":    nil,
	} {
		if got := index.Find(word, -1); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", word, got, want)
		}
	}
	if got := index.Find("b", 2); len(got) != 2 {
		t.Errorf("with a limit of 2: got %v", got)
	}
}
