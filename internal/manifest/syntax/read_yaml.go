package syntax

import (
	"errors"
	"io"
	"sort"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// parseYAML reads one document that begins on the given line of its stream.
func parseYAML(text string, line int) (*yaml.Node, error) {
	if findItems(text).count > MaxResources { // refused before they take memory
		return nil, TooManyResources()
	}
	root, err := decode(text, line)
	if err != nil {
		return nil, explain(err, text, line)
	}
	return root, nil
}

// decode is yaml.v3's reading of one document. Its errors may quote the text.
func decode(text string, line int) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var doc, extra yaml.Node
	if err := decoder.Decode(&doc); err != nil {
		return nil, err
	}
	// yaml.v3 stops where the root ends, and would drop the rest in silence.
	if err := decoder.Decode(&extra); err == nil {
		return nil, errors.New("found a second document")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	root := doc.Content[0]
	if doc.HeadComment != "" {
		root.HeadComment = doc.HeadComment + "\n\n" + root.HeadComment
	}
	root.FootComment = strings.Trim(root.FootComment+"\n"+doc.FootComment, "\n")
	if line > 1 {
		shiftLines(root, line-1)
	}
	return root, nil
}

func shiftLines(n *yaml.Node, by int) {
	n.Line += by
	for _, child := range n.Content {
		shiftLines(child, by)
	}
}

// explain turns an error of yaml.v3 into one that is safe to show.
func explain(err error, text string, firstLine int) error {
	problem, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if rest, found := strings.CutPrefix(problem, "line "); found {
		var number string
		number, problem, _ = strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
	}
	if strings.HasPrefix(problem, "exceeded max depth") {
		return tooDeep(firstLine + line - 1)
	}
	if len(text) <= maxSearchedBytes {
		line = firstFailingLine(text, err)
	}
	advice := adviceAbout(text, line)
	line += firstLine - 1
	// Of the parser's messages only this one holds input, perhaps a password.
	if strings.HasPrefix(problem, "unknown anchor") {
		return &Error{line, `not valid YAML: an alias has no anchor in its document; quote a value that begins with "*"`}
	}
	return &Error{line, "not valid YAML: " + problem + "; " + advice}
}

// adviceAbout knows the causes that the parser's words don't reveal. One may be
// on the first line, or just before the one on which the parser gave up.
func adviceAbout(text string, failing int) string {
	advice, number := "check the indentation and quoting there", 0
	for line := range strings.Lines(text) {
		if number++; number > failing {
			break
		}
		switch {
		case number > 1 && number < failing-1:
		case strings.HasPrefix(line, "<<<<<<<"), strings.HasPrefix(line, "======="), strings.HasPrefix(line, ">>>>>>>"):
			return "resolve the merge conflict"
		case strings.HasPrefix(line, "```"):
			return "remove the Markdown fence"
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			return "indent with spaces, not tabs"
		case strings.Contains(line, "\u00a0"):
			return "replace the no-break spaces on or above that line with ordinary ones"
		case strings.HasPrefix(strings.TrimLeft(line, " "), "//"):
			return `begin a comment with "#"; JSON can have none`
		case strings.Contains(line, "{{"):
			advice = `if this is a Helm template, pipe "helm template" into "mintage render -"; else check the quoting there`
		}
	}
	return advice
}

const maxSearchedBytes = 1 << 20

// firstFailingLine finds the shortest beginning of text that fails with err.
// yaml.v3 itself names no line, or the one where the enclosing block began.
func firstFailingLine(text string, err error) int {
	var ends []int
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		ends = append(ends, end)
	}
	return 1 + sort.Search(len(ends)-1, func(i int) bool {
		_, got := decode(text[:ends[i]], 1)
		return got != nil && got.Error() == err.Error()
	})
}
