package manifest

import (
	"os"
	"path/filepath"
	"strings"

	gitignore "github.com/monochromegane/go-gitignore"

	"mintage.dev/mintage/internal/text"
)

const ignoreFile = ".krmignore"

// readIgnoreFile takes the patterns of a package's folder. The library is the
// one that kpt uses, so both leave out the same files.
func (t *tree) readIgnoreFile(folder string) error {
	f := file{real: filepath.Join(folder, ignoreFile)}
	if info, err := os.Stat(f.real); err == nil && info.Mode().IsRegular() {
		if err := f.read(); err != nil {
			return err
		}
	}
	patterns, err := text.Decode(f.data)
	var usable strings.Builder
	for line := range strings.Lines(text.UnixLines(patterns)) {
		if strings.Trim(line, "!/ \n") != "" { // the library panics on an empty pattern
			usable.WriteString(line)
		}
	}
	t.ignores[folder] = gitignore.NewGitIgnoreFromReader(folder, strings.NewReader(usable.String()))
	return err
}

// isIgnored reports whether the .krmignore of its own package hides a file or
// folder, or a folder that it is in.
func (t *tree) isIgnored(name string, isDir bool) bool {
	for folder := filepath.Dir(name); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		patterns := t.ignores[folder]
		if patterns == nil {
			continue
		}
		for ; name != folder; name, isDir = filepath.Dir(name), true {
			if patterns.Match(name, isDir) {
				return true
			}
		}
		break
	}
	return false
}
