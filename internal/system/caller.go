package system

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Command is how a running program was started.
type Command struct {
	// Args are without the program's name.
	Args []string
	Dir  string
}

// Caller returns the command of the nearest process above this one that is one of
// the programs. It tells what a host leaves out of its protocol. Only Linux shows
// it, and not to a container.
func (s System) Caller(programs ...string) (c Command, found bool) {
	const mostWrappers = 3
	parentOf := regexp.MustCompile(`(?m)^PPid:\s*(\d+)`)
	for pid, above := s.Parent, 0; pid > 0 && above <= mostWrappers; above++ {
		process := fmt.Sprintf("/proc/%d/", pid)
		line, _ := os.ReadFile(process + "cmdline")
		words := strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
		if slices.ContainsFunc(programs, func(name string) bool { return strings.HasPrefix(filepath.Base(words[0]), name) }) {
			dir, err := os.Readlink(process + "cwd")
			return Command{words[1:], dir}, err == nil
		}
		status, _ := os.ReadFile(process + "status")
		parent := parentOf.FindSubmatch(status)
		if parent == nil {
			break
		}
		pid, _ = strconv.Atoi(string(parent[1]))
	}
	return Command{}, false
}
