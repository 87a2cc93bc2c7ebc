package refs

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write docs/reference-table.md")

const tableHead = "| group | kinds |\n| --- | --- |\n"

func TestThePageListsEveryKind(t *testing.T) {
	var groups []string
	kinds := map[string][]string{}
	for _, id := range sortedKinds() {
		if id.group == shapeGroup || id.group == "*" {
			continue
		}
		if kinds[id.group] == nil {
			groups = append(groups, id.group)
		}
		kinds[id.group] = append(kinds[id.group], id.kind)
	}
	want := ""
	for _, group := range groups {
		label := "`" + group + "`"
		if group == "" {
			label = "core"
		}
		want += fmt.Sprintf("| %s | %s |\n", label, strings.Join(kinds[group], ", "))
	}

	const page = "../../docs/reference-table.md"
	content, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, got, _ := strings.Cut(string(content), tableHead)
	if *update {
		if err := os.WriteFile(page, []byte(before+tableHead+want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Error("docs/reference-table.md is out of date; run make docs")
	}
}
