package helm

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// helmsStderr opens the standard error of the Helm that reads this process's. It
// passes over wrapper scripts, which have the same one as this process.
func helmsStderr(isPlugin bool) (stderr *os.File, isHelm bool) {
	own, _ := os.Stderr.Stat()
	for pid := os.Getppid(); pid > 0; {
		name, parent := describe(pid)
		path := fmt.Sprintf("/proc/%d/fd/2", pid)
		theirs, err := os.Stat(path)
		switch {
		case err == nil && os.SameFile(own, theirs):
			pid = parent
			continue
		case !isPlugin && !strings.HasPrefix(name, "helm"):
			return nil, false
		}
		// Opened anew, a file has another position, so Helm would write over the text.
		if stderr = duplicate(pid, 2); stderr == nil && err == nil && !theirs.Mode().IsRegular() {
			stderr, _ = os.OpenFile(path, os.O_WRONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
		}
		return stderr, true
	}
	return nil, isPlugin
}

func describe(pid int) (name string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := regexp.MustCompile(`(?s)^\d+ \((.*)\) . (\d+)`).FindStringSubmatch(string(stat)); fields != nil {
		name = fields[1]
		parent, _ = strconv.Atoi(fields[2])
	}
	return name, parent
}

// duplicate returns another process's open file, or nil where the system forbids that.
func duplicate(pid, fd int) *os.File {
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(process)
	own, err := unix.PidfdGetfd(process, fd, 0)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(own), "Helm's standard error")
}
