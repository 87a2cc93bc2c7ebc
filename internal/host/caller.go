package host

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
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
	if kustomize, found := sys.Caller("kustomize", "kubectl"); found {
		if dir := (system.System{Dir: kustomize.Dir}).Abs(folderIn(kustomize.Args)); KustomizationIn(dir) != "" {
			return system.WithoutLinks(dir)
		}
	}
	return system.WithoutLinks(sys.Dir)
}

// folderIn returns the folder among the arguments of kustomize or kubectl.
func folderIn(args []string) string {
	flags := pflag.NewFlagSet("kustomize", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true // these take a value, which may be a folder too
	for name := range strings.FieldsSeq("as-current-user enable-alpha-plugins enable-exec enable-helm enable-managedby-label enable-star helm-debug network stack-trace") {
		flags.Bool(name, false, "")
	}
	_ = flags.Parse(args) // the program has accepted them

	return cmp.Or(flags.Arg(1), ".") // after "build" or "kustomize"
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
