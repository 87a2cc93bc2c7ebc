package syntax

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func TestCountItems(t *testing.T) {
	for text, want := range map[string]int{
		"items:\n- a: |\n    - no\n  b:\n  - no\n# c\n\n-\n  a: 1\nafter:\n- no\n": 2,
		"kind: List\nitems:\n  - a\n  - b:\n    - no\nafter:\n  - no\n":            2,
		"spec:\n  items:\n  - no\n": 0,
	} {
		if got := findItems(text).count; got != want {
			t.Errorf("%q: got %d", text, got)
		}
	}
}

func TestTooManyItemsAreRefusedUnparsed(t *testing.T) {
	_, err := ParseList("items:\n" + strings.Repeat("- [\n", MaxResources+1))
	if err == nil || err.Error() != TooManyResources().Error() {
		t.Errorf("got %v", err)
	}
}

func TestLongListsReadAsIfInOnePiece(t *testing.T) {
	const item = "- kind: A # c\n  # above\n  text: |\n    - no item\n  'quoted': {flow: 1}\n  list:\n  - &own x: *own\n"
	many := strings.Repeat(item, 2*partBytes/len(item))
	for name, c := range map[string]struct {
		text    string
		inParts bool
	}{
		"plain":                  {"items:\n" + many + "after: 1\n", true},
		"after a marker":         {"---\nitems:\n" + many, true},
		"indented":               {"a: 1\nitems:\n  " + strings.ReplaceAll(many, "\n", "\n  ") + "\n", true},
		"an alias across a cut":  {"items:\n- &a x\n" + many + "- *a\n", false},
		"an alias after them":    {"a: &a x\nitems:\n- &a y\n" + many + "after: *a\n", false},
		"quotes across a cut":    {"items:\n- \"\n" + many + "  \"\n", false},
		"the list inside quotes": {"a: \"\nitems:\n" + many + "\"\nitems:\n", false},
		"a second document":      {"items:\n" + many + "---\nb: 1\n", false},
		"items twice":            {"items:\n" + many + "items: []\n", false},
		"a key twice in an item": {"items:\n" + many + "- a: 1\n  a: 2\n", false},
		"a fault in an item":     {"items:\n" + many + "- [\n", false},
		"too deep":               {"items:\n" + many + "- " + strings.Repeat("[", maxDepth-1) + strings.Repeat("]", maxDepth-1), false},
	} {
		if _, inParts := findItems(c.text).parse(); inParts != c.inParts {
			t.Errorf("%s: read in parts: %v", name, inParts)
		}
		want, wantErr := Parse(c.text)
		got, err := ParseList(c.text)
		if !reflect.DeepEqual(err, wantErr) {
			t.Errorf("%s: got %v, want %v", name, err, wantErr)
		} else if err == nil {
			g, w := got[len(got)-1], want[len(want)-1]
			if g.Expansion != w.Expansion || !isSameButForKeyPlaces(g.Root, w.Root) {
				t.Errorf("%s: it reads differently", name)
			}
		}
	}
}

func isSameButForKeyPlaces(got, want *yaml.Node) bool {
	g, w := *got, *want
	if g.Line == 0 {
		w.Line, w.Column = 0, 0
	}
	g.Content, g.Alias, w.Content, w.Alias = nil, nil, nil, nil
	return reflect.DeepEqual(g, w) && slices.EqualFunc(got.Content, want.Content, isSameButForKeyPlaces)
}

func TestItemsShareOnlyBareKeys(t *testing.T) {
	const item = "- bare: 1\n  noted: # c\n    a: 1\n  'quoted': 1\n"
	docs, err := ParseList("items:\n" + strings.Repeat(item, 2*partBytes/len(item)))
	if err != nil {
		t.Fatal(err)
	}
	items := docs[0].Root.Content[1].Content
	for i, want := range []bool{true, false, false, false, false, false} {
		if shared := items[0].Content[i] == items[1].Content[i]; shared != want {
			t.Errorf("node %d of the items is shared: %v", i, shared)
		}
	}
}
