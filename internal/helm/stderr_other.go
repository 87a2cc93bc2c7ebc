//go:build !linux

package helm

import "os"

// helmsStderr can't tell here who reads this process's standard error, and takes it for Helm.
func helmsStderr(bool) (stderr *os.File, isHelm bool) { return nil, true }
