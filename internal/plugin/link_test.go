package plugin

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestOnWindowsAPluginHasBothNames(t *testing.T) {
	var names []string
	for _, link := range linksUnder("home", "windows") {
		names = append(names, filepath.Base(link.path))
	}
	if !slices.Contains(names, "Secret") || !slices.Contains(names, "Secret.exe") {
		t.Errorf("got %q", names)
	}
}

func TestAFailedInstallLeavesTheOtherProgram(t *testing.T) {
	for name, lastLink := range map[string]func(target, name string) error{
		"links are not allowed": func(string, string) error { return errors.ErrUnsupported },
		"the last move fails":   func(string, string) error { return nil },
	} {
		links := linksUnder(t.TempDir(), "windows")
		theirs := links[len(links)-2:]
		for _, link := range theirs {
			if err := errors.Join(os.MkdirAll(filepath.Dir(link.path), 0o755), os.WriteFile(link.path, []byte("lok8s"), 0o755)); err != nil {
				t.Fatal(err)
			}
		}
		err := installLinks(links, "mintage", func(target, name string) error {
			if strings.HasPrefix(name, theirs[1].path) {
				return lastLink(target, name)
			}
			return os.Symlink(target, name)
		})
		left, _ := os.ReadDir(filepath.Dir(theirs[0].path))
		for _, link := range theirs {
			if content, _ := os.ReadFile(link.path); err == nil || string(content) != "lok8s" || len(left) != 2 {
				t.Errorf("%s: got %v, and %s holds %q among %v", name, err, link.path, content, left)
			}
		}
	}
}
