package allow

import (
	"fmt"

	"mintage.dev/mintage/internal/report"
	"mintage.dev/mintage/internal/shell"
	"mintage.dev/mintage/internal/system"
)

// Kind is a sort of thing that needs approval. It is part of an approval's
// name, so a released one never changes.
type Kind string

// The kinds.
const (
	// Exec is a command line, and Script the content of a script.
	Exec   Kind = "exec"
	Script Kind = "script"
	// KeyService is a key that sops would ask a service to use.
	KeyService Kind = "sops"
	// Plugin is the program of an age plugin.
	Plugin Kind = "plugin"
	// Vault is a path that would be reached with the user's token.
	Vault Kind = "vault"
)

// Need is something that a repository asks for, and only the user can grant.
type Need struct {
	Kind Kind
	// Text is all that an approval covers, and what the user is shown.
	Text string
	// About tells the user what Text is, as in "the script token.sh". An approval
	// doesn't depend on it.
	About string
}

// approvalName is the name of the file that approves n under a folder.
func (n Need) approvalName(folder string) string {
	return digest(folder + "\x00" + string(n.Kind) + ":" + n.Text)
}

// Request is a Need, and who has it.
type Request struct {
	Need
	At report.Place
	// Dir is the absolute folder for which it must be approved.
	Dir string
}

// Require returns an error that says how to approve a need, unless it is
// approved for dir. root is the folder of the package that has the need.
func Require(sys system.System, root, dir string, need Need) error {
	root, dir = sys.Copy.Original(root), sys.Copy.Original(dir)
	approvals, err := Open(sys, root)
	if err != nil || approvals.Allows(dir, need) {
		return err
	}
	return fmt.Errorf("%s, %q, is named by the repository and you have not approved it; check it, and approve it with `%s`",
		need.About, need.Text, Hint(sys, dir))
}

// Hint returns the command that approves the needs of a config that runs in dir.
// A kustomization may have that config from another folder.
func Hint(sys system.System, dir string) string {
	if sys.Kustomization != "" {
		return "mintage allow -k " + shell.Word(sys.Kustomization)
	}
	return "mintage allow " + shell.Word(dir)
}
