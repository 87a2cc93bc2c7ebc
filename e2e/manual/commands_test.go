package manual

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/testenv"
)

const commandsIntroduction = `# Commands

<!-- "make docs" writes this page. Edit the commands' help instead. -->

This is what both programs print for ` + "`--help`" + `. Flags that several commands have are [at the end](#shared-flags).
`

// command is one command's help, taken apart.
type command struct {
	name, summary, text, usage, examples string
	flags                                []option
}

type option struct{ name, spelling, meaning string }

var (
	helpHeading = regexp.MustCompile(`(?m)^(Usage|Aliases|Examples|Available Commands|Flags|Global Flags):\n|^Use ".*`)
	commandLine = regexp.MustCompile(`(?m)^  (\S+) +(.+)$`)
	flagLine    = regexp.MustCompile(`(?m)^ +((?:-\w, )?(--[\w-]+)(?: \S+)?)  +(.+)$`)
)

// readHelp returns a command and all below it.
func readHelp(w *testenv.Workspace, summary, program string, args ...string) []command {
	help := w.Run(program, slices.Concat(args, []string{"--help"})...)
	parts, headings := helpHeading.Split(help, -1), helpHeading.FindAllStringSubmatch(help, -1)
	section := map[string]string{}
	for i, heading := range headings {
		section[heading[1]] = strings.TrimRight(parts[i+1], "\n")
	}
	c := command{
		name:    strings.Join(append(strings.Split(program, "-"), args...), " "),
		summary: summary, text: parts[0], usage: section["Usage"], examples: section["Examples"],
	}
	isKubectls := c.name == "kubectl mintage" // kubectl's manual describes those flags
	for _, line := range flagLine.FindAllStringSubmatch(section["Flags"], -1) {
		if line[2] != "--help" && !isKubectls {
			c.flags = append(c.flags, option{name: line[2], spelling: line[1], meaning: line[3]})
		}
	}
	all := []command{c}
	for _, line := range commandLine.FindAllStringSubmatch(section["Available Commands"], -1) {
		if line[1] != "help" && line[1] != "completion" {
			all = append(all, readHelp(w, line[2], program, slices.Concat(args, line[1:2])...)...)
		}
	}
	return all
}

func commandsPage(w *testenv.Workspace) string {
	commands := slices.Concat(
		readHelp(w, "Run as a function of kpt or kustomize", "mintage"),
		readHelp(w, "Work with a cluster", "kubectl-mintage"))
	var page strings.Builder
	page.WriteString(commandsIntroduction + tableHead("command", "purpose"))
	uses := map[option]int{}
	var shared []option
	for _, c := range commands {
		page.WriteString(tableRow(link(c.name), markdown(c.summary)))
		for _, o := range c.flags {
			if uses[o]++; uses[o] == 2 {
				shared = append(shared, o)
			}
		}
	}
	for _, c := range commands {
		fmt.Fprintf(&page, "\n## %s\n\n%s%s", c.name, fenced(c.usage), paragraphs(c.text))
		if c.examples != "" {
			page.WriteString("\n" + fenced(c.examples))
		}
		var own []option
		var others []string
		for _, o := range c.flags {
			if uses[o] == 1 {
				own = append(own, o)
			} else {
				others = append(others, "`"+o.name+"`")
			}
		}
		page.WriteString(flagTable(own))
		if others != nil {
			page.WriteString("\nIt takes these [shared flags](#shared-flags): " + strings.Join(others, ", ") + ".\n")
		}
	}
	slices.SortStableFunc(shared, func(a, b option) int { return strings.Compare(a.name, b.name) })
	return page.String() + "\n## Shared flags\n" + flagTable(shared)
}

func flagTable(flags []option) string {
	if len(flags) == 0 {
		return ""
	}
	table := tableHead("flag", "meaning")
	for _, o := range flags {
		table += tableRow("`"+o.spelling+"`", markdown(o.meaning))
	}
	return table
}
