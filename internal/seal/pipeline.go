package seal

import (
	"strings"

	"mintage.dev/mintage/internal/input"
	"mintage.dev/mintage/internal/node"
	"mintage.dev/mintage/internal/seal/sealedsecret"
)

// Renames are the steps of a kpt pipeline that rename or move Mintage's output,
// as far as the names of kpt's own catalog tell.
type Renames []rename

type rename struct {
	step      string
	namespace string // that set-namespace gives, if its arguments say
}

const (
	setNamespace = "set-namespace"
	setName      = "ensure-name-substring"
)

// RenamesOf returns those that follow Mintage in the pipeline which is running.
func RenamesOf(p input.Package) (renames Renames) {
	for _, res := range p.Resources {
		if !p.Host.RunsPipeline || res.Role != input.RoleKptfile || res.Pkg != "." {
			continue
		}
		follows := false
		for _, step := range node.Items(res.Doc, "pipeline", "mutators") {
			switch program := node.Text(step, "image") + node.Text(step, "exec"); {
			case follows && strings.Contains(program, setNamespace):
				renames = append(renames, rename{setNamespace, node.Text(step, "configMap", "namespace")})
			case follows && strings.Contains(program, setName):
				renames = append(renames, rename{step: setName})
			case strings.Contains(program, "mintage"):
				follows = true
			}
		}
	}
	return renames
}

// Breaking returns a step that a binding doesn't survive, or "".
func (renames Renames) Breaking(b sealedsecret.Binding) string {
	for _, r := range renames {
		if r.step == setName && b.Name != "" || r.step == setNamespace && b.Namespace != "" && b.Namespace != r.namespace {
			return r.step
		}
	}
	return ""
}
