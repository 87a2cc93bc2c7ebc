package spec

import "testing"

func TestSelectors(t *testing.T) {
	for source, want := range map[string]bool{
		"team": true, "team in (shop,blog),!old": true, "team!=shop": false,
		"": false, " ": false, "team in shop": false, "team\x00,old": false,
	} {
		if got := (&Distribute{Selector: source}).Matches(map[string]string{"team": "shop"}); got != want {
			t.Errorf("%q: got %v", source, got)
		}
	}
}
