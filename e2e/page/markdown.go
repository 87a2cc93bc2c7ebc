// Package page reads the commands of a page of the manual, and runs them as a reader would.
// e2e/README.md has the rules.
package page

import (
	"fmt"
	"regexp"
	"strings"
)

// A Block is a page's sh block, with what the page says it does.
type Block struct {
	Line    int
	Section string // the heading above it
	Script  string
	Fails   bool
	Output  string // the text block right after it
	// NeedsDeployer is set if the block needs Argo CD or Flux running, as only e2e/deploy has them.
	NeedsDeployer bool
}

// A fence is any fenced block of a page.
type fence struct {
	line     int
	section  string
	language string
	body     string
	// before is the last line that isn't blank, or "" if that closed a fence.
	before string
}

const (
	failsMark  = "<!-- fails -->"
	deployMark = "<!-- run by e2e/deploy -->"
	notRunMark = "<!-- not run: "
)

// Blocks returns the blocks of a page that are to be run.
func Blocks(markdown string) ([]Block, error) {
	all, err := fences(markdown)
	if err != nil {
		return nil, err
	}
	var blocks []Block
	for i, f := range all {
		switch f.language {
		case "bash", "shell", "zsh", "console":
			return nil, fmt.Errorf("line %d: a %s block would never be run; make it an sh block", f.line, f.language)
		case "sh":
			if strings.HasPrefix(f.before, notRunMark) {
				continue
			}
			block := Block{Line: f.line, Section: f.section, Script: f.body, Fails: f.before == failsMark, NeedsDeployer: f.before == deployMark}
			if i+1 < len(all) && all[i+1].language == "text" && all[i+1].before == "" {
				block.Output = all[i+1].body
			}
			blocks = append(blocks, block)
		}
	}
	return blocks, nil
}

func fences(markdown string) ([]fence, error) {
	var (
		all                            []fence
		open                           *fence
		section, before, ticks, indent string
	)
	for i, line := range strings.Split(markdown, "\n") {
		text := strings.TrimSpace(line)
		switch {
		case open != nil && text == ticks:
			all, open, before = append(all, *open), nil, ""
		case open != nil:
			open.body += strings.TrimPrefix(line, indent) + "\n"
		case strings.HasPrefix(text, "```"):
			language := strings.TrimLeft(text, "`")
			ticks = strings.TrimSuffix(text, language)
			indent, _, _ = strings.Cut(line, "`")
			open = &fence{line: i + 1, section: section, language: strings.TrimSpace(language), before: before}
		case strings.HasPrefix(text, "#"):
			section, before = strings.TrimLeft(text, "# "), text
		case text != "":
			before = text
		}
	}
	if open != nil {
		return nil, fmt.Errorf("line %d: the block is never closed", open.line)
	}
	return all, nil
}

// firstMissingLine returns the first line of want that is not a line of output,
// in order, or "". Spacing is ignored, since column widths vary, and … stands
// for any text.
func firstMissingLine(want, output string) string {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	rest := strings.Split(output, "\n")
	for line := range strings.Lines(want) {
		if line = squeeze(line); line == "" || line == "…" {
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + "$")
		for found := false; !found; rest = rest[1:] {
			if len(rest) == 0 {
				return line
			}
			found = pattern.MatchString(squeeze(rest[0]))
		}
	}
	return ""
}
