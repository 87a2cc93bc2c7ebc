//go:build unix

package page

import (
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

func TestPageRunnerTellsRightFromWrong(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		blocks []Block
		want   string
	}{
		"one shell":          {blocks: []Block{{Script: "x=kept; sleep 600 &"}, {Script: "echo $x >&2", Output: "kept"}}},
		"expected failure":   {blocks: []Block{{Script: "echo no; false; true", Fails: true, Output: "no"}, {Script: "true"}}},
		"failure":            {blocks: []Block{{Script: "false", Fails: true}, {Line: 7, Script: "false | cat; true"}}, want: "7: exit status 1"},
		"unexpected success": {blocks: []Block{{Line: 3, Script: "true", Fails: true}}, want: "3: it should have failed"},
		"early exit":         {blocks: []Block{{Line: 5, Script: "exit"}}, want: "5: exit status 0"},
		"earlier output":     {blocks: []Block{{Script: "echo a"}, {Line: 9, Script: "echo b", Output: "a"}}, want: "9: the output lacks"},
	} {
		err := Run(t, testenv.NewWorkspace(t), c.blocks)
		if (err == nil) != (c.want == "") || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
