package helm

import (
	"io"
	"os"
	"runtime"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"mintage.dev/mintage/internal/manifest"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/system"
)

// Console returns a way to the user of the Helm that has started this process: Helm's
// own standard error, or else the terminal. Helm 4 drops what a post-renderer writes to
// standard error, and Helm 3 shows it only after a failure.
//
// captured is false if no Helm is in the way. Otherwise a nil console means that the
// user can't be reached.
func Console(sys system.System) (console *os.File, captured bool) {
	if own, err := os.Stderr.Stat(); err == nil && own.Mode()&os.ModeNamedPipe == 0 {
		return nil, false
	}
	if console, captured = helmsStderr(IsPlugin(sys)); console != nil || !captured {
		return console, captured
	}
	terminal := "/dev/tty"
	if runtime.GOOS == "windows" {
		terminal = "CONOUT$"
	}
	console, _ = os.OpenFile(terminal, os.O_WRONLY, 0) // nil without a terminal
	return console, true
}

// Refuse writes the output that makes Helm 4 fail and print a message, for a plugin
// that has no console. Helm reads it only after exit status 0. It can't take a list
// for a kind, and then names the file that the resource claims to be from.
func Refuse(stdout io.Writer, message string) error {
	doc := node.Mapping()
	node.Append(doc, "apiVersion", node.String("v1"))
	node.Append(doc, "kind", &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node.String("failure")}})
	file := "the output of mintage, which failed:\n" + message + "The rest of this message is how Mintage stops Helm"
	node.SetText(doc, file, "metadata", "annotations", fileAnnotation)
	return manifest.Print(stdout, []*yaml.RNode{yaml.NewRNode(doc)})
}
