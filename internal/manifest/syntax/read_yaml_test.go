package syntax

import (
	"strings"
	"testing"
)

func TestCountItems(t *testing.T) {
	for text, want := range map[string]int{
		"items:\n- a: |\n    - no\n  b:\n  - no\n# c\n\n-\n  a: 1\nafter:\n- no\n": 2,
		"kind: List\nitems:\n  - a\n  - b:\n    - no\nafter:\n  - no\n":            2,
		"spec:\n  items:\n  - no\n": 0,
	} {
		if got := countItems(text); got != want {
			t.Errorf("%q: got %d", text, got)
		}
	}
}

func TestTooManyItemsAreRefusedUnparsed(t *testing.T) {
	_, err := Parse("items:\n" + strings.Repeat("- [\n", MaxResources+1))
	if err == nil || err.Error() != TooManyResources().Error() {
		t.Errorf("got %v", err)
	}
}
