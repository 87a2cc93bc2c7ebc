package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

var (
	codeBlock    = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	linkTarget   = regexp.MustCompile(`\]\(([^):\s]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.+)$`)
	pageInCode   = regexp.MustCompile(`\bdocs/[\w-]+\.md(#[\w-]+)?`)
	notInAnchors = regexp.MustCompile(`[^\w -]`)
)

// anchor is the name by which a link reaches a heading.
func anchor(heading string) string {
	return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func prose(page []byte) string { return codeBlock.ReplaceAllString(string(page), "") }

// leadsSomewhere reports whether a file exists, and the heading after its "#".
func leadsSomewhere(checkout fs.FS, target string) bool {
	name, fragment, _ := strings.Cut(target, "#")
	if fragment == "" {
		_, err := fs.Stat(checkout, name)
		return err == nil
	}
	page, _ := fs.ReadFile(checkout, name) // a missing page has no headings
	return slices.ContainsFunc(heading.FindAllStringSubmatch(prose(page), -1),
		func(h []string) bool { return anchor(h[1]) == fragment })
}

func TestNoLinkIsDead(t *testing.T) {
	checkout := os.DirFS(testenv.Root(t))
	for _, name := range testenv.CheckoutFiles(t, ".") {
		content, err := fs.ReadFile(checkout, name)
		if err != nil || strings.Contains(name, "testdata/") {
			continue // a link to a folder, or a test's own files
		}
		targets := pageInCode.FindAllString(string(content), -1)
		if path.Ext(name) == ".md" {
			targets = nil
			for _, link := range linkTarget.FindAllStringSubmatch(prose(content), -1) {
				if strings.HasPrefix(link[1], "#") {
					targets = append(targets, name+link[1])
				} else {
					targets = append(targets, path.Join(path.Dir(name), link[1]))
				}
			}
		}
		for _, target := range targets {
			if !leadsSomewhere(checkout, target) {
				t.Errorf("%s: the link to %s is dead", name, target)
			}
		}
	}
}

func TestEveryPageAndExampleIsListed(t *testing.T) {
	checkout := os.DirFS(testenv.Root(t))
	for index, pattern := range map[string]string{"README.md": "docs/*.md", "examples/README.md": "examples/*/README.md"} {
		list, _ := fs.ReadFile(checkout, index) // a missing index lists nothing
		pages, _ := fs.Glob(checkout, pattern)
		for _, page := range pages {
			target := strings.TrimSuffix(strings.TrimPrefix(page, "examples/"), "/README.md")
			if !strings.Contains(string(list), "("+target+")") {
				t.Errorf("%s has no link to %s", index, target)
			}
		}
	}
}
