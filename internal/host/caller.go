package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"mintage.dev/mintage/internal/system"
)

// WasGivenSelectors reports whether kpt's command line selects or excludes
// resources. If nothing is left, what it sends is just what it sends for an empty folder.
func WasGivenSelectors(sys system.System) (was, isKnown bool) {
	kpt, isKnown := sys.Caller("kpt")
	return slices.ContainsFunc(kpt.Args, func(arg string) bool {
		return strings.HasPrefix(arg, "--match-") || strings.HasPrefix(arg, "--exclude-")
	}), isKnown
}

// OutermostKustomization returns the folder that kustomize was told to build, or
// where that is unknown, the folder of the kustomization that runs the config.
func OutermostKustomization(sys system.System) string {
	own := system.WithoutLinks(sys.Dir)
	kustomize, found := sys.Caller("kustomize", "kubectl")
	if !found {
		return own
	}
	for _, arg := range slices.Backward(slices.Insert(kustomize.Args, 0, ".")) {
		if dir := (system.System{Dir: kustomize.Dir}).Abs(arg); KustomizationIn(dir) != "" {
			return system.WithoutLinks(dir)
		}
	}
	return own
}

// KustomizationIn returns the file of a folder's kustomization, or "".
func KustomizationIn(folder string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			return filepath.Join(folder, name)
		}
	}
	return ""
}
