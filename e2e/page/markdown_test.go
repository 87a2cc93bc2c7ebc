package page

import (
	"reflect"
	"strings"
	"testing"
)

func TestPageMarkdown(t *testing.T) {
	page := strings.ReplaceAll(`# Title
'''sh
one
'''

'''text
its output
'''
1. In a list:
   <!-- fails -->
   '''sh
   two
     more
   '''
Prose between.
'''text
no output
'''
<!-- not run: needs a registry -->
'''sh
three
'''
## Next
<!-- run by e2e/deploy -->
'''sh
four
'''
`, "'", "`")
	want := []Block{
		{Line: 2, Section: "Title", Script: "one\n", Output: "its output\n"},
		{Line: 11, Section: "Title", Script: "two\n  more\n", Fails: true},
		{Line: 25, Section: "Next", Script: "four\n", NeedsDeployer: true},
	}
	if got, err := Blocks(page); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, bad := range []string{"```bash\nls\n```\n", "```sh\nls\n"} {
		if _, err := Blocks(bad); err == nil {
			t.Errorf("no error for %q", bad)
		}
	}
}

func TestPageOutputMatching(t *testing.T) {
	const output = "NAME     AGE\n  db-5f8h   3s\nlast (1)"
	for want, missing := range map[string]string{
		"NAME AGE\n…\ndb-… …s\n\nlast (1)\n": "",
		"last (1)\nNAME AGE":                 "NAME AGE",
		"last (1)\nlast (1)":                 "last (1)",
		"NAME":                               "NAME",
		"last ...":                           "last ...",
	} {
		if got := firstMissingLine(want, output); got != missing {
			t.Errorf("%q: missing %q, want %q", want, got, missing)
		}
	}
}
