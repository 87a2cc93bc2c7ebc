package manual

import (
	"flag"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

var update = flag.Bool("update", false, "write the generated pages")

func TestGeneratedPagesAreCurrent(t *testing.T) {
	w := testenv.NewWorkspace(t)
	w.Need("mintage", "kubectl-mintage")
	for name, want := range map[string]string{"fields.md": fieldsPage(t, w), "commands.md": commandsPage(w)} {
		path := filepath.Join(testenv.Root(t), "docs", name)
		if *update {
			w.Write(path, want)
		} else if w.Read(path) != want {
			t.Errorf("docs/%s is out of date; run make docs", name)
		}
	}
}

var (
	// code is what descriptions and help mean literally: 'text', a "mintage command" and a --flag.
	code    = regexp.MustCompile(`(^|[\s(])(?:'(\S(?:[^']*\S)?)'|"((?:mintage|kubectl|kustomize|kpt|helm|store) [^"]+)"|(--?[a-z][a-z-]*))`)
	escaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "[", `\[`, "$", `\$`, "`", "\\`")
)

// markdown turns a paragraph of plain text into one line of Markdown.
func markdown(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	var out strings.Builder
	end := 0
	for _, at := range code.FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(escaper.Replace(text[end:at[0]]))
		out.Write(code.ExpandString(nil, "$1`$2$3$4`", text, at))
		end = at[1]
	}
	return out.String() + escaper.Replace(text[end:])
}

// paragraphs turns plain text into Markdown. An indented paragraph keeps its layout.
func paragraphs(text string) string {
	var out strings.Builder
	for paragraph := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		if strings.HasPrefix(paragraph, "  ") {
			out.WriteString("\n" + fenced(paragraph))
		} else {
			out.WriteString("\n" + markdown(paragraph) + "\n")
		}
	}
	return out.String()
}

// fenced is a block of the lines of text, which are indented by two spaces.
func fenced(text string) string {
	return "```" + strings.ReplaceAll("\n"+text, "\n  ", "\n") + "\n```\n"
}

func tableHead(columns ...string) string {
	return "\n" + tableRow(columns...) + "|" + strings.Repeat(" --- |", len(columns)) + "\n"
}

func tableRow(cells ...string) string {
	row := "|"
	for _, cell := range cells {
		row += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
	}
	return row + "\n"
}
