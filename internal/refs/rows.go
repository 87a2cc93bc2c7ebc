package refs

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
)

//go:embed references.tsv
var referencesTSV string

// Words with a meaning in references.tsv, whose head explains them.
const (
	emptyCell       = "-"
	shapeGroup      = "shape"
	podSpecShape    = "PodSpec"
	freeFormTarget  = "free-form"
	lookalikeTarget = "look-alike"
	columnCount     = 8
)

// builtinLines returns the rows of references.tsv by kind, still as text: a run
// parses only those of the kinds it meets.
var builtinLines = sync.OnceValue(readLines)

func readLines() map[groupKind][]string {
	lines := make(map[groupKind][]string, 256)
	for line := range strings.Lines(referencesTSV) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		groups, rest, _ := strings.Cut(line, "\t")
		kinds, _, _ := strings.Cut(rest, "\t")
		for group := range strings.SplitSeq(groups, ",") {
			for kind := range strings.SplitSeq(kinds, ",") {
				id := groupKind{groupOf(group), kind}
				lines[id] = append(lines[id], line)
			}
		}
	}
	return lines
}

// builtinRules returns the rules that references.tsv has for a kind or shape.
func builtinRules(id groupKind) []*rule {
	var all []*rule
	for _, line := range builtinLines()[id] {
		rules, err := parseRow(line)
		if err != nil {
			panic(fmt.Sprintf("references.tsv: %v: %s", err, line)) // The tests parse every row.
		}
		all = append(all, rules...)
	}
	return all
}

// parseRow returns a rule for each of a row's paths.
func parseRow(line string) ([]*rule, error) {
	written := strings.Split(line, "\t")
	if len(written) < 4 || len(written) > columnCount {
		return nil, fmt.Errorf("the row has %d cells; give it 4 to %d, with tabs between", len(written), columnCount)
	}
	var cells [columnCount]string
	for i, text := range written {
		if text != emptyCell {
			cells[i] = text
		}
	}
	common := rule{target: parseCell(cells[3]), namespace: parseCell(cells[4]), optional: parseCell(cells[6])}
	for _, key := range commaList(cells[5]) {
		common.keys = append(common.keys, parseCell(key))
	}
	for _, name := range commaList(cells[7]) {
		if err := common.addSpecial(name); err != nil {
			return nil, err
		}
	}

	var rules []*rule
	for _, text := range expandBraces(cells[2]) {
		r := common
		if text != "" {
			var err error
			if r.path, err = parsePath(text); err != nil {
				return nil, err
			}
		}
		rules = append(rules, &r)
	}
	return rules, nil
}

func parseCell(text string) cell {
	field, ok := strings.CutPrefix(text, ".")
	if !ok {
		return cell{otherwise: text}
	}
	sibling, otherwise, _ := strings.Cut(field, "|")
	return cell{sibling: sibling, otherwise: otherwise}
}

func commaList(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, ",")
}

// expandBraces turns a.{b,c} into a.b and a.c.
func expandBraces(text string) []string {
	before, rest, ok := strings.Cut(text, "{")
	if !ok {
		return []string{text}
	}
	choices, after, _ := strings.Cut(rest, "}")
	var all []string
	for choice := range strings.SplitSeq(choices, ",") {
		all = append(all, expandBraces(before+choice+after)...)
	}
	return all
}
