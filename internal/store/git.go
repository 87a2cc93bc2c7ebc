package store

import (
	"maps"
	"slices"
	"strings"

	"mintage.dev/mintage/internal/store/folder"
)

const (
	ignoreFile        = ".gitignore"
	privateIgnoreFile = folder.Private + "/.gitignore"
)

// gitFiles returns what Git must be told about a folder store. The subfolder has
// its own rules, since a store that lok8s made may bring a .gitignore along.
func gitFiles(encrypted bool) map[string]string {
	if !encrypted {
		return map[string]string{
			ignoreFile:        "# These values are not encrypted: only the pins of commands go into Git.\n*\n!*.sha\n",
			privateIgnoreFile: "*\n",
		}
	}
	return map[string]string{
		ignoreFile:        "# Only encrypted values go into Git.\n/.lock\n/Secret.*\n!/Secret.*.age\n",
		privateIgnoreFile: "/stamp\n/pending/\n/earlier/*\n!/earlier/*.age\n",
		".gitattributes":  "*.age binary\n",
	}
}

func (v *volume) writeGitFiles() {
	for name, content := range gitFiles(v.encrypted()) {
		if !v.files.has(name) || v.newHeader && v.encrypted() {
			v.files.write(name, []byte(content))
		}
	}
	// Pins go into Git, so a plain value whose key ends like a pin needs a rule of its own.
	for _, file := range slices.Sorted(maps.Keys(v.files.changes)) {
		isLookalike := isValueFile(file) && strings.HasSuffix(strings.ToLower(file), pinSuffix) && v.files.has(file) && v.hasRecord(file)
		if rules, rule := string(v.files.read(ignoreFile)), "\n/"+file+"\n"; isLookalike && !strings.Contains(rules, rule) {
			v.files.write(ignoreFile, []byte(strings.TrimSuffix(rules, "\n")+rule))
		}
	}
}
